weft_library(WeftFrontend USES LLVM
  SOURCES BlockShape.cpp CastAlignment.cpp ClangCommand.cpp CudaSource.cpp ExecutionSpaces.cpp
    HiddenToolkit.cpp HostPasses.cpp Interface.cpp LaunchShapes.cpp LongDouble.cpp
    NvccSpelling.cpp NvccConventions.cpp SecondParse.cpp SharedObjects.cpp
  LINKS WeftSupport WeftUsesClang)

# Clang looks for its own headers here, relative to the running program.
set(clangHeaders lib/clang/${LLVM_VERSION_MAJOR}/include)
file(REAL_PATH ${LLVM_INSTALL_PREFIX}/${clangHeaders} systemClangHeaders)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clang/${LLVM_VERSION_MAJOR})
file(CREATE_LINK ${systemClangHeaders} ${PROJECT_BINARY_DIR}/${clangHeaders} SYMBOLIC)
install(DIRECTORY ${systemClangHeaders}/ DESTINATION ${clangHeaders})

# Host code that Clang compiles with -fopenmp needs LLVM's OpenMP library.
file(REAL_PATH ${LLVM_LIBRARY_DIR}/libomp.so.5 openMpLibrary)
file(CREATE_LINK ${openMpLibrary} ${PROJECT_BINARY_DIR}/lib/libomp.so.5 SYMBOLIC)
install(FILES ${openMpLibrary} DESTINATION lib RENAME libomp.so.5)
