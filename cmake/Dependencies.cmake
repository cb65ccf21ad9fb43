# Finds LLVM, Clang and MLIR, and wraps each in an interface target.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# Programs use the shared libraries, unless they have this property and name static ones instead.
set(shared $<NOT:$<BOOL:$<TARGET_PROPERTY:WEFT_LINKS_STATICALLY>>>)

add_library(WeftUsesLLVM INTERFACE)
target_include_directories(WeftUsesLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(WeftUsesLLVM INTERFACE $<${shared}:LLVM>)

add_library(WeftUsesMLIR INTERFACE)
target_include_directories(WeftUsesMLIR SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(WeftUsesMLIR INTERFACE $<${shared}:MLIR> WeftUsesLLVM)

add_library(WeftUsesClang INTERFACE)
target_link_libraries(WeftUsesClang INTERFACE
  $<${shared}:${LLVM_LIBRARY_DIR}/libclang-cpp.so> WeftUsesLLVM)

# LLD's own package would always bring in the shared LLVM.
add_library(WeftUsesLLD INTERFACE)
target_link_libraries(WeftUsesLLD INTERFACE ${LLVM_LIBRARY_DIR}/liblldELF.a
  ${LLVM_LIBRARY_DIR}/liblldCommon.a $<${shared}:ZLIB::ZLIB> $<${shared}:zstd::libzstd_shared> WeftUsesLLVM)
