# The static libraries that `weftcc --target` links, in lib/TRIPLE. This machine's runtime is always
# built. The target `cross` adds the runtime of each architecture whose cross compiler is installed,
# and `cross-libraries` adds cuBLAS and cuRAND for them all.

add_custom_target(cross)
add_custom_target(cross-libraries)
add_dependencies(cross-libraries cross)

function(weft_absolute_sources result target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM sources PREPEND ${folder}/)
  set(${result} ${${result}} ${sources} PARENT_SCOPE)
endfunction()

# The static counterpart of the shared library `original`, named `original-triple`.
function(weft_static_library original triple)
  set(name ${original}-${triple})
  set(folder ${PROJECT_BINARY_DIR}/lib/${triple})
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  # clang-tidy has seen these files already.
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${original} ARCHIVE_OUTPUT_DIRECTORY ${folder}
                        LINKER_LANGUAGE CXX EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/headers)
  # Clang compiles against the cross compiler's headers, as weftcc does.
  target_compile_options(${name} PRIVATE --target=${triple} -fsigned-char)

  get_target_property(standIns ${original} WEFT_STAND_INS)
  list(TRANSFORM standIns REPLACE "\\.so$" ".a")
  foreach(library ${standIns})
    file(CONFIGURE OUTPUT ${folder}/${library} CONTENT "INPUT(-l${original} -lweftrt)\n")
  endforeach()
endfunction()

function(weft_foreign_runtime triple)
  weft_absolute_sources(runtimeSources WeftRuntime)
  weft_absolute_sources(runtimeSources WeftFormat)
  weft_static_library(weftrt ${triple} ${runtimeSources})
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES PRECOMPILE_HEADERS)
    set_property(TARGET weftrt-${triple} APPEND PROPERTY ${property}
                 $<TARGET_PROPERTY:WeftRuntime,${property}>)
  endforeach()
endfunction()

function(weft_static_cuda_library original architecture triple)
  weft_absolute_sources(hostSources ${original})
  weft_static_library(${original} ${triple} ${hostSources})
  get_target_property(kernels ${original} WEFT_CUDA_SOURCES)
  foreach(source ${kernels})
    weft_cuda_object(${original}-${triple} ${source} --target ${architecture})
  endforeach()
  add_dependencies(cross-libraries ${original}-${triple})
endfunction()

foreach(architecture aarch64 riscv64 x86_64)
  set(triple ${architecture}-linux-gnu)
  if(architecture STREQUAL CMAKE_SYSTEM_PROCESSOR)
    weft_static_library(weftrt ${triple} $<TARGET_OBJECTS:WeftRuntime> $<TARGET_OBJECTS:WeftFormat>)
    set_target_properties(weftrt-${triple} PROPERTIES EXCLUDE_FROM_ALL OFF)
  else()
    find_program(WEFT_CXX_${architecture} ${triple}-g++)
    if(NOT WEFT_CXX_${architecture})
      message(STATUS "No ${triple}-g++, so 'weftcc --target ${architecture}' will not link")
      continue()
    endif()
    weft_foreign_runtime(${triple})
  endif()
  add_dependencies(cross weftrt-${triple})
  weft_static_cuda_library(weftblas ${architecture} ${triple})
  weft_static_cuda_library(weftrand ${architecture} ${triple})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${triple} DESTINATION lib)
endforeach()
