# clang-tidy supplies the symbols that the plugin uses.
add_library(WeftTidy MODULE OwnCodeOnly.cpp)
target_include_directories(WeftTidy SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(WeftTidy PRIVATE -O0)
