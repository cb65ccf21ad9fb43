weft_library(WeftSupport USES LLVM SOURCES Installation.cpp SourceError.cpp Target.cpp)
