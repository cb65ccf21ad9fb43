# The wheel: an installation of Weft, the Python files, and the native module.
#
# scikit-build-core runs this. The compiler and the runtime are built as `make` builds them, in the
# checkout's own build/, so a wheel made after `make` only links and packs.

cmake_minimum_required(VERSION 3.25)
find_program(clang clang++-22)
if(NOT clang)
  message(FATAL_ERROR "Building Weft needs the Debian packages in scripts/apt-packages.txt. "
                      "Run scripts/install-packages.sh from a checkout, or install a wheel.")
endif()
set(CMAKE_CXX_COMPILER ${clang})
set(CMAKE_CXX_COMPILER_LAUNCHER ccache)
project(WeftPython LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH checkout)

add_custom_target(WeftInstallation
  COMMAND ${CMAKE_COMMAND} --preset default --log-level=WARNING
  COMMAND ${CMAKE_COMMAND} --build build --target installable
  WORKING_DIRECTORY ${checkout} USES_TERMINAL VERBATIM)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/Arguments.cpp native/Arrays.cpp native/Bindings.cpp native/Kernel.cpp native/Types.cpp)
add_dependencies(_native WeftInstallation)
target_compile_options(_native PRIVATE -Wall -Wextra)
target_include_directories(_native SYSTEM PRIVATE ${checkout}/headers)
target_link_directories(_native PRIVATE ${checkout}/build/lib)
target_link_libraries(_native PRIVATE -lweftrt)
set_target_properties(_native PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/prefix/lib)

install(TARGETS _native LIBRARY DESTINATION weft)
install(CODE "set(build [[${checkout}/build]])")
install(SCRIPT InstallPrefix.cmake)
