# A folder in the shape of a CUDA toolkit, for builds that call `nvcc` or link with `-lcudart`.

set(toolkit ${PROJECT_BINARY_DIR}/toolkit)
# CMake does not take a folder for a toolkit unless it has nvvm/libdevice.
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64 ${toolkit}/nvvm/libdevice)
file(CREATE_LINK ../../bin/weft ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../include ${toolkit}/include SYMBOLIC)

# Each library is a linker script that names one of Weft's. Such builds set no run path; but those
# have no soname, so the linker records where they are.
function(weft_stand_in target)
  set_target_properties(${target} PROPERTIES WEFT_STAND_INS "${ARGN}")
  foreach(library ${ARGN})
    file(CONFIGURE OUTPUT ${toolkit}/lib64/${library}
      CONTENT "INPUT(AS_NEEDED(../../lib/lib${target}.so))\n")
  endforeach()
endfunction()
weft_stand_in(weftrt libcuda.so libcudadevrt.a libcudart.so libcudart_static.a libculibos.a
              libnvidia-ml.so libnvToolsExt.so)
weft_stand_in(weftblas libcublas.so libcublas_static.a libcublasLt.so libcublasLt_static.a)
weft_stand_in(weftrand libcurand.so libcurand_static.a)
set_target_properties(weftrt PROPERTIES NO_SONAME ON)

install(DIRECTORY ${toolkit} DESTINATION .)
