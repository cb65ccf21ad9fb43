# The target `archive` packs a relocatable installation into weft.tar.xz.

set(WEFT_XZ_OPTIONS "--threads=0;--x86;--lzma2=preset=6" CACHE STRING "How xz packs weft.tar.xz")

install(FILES LICENSE DESTINATION share/doc/weft)

# The notices of what the installed files contain, from the Debian packages that supply it.
foreach(package libomp-22-dev libstdc++6 libxxhash-dev libzstd-dev llvm-22-dev nlohmann-json3-dev
                zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/weft/third-party
          RENAME ${package})
endforeach()
# Those notices refer to these texts.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION share/doc/weft/third-party)

# All that `cmake --install` needs.
add_custom_target(installable)
add_dependencies(installable weft-static weftrt weftblas weftrand WeftCccl WeftHeaders)

set(staging ${PROJECT_BINARY_DIR}/staging)
add_custom_target(archive
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
  COMMAND ${CMAKE_COMMAND} --install . --prefix ${staging}/weft
  # NVIDIA's package of CCCL comes under its own licence agreement, so it is not passed on.
  COMMAND ${CMAKE_COMMAND} -E rm -r ${staging}/weft/include/cccl
  COMMAND tar --create --file weft.tar --directory ${staging} --owner=0 --group=0 --sort=name weft
  COMMAND xz --force ${WEFT_XZ_OPTIONS} weft.tar
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
  BYPRODUCTS weft.tar.xz WORKING_DIRECTORY ${PROJECT_BINARY_DIR} VERBATIM)
add_dependencies(archive installable)
