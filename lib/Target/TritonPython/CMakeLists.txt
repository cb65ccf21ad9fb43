# Library.py.in becomes a string literal. ccache would not notice a change behind `#embed`.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Library.py.in)
file(READ Library.py.in library)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/weft/Target/TritonPython/Library.inc
  CONTENT "R\"py(@library@)py\"\n" @ONLY)

weft_library(WeftTargetTritonPython USES MLIR
  SOURCES Arithmetic.cpp Expression.cpp Identifiers.cpp Launcher.cpp Library.cpp Memory.cpp
          Naming.cpp Ranges.cpp Statements.cpp Tensors.cpp Translate.cpp
  LINKS WeftAnalysis WeftFormat WeftSupport WeftTritonDialect)
