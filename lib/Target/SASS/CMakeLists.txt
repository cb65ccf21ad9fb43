weft_library(WeftSassIsa USES LLVM LINKS WeftSupport SOURCES
  Isa/Architecture.cpp
  Isa/Cubin.cpp
  Isa/Encode.cpp
  Isa/Hazards.cpp
  Isa/Instruction.cpp
  Isa/Opcodes.cpp
  Isa/ParseListing.cpp
  Isa/PrintListing.cpp
  Isa/VerifyHazards.cpp)
target_include_directories(WeftSassIsa PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

weft_library(WeftTargetSASS USES LLVM LINKS WeftPrepare WeftSassIsa WeftVectorMath SOURCES
  Compile.cpp
  Lower/AddressSpaces.cpp
  Lower/Expansion.cpp
  Lower/FloatDivision.cpp
  Lower/FloatOperations.cpp
  Lower/IntegerDivision.cpp
  Lower/IntegerOperations.cpp
  Lower/Math.cpp
  Lower/Pipeline.cpp
  Lower/Regions.cpp
  Lower/TargetInfo.cpp
  Machine/AllocateRegisters.cpp
  Machine/AssignScoreboards.cpp
  Machine/AssignStalls.cpp
  Machine/Coalesce.cpp
  Machine/ConvertBranches.cpp
  Machine/EraseDeadCode.cpp
  Machine/Function.cpp
  Machine/LayOut.cpp
  Machine/Liveness.cpp
  Machine/Reconverge.cpp
  Machine/RegisterBudget.cpp
  Machine/Schedule.cpp
  Machine/Spill.cpp
  Machine/Timing.cpp
  Select/Builder.cpp
  Select/SelectCalls.cpp
  Select/SelectConditions.cpp
  Select/SelectElements.cpp
  Select/SelectFloats.cpp
  Select/SelectIntegers.cpp
  Select/SelectMemory.cpp
  Select/Selector.cpp
  Select/WordArithmetic.cpp)
