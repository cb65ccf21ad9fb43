# The two functions that declare the parts of the compiler.

# Parsing LLVM's and MLIR's headers takes longer than compiling a typical file, so each set is
# precompiled once.
set(precompiledLLVM
  <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringMap.h>
  <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h> <llvm/Support/Error.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>)
set(precompiledMLIR ${precompiledLLVM}
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/SCF/IR/SCF.h> <mlir/Dialect/UB/IR/UBOps.h> <mlir/IR/Builders.h>
  <mlir/IR/BuiltinOps.h> <mlir/IR/DialectImplementation.h> <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h> <mlir/IR/PatternMatch.h> <mlir/IR/TypeUtilities.h> <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h> <llvm/ADT/TypeSwitch.h>)
foreach(framework LLVM MLIR)
  add_library(WeftPrecompiled${framework} OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
  target_link_libraries(WeftPrecompiled${framework} PRIVATE WeftUses${framework})
  target_precompile_headers(WeftPrecompiled${framework} PRIVATE ${precompiled${framework}})
  target_compile_options(WeftPrecompiled${framework} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endforeach()

# weft_library(Name SOURCES files... [USES LLVM|MLIR] [LINKS libraries...] [DEPENDS targets...])
function(weft_library name)
  cmake_parse_arguments(arg "" "USES" "SOURCES;LINKS;DEPENDS" ${ARGN})
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PUBLIC ${arg_LINKS})
  if(arg_USES)
    target_link_libraries(${name} PUBLIC WeftUses${arg_USES})
    target_precompile_headers(${name} REUSE_FROM WeftPrecompiled${arg_USES})
  endif()
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
endfunction()

# weft_tablegen(Target include/weft/Dir/File.td Output.inc=-gen-flag...)
# Each output is included as "weft/Dir/Output.inc".
function(weft_tablegen target input)
  get_filename_component(directory ${input} DIRECTORY)
  string(REGEX REPLACE "^include/" "${PROJECT_BINARY_DIR}/generated/" directory ${directory})
  file(MAKE_DIRECTORY ${directory})
  foreach(pair ${ARGN})
    string(REGEX MATCH "^([^=]+)=(.*)$" _ ${pair})
    set(output ${directory}/${CMAKE_MATCH_1})
    separate_arguments(flags UNIX_COMMAND ${CMAKE_MATCH_2})
    add_custom_command(OUTPUT ${output}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${flags} -I${LLVM_INCLUDE_DIR}
              -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/${input}
              --write-if-changed -o ${output} -d ${output}.d
      DEPENDS ${PROJECT_SOURCE_DIR}/${input} DEPFILE ${output}.d)
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(${target} DEPENDS ${outputs})
endfunction()
