# The `weft` that is installed: the same objects, linked with LLVM's static libraries.
#
# Debian's CMake files make each static library depend on libLLVM.so or Z3, so the archives are
# named directly. lld takes only the members that are used, in whatever order they come.

file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a
  ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)
list(FILTER archives EXCLUDE REGEX "libclangTidy")

add_executable(weft-static EXCLUDE_FROM_ALL OmittedLibraries.cpp)
set_target_properties(weft-static PROPERTIES
  WEFT_LINKS_STATICALLY ON SKIP_BUILD_RPATH ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft-static PRIVATE WeftMain)
target_link_options(weft-static PRIVATE -fuse-ld=lld -static-libstdc++ -static-libgcc -no-pie
  LINKER:--as-needed,--gc-sections,--icf=all,--strip-all)

# lld starts every back end that LLVM was built with. Those that Weft does not use become an empty function.
foreach(backEnd ${LLVM_TARGETS_TO_BUILD})
  if(backEnd MATCHES "^(AArch64|RISCV|X86)$")
    continue()
  endif()
  list(FILTER archives EXCLUDE REGEX "libLLVM${backEnd}(CodeGen|Desc|Info|AsmParser)\\.a")
  foreach(part Target TargetInfo TargetMC AsmParser AsmPrinter)
    target_link_options(weft-static PRIVATE
      LINKER:--defsym=LLVMInitialize${backEnd}${part}=weft_omittedBackEnd)
  endforeach()
endforeach()
target_link_libraries(weft-static PRIVATE ${archives} -l:libz.a -l:libzstd.a)

# That link is too slow for every build, so `cmake --install` makes it when it is out of date.
add_dependencies(weft-static weft)
install(CODE "if([[$<TARGET_FILE:weft>]] IS_NEWER_THAN [[$<TARGET_FILE:weft-static>]])
  execute_process(COMMAND [[${CMAKE_COMMAND}]] --build [[${PROJECT_BINARY_DIR}]] --target weft-static
                  COMMAND_ERROR_IS_FATAL ANY)
endif()")
install(PROGRAMS $<TARGET_FILE:weft-static> DESTINATION bin RENAME weft)
