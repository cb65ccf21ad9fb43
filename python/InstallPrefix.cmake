# Installs the tree `build` into the wheel, which can hold no links.

set(prefix ${CMAKE_INSTALL_PREFIX}/weft/prefix)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${build} --prefix ${prefix}
                COMMAND_ERROR_IS_FATAL ANY)

# CCCL comes from NVIDIA's own wheel, and `weftcc` is one of the package's commands. Of the toolkit
# folder only the libraries stay, which `weftcc` links with.
file(REMOVE_RECURSE ${prefix}/include/cccl ${prefix}/bin/weftcc ${prefix}/lib/cmake
     ${prefix}/toolkit/bin ${prefix}/toolkit/include)
