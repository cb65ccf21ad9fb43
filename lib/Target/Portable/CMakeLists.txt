weft_library(WeftTargetPortable USES MLIR
  SOURCES Check.cpp ExpandMath.cpp Legalize.cpp Structure.cpp
  LINKS WeftFormat WeftTritonDialect)
