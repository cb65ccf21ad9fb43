# The compiler's lit tests and the runtime's GoogleTest suites. The Makefile adds the rest.

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose --show-unsupported
                          ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(Runtime)
add_subdirectory(Readers)

add_executable(weft-list-opcodes Target/SASS/ListOpcodes.cpp)
target_link_libraries(weft-list-opcodes PRIVATE WeftSassIsa)
