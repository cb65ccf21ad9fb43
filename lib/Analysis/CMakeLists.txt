weft_library(WeftAnalysis
  SOURCES AliasAnalysis.cpp AxisAnalysis.cpp Conditions.cpp Cost.cpp IndexAnalysis.cpp
          KernelProfile.cpp LinearForm.cpp Products.cpp SourceNames.cpp Stride.cpp Tuning.cpp
          UnobservedUpdates.cpp Waiting.cpp
  USES MLIR
  LINKS WeftSimtDialect)
