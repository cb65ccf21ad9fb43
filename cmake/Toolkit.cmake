# A folder in the shape of a CUDA toolkit, for builds that call `nvcc` or link with `-lcudart`.

set(toolkit ${PROJECT_BINARY_DIR}/toolkit)
# CMake does not take a folder for a toolkit unless it has nvvm/libdevice.
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64 ${toolkit}/nvvm/libdevice)
file(CREATE_LINK ../../bin/weft ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../include ${toolkit}/include SYMBOLIC)

# Each library is a linker script that names the runtime. Such builds set no run path; but the
# runtime has no soname, so the linker records where it is.
foreach(library libcuda.so libcudadevrt.a libcudart.so libcudart_static.a libculibos.a)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/${library}
    CONTENT "INPUT(AS_NEEDED(../../lib/libweftrt.so))\n")
endforeach()
set_target_properties(weftrt PROPERTIES NO_SONAME ON)

install(DIRECTORY ${toolkit} DESTINATION .)
