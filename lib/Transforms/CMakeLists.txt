weft_library(WeftTransforms
  SOURCES
    ApplyTile.cpp
    ChooseTile.cpp
    ExpandArithmetic.cpp
    FindGlobalIds.cpp
    FormDots.cpp
    FuseMultiplyAdd.cpp
    HoistInvariantLoads.cpp
    InsertBarriers.cpp
    MakeLoopsUniform.cpp
    MergeAccesses.cpp
    MergeThreads.cpp
    PairExchanges.cpp
    PeelInterior.cpp
    Pipeline.cpp
    PipelineLoads.cpp
    PlaceMemory.cpp
    PredicateBranches.cpp
    PrefetchLoads.cpp
    PromoteAccumulators.cpp
    RaiseCountedLoops.cpp
    RemoveStaging.cpp
    Simplify.cpp
    Tile.cpp
    UnrollLoops.cpp
  USES MLIR
  LINKS WeftAnalysis)
