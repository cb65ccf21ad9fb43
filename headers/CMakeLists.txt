# The CUDA headers that users' programs include, copied beside the programs in the build tree.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM headers CMakeLists.txt)

foreach(header ${headers})
  set(copy ${PROJECT_BINARY_DIR}/include/${header})
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${copy}
    DEPENDS ${header} COMMENT "Copying ${header}")
  list(APPEND copies ${copy})
  get_filename_component(directory ${header} DIRECTORY)
  install(FILES ${header} DESTINATION include/${directory})
endforeach()
add_custom_target(WeftHeaders ALL DEPENDS ${copies})
