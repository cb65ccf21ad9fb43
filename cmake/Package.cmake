# What find_package(Weft) reads, in the build tree and in an installation.

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Weft)
configure_file(cmake/WeftConfig.cmake ${package}/WeftConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/WeftConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION lib/cmake)
