# Weft's cuBLAS and cuRAND. Their kernels are CUDA sources, which weftcc builds.

# weft_cuda_object(library source flags...) adds what weftcc makes of the source to the library.
function(weft_cuda_object library source)
  get_filename_component(stem ${source} NAME_WE)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${library}-${stem}.o)
  # An object stays valid when the compiler changes, so it is rebuilt only with its sources.
  add_custom_command(OUTPUT ${object}
    COMMAND ${PROJECT_BINARY_DIR}/bin/weftcc -std=c++17 -O2 -Xcompiler -fPIC,-fvisibility=hidden
            ${ARGN} -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d VERBATIM)
  target_sources(${library} PRIVATE ${object})
  add_dependencies(${library} weft)
endfunction()

# weft_cuda_library(name sources...)
function(weft_cuda_library name)
  add_library(${name} SHARED)
  foreach(source ${ARGN})
    if(source MATCHES "\\.cu$")
      set(source ${CMAKE_CURRENT_SOURCE_DIR}/${source})
      set_property(TARGET ${name} APPEND PROPERTY WEFT_CUDA_SOURCES ${source})
      weft_cuda_object(${name} ${source})
    else()
      target_sources(${name} PRIVATE ${source})
    endif()
  endforeach()
  add_dependencies(${name} weftrt)
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/headers)
  # Given the target, CMake would name the runtime by a path that only holds in the build tree.
  target_link_directories(${name} PRIVATE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  target_link_libraries(${name} PRIVATE -lweftrt)
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/Exports.map)
  # Like the runtime, it has no soname, so that a program records where it is.
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX NO_SONAME ON
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()

weft_cuda_library(weftblas Blas/Gemm.cpp Blas/Handle.cpp Blas/Lt.cpp Blas/Matrices.cu
                  Blas/Product.cu Blas/Reductions.cu Blas/Vectors.cu)
weft_cuda_library(weftrand Random/Generator.cu)
