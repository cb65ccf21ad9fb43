# find_package(Weft) defines these targets:
#
#   Weft::weft, Weft::weftcc   the programs
#   Weft::runtime              the CUDA runtime API and its headers, for C and C++ files
#   Weft::blas, Weft::rand     cuBLAS with cuBLASLt, and cuRAND
#
# It also makes weftcc the CUDA compiler, unless the project has one. So call it before
# enable_language(CUDA). Weft_TOOLKIT_DIR is a folder in the shape of a CUDA toolkit.

cmake_path(SET Weft_PREFIX NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../..")
set(Weft_TOOLKIT_DIR "${Weft_PREFIX}toolkit")

if(NOT TARGET Weft::runtime)
  foreach(_weft_program weft weftcc)
    add_executable(Weft::${_weft_program} IMPORTED)
    set_property(TARGET Weft::${_weft_program}
                 PROPERTY IMPORTED_LOCATION "${Weft_PREFIX}bin/${_weft_program}")
  endforeach()

  function(_weft_import name file)
    add_library(Weft::${name} SHARED IMPORTED)
    set_target_properties(Weft::${name} PROPERTIES IMPORTED_NO_SONAME ON
      IMPORTED_LOCATION "${Weft_PREFIX}lib/lib${file}.so" INTERFACE_LINK_LIBRARIES "${ARGN}"
      INTERFACE_INCLUDE_DIRECTORIES "${Weft_PREFIX}include")
  endfunction()
  _weft_import(runtime weftrt)
  _weft_import(blas weftblas Weft::runtime)
  _weft_import(rand weftrand Weft::runtime)
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${Weft_PREFIX}bin/weftcc" CACHE FILEPATH "The CUDA compiler")
endif()
