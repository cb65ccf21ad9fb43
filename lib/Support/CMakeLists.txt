weft_library(WeftSupport USES LLVM
  SOURCES InputFiles.cpp Installation.cpp MangledName.cpp OutputFiles.cpp SourceError.cpp
    Subprocess.cpp Target.cpp)
