//===- Passes.h - The steps from selected instructions to a finished kernel -===//
//
// Each is the file of its name, and Compile.cpp gives the order.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Machine/Function.h"

namespace weft::sass {

// EraseDeadCode.cpp
void eraseDeadCode(MachineFunction &function);

// Coalesce.cpp
/// Gives the two sides of a copy one register wherever their lives do not overlap.
void coalesce(MachineFunction &function);

// ConvertBranches.cpp
/// Turns branches around a few instructions into guards, and joins blocks that follow each other.
void convertBranches(MachineFunction &function);

// RegisterBudget.cpp
struct LaunchBounds {
  unsigned blockThreads;
  /// From `__launch_bounds__`.
  unsigned minBlocks;
  /// That of the tuning candidate.
  unsigned occupancyDivisor = 1;
};
/// None of these counts the registers that the hardware takes.
struct RegisterBudget {
  /// For the scheduler.
  unsigned maxPressure;
  /// More than `wanted` would cost resident warps, and more than `limit` are not allowed.
  unsigned wanted, limit;
};
/// With `mayReorder`, it changes the order of the code if that lets more blocks be resident.
RegisterBudget chooseRegisterBudget(MachineFunction &function, const LaunchBounds &bounds,
                                    bool mayReorder);
/// Schedules for as much pressure as leaves the registers within `wanted`.
void scheduleWithin(MachineFunction &function, const RegisterBudget &budget);

// Schedule.cpp
/// Reorders the blocks with a pressure above `aim`, where that lowers it.
void lowerPressure(MachineFunction &function, unsigned aim);
/// Reorders each block to hide latency, without raising the pressure above `maxPressure`.
/// With `keepsLoadsWhole`, a wide load's registers count until all of them are free.
void schedule(MachineFunction &function, unsigned maxPressure, bool keepsLoadsWhole);

// AllocateRegisters.cpp
struct Spills {
  unsigned words = 0, predicates = 0;
};
/// Whether the words would find places among this many registers, with no spill.
bool fitsRegisters(MachineFunction &function, unsigned count);
/// Spills only to stay within the limit.
Spills allocateRegisters(MachineFunction &function, const RegisterBudget &budget);

// Spill.cpp
/// Keeps these tuples, given by their first registers, in the frame, and predicates in registers.
/// Each instruction that names one gets a new tuple that lives only there.
void spill(MachineFunction &function, llvm::ArrayRef<Reg> tuples);

// Reconverge.cpp
struct Barriers {
  unsigned mask;
  /// False if there were too few.
  bool areEnough;
};
/// Makes the threads of a warp wait for each other wherever their paths meet.
Barriers reconverge(MachineFunction &function);

// Calls.cpp
/// Completes the frame, adds the code that enters and leaves it, and finds the footprint.
void finishFrame(MachineFunction &function, unsigned barrierMask);
/// Replaces the transfers by instructions, once all frames are finished.
void expandTransfers(MachineFunction &function);

// LayOut.cpp
/// Moves the code of all blocks, with the branches between them, into the kernel.
void layOut(Program &program);

// AssignScoreboards.cpp and AssignStalls.cpp
// With `isCautious`, each instruction waits until all before it are complete.
void assignScoreboards(const Architecture &architecture, Kernel &kernel, bool isCautious);
void assignStalls(const InstructionSet &set, Kernel &kernel, bool isCautious);

// Timing.cpp
/// A typical time until the results can be used, for those that vary too.
unsigned expectedLatencyCycles(const Architecture &architecture, const Instruction &instruction);
/// How long one instruction occupies its unit.
unsigned issueCycles(Unit unit);
/// For one warp, alone, that runs each instruction once.
uint64_t estimateCycles(const Architecture &architecture, const Kernel &kernel);

} // namespace weft::sass
