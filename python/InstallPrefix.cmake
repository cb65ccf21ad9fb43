# Installs the tree `build` into the wheel, with a stand-in for each link.

set(prefix ${CMAKE_INSTALL_PREFIX}/weft/prefix)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${build} --prefix ${prefix}
                COMMAND_ERROR_IS_FATAL ANY)
# CCCL comes under NVIDIA's licence agreement, so the package depends on NVIDIA's wheel instead.
file(REMOVE_RECURSE ${prefix}/include/cccl)

file(REMOVE ${prefix}/bin/weftcc ${prefix}/toolkit/bin/nvcc ${prefix}/toolkit/include)
function(write_weftcc path up)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weftcc.in ${prefix}/${path} @ONLY)
endfunction()
write_weftcc(bin/weftcc ..)
write_weftcc(toolkit/bin/nvcc ../..)
file(COPY ${prefix}/include DESTINATION ${prefix}/toolkit)
# Nor can it hold an empty folder.
file(TOUCH ${prefix}/toolkit/nvvm/libdevice/empty)
