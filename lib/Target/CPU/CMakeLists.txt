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
  SOURCES Access.cpp Arithmetic.cpp Atomic.cpp AvoidTruncation.cpp Compile.cpp CpuOps.cpp
          CrossLane.cpp DebugLines.cpp Dot.cpp Emit.cpp Evaluator.cpp FullTiles.cpp IdleRuns.cpp
          Interleave.cpp IrregularAccess.cpp Linear.cpp Link.cpp LowerTritonOps.cpp Machine.cpp
          NarrowFloat.cpp Normalize.cpp Offsets.cpp OpKinds.cpp Origin.cpp Pack.cpp Place.cpp
          Prefetch.cpp PrivateBins.cpp Probes.cpp Processor.cpp Reorient.cpp Retarget.cpp
          Schedule.cpp
          Streaming.cpp Stride.cpp Strided.cpp StripCost.cpp StripLoops.cpp StripWidth.cpp
          Supported.cpp Transpose.cpp VectorBuilder.cpp BlockSize/Estimate.cpp
          BlockSize/IndexTrace.cpp BlockSize/SizeDependence.cpp BlockSize/TileForm.cpp
          BlockSize/Work.cpp Check/Check.cpp Check/CheckerObject.cpp Check/Hints.cpp
          Check/Poison.cpp Check/Races.cpp Check/SharedMemory.cpp Sanitize/BindBuiltins.cpp
          Sanitize/DefineArithmetic.cpp Sanitize/MakeResumable.cpp Sanitize/PlaceVariables.cpp
          Sanitize/Sanitize.cpp Sanitize/Tables.cpp
  USES MLIR
  LINKS WeftPrepare WeftSupport WeftTritonDialect WeftUsesLLD WeftVectorMath
  DEPENDS WeftCpuOpsIncGen)
