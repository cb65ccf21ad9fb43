add_subdirectory(weft)
add_subdirectory(weft-opt)
add_subdirectory(weft-tidy)
