# libFuzzer on the readers that Weft wrote, under ASan and UBSan: see `make check-readers`.
#
# Only the readers are compiled again. The linker prefers those objects, and takes what else they
# need from the ordinary libraries.

set(lib ${PROJECT_SOURCE_DIR}/lib)
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
file(GLOB readers CONFIGURE_DEPENDS ${lib}/Prepare/Ptx/*.cpp ${lib}/Target/SASS/Isa/*.cpp)
file(GLOB formats CONFIGURE_DEPENDS ${lib}/Format/*.cpp)

add_library(WeftFuzzedFormats OBJECT EXCLUDE_FROM_ALL Formats.cpp ${formats}
  ${runtime}/Compile/CacheEntry.cpp ${runtime}/Compile/Digest.cpp ${runtime}/Tune/Record.cpp)
target_include_directories(WeftFuzzedFormats PRIVATE ${PROJECT_SOURCE_DIR}/include ${runtime})
target_compile_options(WeftFuzzedFormats PUBLIC -O0 -gline-tables-only ${sanitizers})

add_executable(weft-fuzz-readers EXCLUDE_FROM_ALL Languages.cpp ${readers}
  ${lib}/Driver/Nvcc/CommandLine.cpp ${lib}/Driver/Nvcc/Options.cpp)
target_include_directories(weft-fuzz-readers PRIVATE ${lib} ${lib}/Target/SASS)
target_link_options(weft-fuzz-readers PRIVATE ${sanitizers})
target_link_libraries(weft-fuzz-readers PRIVATE WeftFuzzedFormats WeftDriver)
# clang-tidy would check each reader twice.
set_target_properties(WeftFuzzedFormats weft-fuzz-readers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
