weft_library(WeftLowering USES MLIR
  SOURCES Lowering.cpp
  LINKS WeftImportLLVM WeftSimtToTriton WeftTargetPortable WeftTransforms)

weft_library(WeftDriver USES MLIR
  SOURCES DeviceModule.cpp Diagnostics.cpp KernelCompiler.cpp KernelNames.cpp
    Commands/Check.cpp Commands/Compile.cpp Commands/CompileFlags.cpp
    Commands/ExplainFlags.cpp Commands/Runtime.cpp Commands/SourceFlags.cpp Commands/Weft.cpp
    Commands/Choose.cpp Commands/ProcessorFlags.cpp
    Nvcc/Build.cpp Nvcc/CommandLine.cpp Nvcc/DeviceLink.cpp Nvcc/FileImage.cpp Nvcc/HostArguments.cpp
    Nvcc/AheadOfTime.cpp Nvcc/Options.cpp Nvcc/TargetOptions.cpp Nvcc/Weftcc.cpp
  LINKS WeftFormat WeftFrontend WeftImportTriton WeftLowering WeftPrepare WeftSupport WeftTargetCPU
        WeftTargetOpenCL WeftTargetSASS WeftTargetTritonPython)
set_source_files_properties(Commands/Runtime.cpp
  PROPERTIES COMPILE_OPTIONS -isystem${PROJECT_SOURCE_DIR}/headers)
set_source_files_properties(Commands/Weft.cpp Nvcc/Weftcc.cpp
  PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
