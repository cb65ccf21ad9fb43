add_library(WeftMain OBJECT weft.cpp)
target_link_libraries(WeftMain PUBLIC WeftDriver)

add_executable(weft)
target_link_libraries(weft PRIVATE WeftMain)
add_dependencies(weft WeftHeaders)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK weft ${PROJECT_BINARY_DIR}/bin/weftcc SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/bin/weftcc DESTINATION bin)

include(StaticProgram.cmake)
