# These become string literals. ccache would not notice a change behind `#embed`.
set(helpers_file ${PROJECT_SOURCE_DIR}/python/weft/_launch_helpers.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${helpers_file} Library.py.in)
file(READ ${helpers_file} helpers)
file(READ Library.py.in library)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/weft/Target/TritonPython/Library.inc
  CONTENT "R\"py(@helpers@)py\",\nR\"py(@library@)py\"\n" @ONLY)

weft_library(WeftTargetTritonPython USES MLIR
  SOURCES Arithmetic.cpp Expression.cpp Identifiers.cpp Launcher.cpp Library.cpp Memory.cpp
          Naming.cpp ParameterTypes.cpp Ranges.cpp Statements.cpp Tensors.cpp Translate.cpp
  LINKS WeftAnalysis WeftFormat WeftSupport WeftTritonDialect)
