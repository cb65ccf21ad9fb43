# Library.cl becomes a string literal. ccache would not notice a change behind `#embed`.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Print/Library.cl)
file(READ Print/Library.cl library)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/weft/Target/OpenCL/Library.inc
  CONTENT "R\"cl(@library@)cl\"\n" @ONLY)

weft_library(WeftTargetOpenCL USES MLIR
  SOURCES Converge.cpp FormIndices.cpp TagPointers.cpp Translate.cpp Variance.cpp
          Optimize/ChoosePlan.cpp Optimize/FindProduct.cpp Optimize/Images.cpp
          Optimize/Interior.cpp Optimize/Jam.cpp Optimize/MergeWorkItems.cpp
          Optimize/Optimize.cpp Optimize/RemoveOwnTiling.cpp
          Optimize/Slices.cpp Optimize/StageRows.cpp
          Optimize/TensorCores.cpp
          Optimize/TileProduct.cpp Optimize/Tiling.cpp
          Print/Accesses.cpp Print/Expressions.cpp Print/Identifiers.cpp Print/Inlining.cpp
          Print/Interface.cpp Print/Library.cpp Print/Print.cpp Print/Statements.cpp
          Print/Syntax.cpp
  LINKS WeftFormat WeftSupport WeftTransforms)
