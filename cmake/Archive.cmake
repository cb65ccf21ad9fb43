# The target `archive` packs a relocatable installation into weft.tar.xz.

set(WEFT_XZ_OPTIONS "--threads=0;--x86;--lzma2=preset=6" CACHE STRING "How xz packs weft.tar.xz")

install(FILES LICENSE DESTINATION share/doc/weft)

set(staging ${PROJECT_BINARY_DIR}/staging)
add_custom_target(archive
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
  COMMAND ${CMAKE_COMMAND} --install . --prefix ${staging}/weft
  COMMAND tar --create --file weft.tar --directory ${staging} --owner=0 --group=0 --sort=name weft
  COMMAND xz --force ${WEFT_XZ_OPTIONS} weft.tar
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
  BYPRODUCTS weft.tar.xz WORKING_DIRECTORY ${PROJECT_BINARY_DIR} VERBATIM)
add_dependencies(archive weft-static weftrt weftblas weftrand WeftCccl WeftHeaders)
