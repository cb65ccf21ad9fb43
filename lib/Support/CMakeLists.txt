weft_library(WeftSupport USES LLVM
  SOURCES Installation.cpp OutputFiles.cpp SourceError.cpp Subprocess.cpp Target.cpp)
