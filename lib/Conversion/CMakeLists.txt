weft_library(WeftImportLLVM
  SOURCES
    ImportLLVM/ImportCalls.cpp
    ImportLLVM/ImportKernel.cpp
    ImportLLVM/ImportMemory.cpp
    ImportLLVM/InstructionImporter.cpp
    ImportLLVM/PointerRoots.cpp
    ImportLLVM/Structurizer.cpp
  USES MLIR
  LINKS WeftSimtDialect)

weft_library(WeftSimtToTriton
  SOURCES
    SimtToTriton/ConvertDepth.cpp
    SimtToTriton/ConvertMemory.cpp
    SimtToTriton/ConvertNativeShared.cpp
    SimtToTriton/ConvertReductions.cpp
    SimtToTriton/ConvertWarpProducts.cpp
    SimtToTriton/Converter.cpp
    SimtToTriton/PortableAccess.cpp
    SimtToTriton/Program.cpp
    SimtToTriton/Strided.cpp
    SimtToTriton/TileBuilder.cpp
  USES MLIR
  LINKS WeftAnalysis WeftTritonDialect)

weft_library(WeftImportTriton
  SOURCES
    ImportTriton/CarryOffsets.cpp
    ImportTriton/ExpandFloatConversions.cpp
    ImportTriton/ExpandFrontEndOps.cpp
    ImportTriton/ExpandLibraryCalls.cpp
    ImportTriton/FlattenControlFlow.cpp
    ImportTriton/FuseProducts.cpp
    ImportTriton/ImportTriton.cpp
  USES MLIR
  LINKS WeftTritonDialect)
