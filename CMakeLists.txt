cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_MESSAGE NEVER)

# The build tree has the shape of an installation, so programs find their files the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wno-unused-parameter)

include(cmake/Dependencies.cmake)
include(cmake/WeftLibrary.cmake)
enable_testing()

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(headers)
include(cmake/Cccl.cmake)
add_subdirectory(runtime)
add_subdirectory(libraries)
add_subdirectory(test)

include(cmake/Toolkit.cmake)
include(cmake/Package.cmake)
include(cmake/CrossLibraries.cmake)
include(cmake/Archive.cmake)
