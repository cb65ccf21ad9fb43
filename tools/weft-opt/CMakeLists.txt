add_executable(weft-opt weft-opt.cpp)
target_link_libraries(weft-opt PRIVATE WeftLowering)
