weft_library(WeftVectorMath
  SOURCES Exponential.cpp Lanes.cpp Logarithm.cpp Special.cpp Trigonometric.cpp VectorMath.cpp
  USES LLVM)
