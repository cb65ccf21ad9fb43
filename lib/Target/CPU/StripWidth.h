//===- StripWidth.h - How many lanes a kernel processes at a time ---------===//
#pragma once

#include "Schedule.h"

#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

/// `function` is normalised and `processor` is complete. If `isLarge`, compile time matters more
/// than long strips would gain.
StripSizes chooseStripSizes(tt::FuncOp function, const Processor &processor, bool isLarge);

} // namespace weft::cpu
