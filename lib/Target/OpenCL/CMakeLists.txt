set(library ${CMAKE_CURRENT_SOURCE_DIR}/Print/Library.cl)
set_source_files_properties(Print/Library.cpp PROPERTIES
  OBJECT_DEPENDS ${library} COMPILE_OPTIONS -Wno-c23-extensions)

weft_library(WeftTargetOpenCL USES MLIR
  SOURCES Converge.cpp FormIndices.cpp SourceNames.cpp TagPointers.cpp Translate.cpp Variance.cpp
          Optimize/ChoosePlan.cpp Optimize/FindProduct.cpp Optimize/Images.cpp
          Optimize/Interior.cpp Optimize/Jam.cpp Optimize/MergeWorkItems.cpp
          Optimize/Optimize.cpp Optimize/Slices.cpp Optimize/StageRows.cpp
          Optimize/TileProduct.cpp Optimize/Tiling.cpp
          Print/Accesses.cpp Print/Expressions.cpp Print/Identifiers.cpp Print/Inlining.cpp
          Print/Interface.cpp Print/Library.cpp Print/Print.cpp Print/Statements.cpp
          Print/Syntax.cpp
  LINKS WeftFormat WeftTransforms)
