# The checker becomes part of each checked kernel, so it takes none of the build's flags, which may
# ask for a sanitizer.
set(checker ${CMAKE_CURRENT_BINARY_DIR}/Checker.o)
add_custom_command(OUTPUT ${checker}
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fPIC -fno-exceptions -fvisibility=hidden
          -c ${CMAKE_CURRENT_SOURCE_DIR}/Check/Checker.cpp -o ${checker}
  DEPENDS Check/Checker.cpp Check/Hooks.h)
set_source_files_properties(Check/CheckerObject.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  OBJECT_DEPENDS ${checker} COMPILE_DEFINITIONS WEFT_CHECKER_OBJECT="${checker}")

weft_tablegen(WeftCpuOpsIncGen include/weft/Target/CPU/CpuOps.td
  CpuDialect.h.inc=-gen-dialect-decls CpuDialect.cpp.inc=-gen-dialect-defs
  CpuOps.h.inc=-gen-op-decls CpuOps.cpp.inc=-gen-op-defs)

weft_library(WeftTargetCPU
  SOURCES Access.cpp Arithmetic.cpp Atomic.cpp Compile.cpp CpuOps.cpp CrossLane.cpp Dot.cpp Emit.cpp
          Evaluator.cpp FullTiles.cpp Interleave.cpp Linear.cpp Link.cpp Machine.cpp NarrowFloat.cpp Normalize.cpp
          Place.cpp Prefetch.cpp Processor.cpp Reorient.cpp Schedule.cpp Streaming.cpp Stride.cpp Transpose.cpp
          AvoidTruncation.cpp Pack.cpp Probes.cpp Retarget.cpp Strided.cpp StripCost.cpp StripWidth.cpp VectorBuilder.cpp
          LowerTritonOps.cpp
          IdleRuns.cpp IrregularAccess.cpp Offsets.cpp PrivateBins.cpp StripLoops.cpp
          BlockSize/Estimate.cpp BlockSize/IndexTrace.cpp BlockSize/SizeDependence.cpp
          BlockSize/TileForm.cpp BlockSize/Work.cpp
          Check/Check.cpp Check/CheckerObject.cpp Check/Hints.cpp Check/Poison.cpp Check/Races.cpp
          Check/SharedMemory.cpp
          DebugLines.cpp Sanitize/BindBuiltins.cpp Sanitize/DefineArithmetic.cpp
          Sanitize/MakeResumable.cpp Sanitize/PlaceVariables.cpp Sanitize/Sanitize.cpp
          Sanitize/Tables.cpp
  USES MLIR
  LINKS WeftPrepare WeftSupport WeftTritonDialect WeftUsesLLD WeftVectorMath
  DEPENDS WeftCpuOpsIncGen)
