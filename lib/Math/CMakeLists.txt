weft_library(WeftVectorMath
  SOURCES DoublePrecision.cpp DoubleSpecial.cpp Exponential.cpp Lanes.cpp Logarithm.cpp Special.cpp
    Trigonometric.cpp VectorMath.cpp
  USES LLVM)
