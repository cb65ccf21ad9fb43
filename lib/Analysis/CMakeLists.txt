weft_library(WeftAnalysis
  SOURCES AliasAnalysis.cpp AxisAnalysis.cpp Cost.cpp IndexAnalysis.cpp KernelProfile.cpp
          LinearForm.cpp Tuning.cpp
  USES MLIR
  LINKS WeftSimtDialect)
