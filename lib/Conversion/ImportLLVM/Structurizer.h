//===- Structurizer.h - Rebuild a control-flow graph as `scf` -------------===//
#pragma once

#include "InstructionImporter.h"

namespace weft::simt {

/// Imports the body of a reducible function in LCSSA form at the builder's insertion point.
void importStructured(llvm::Function &function, InstructionImporter &importer,
                      ScalarBuilder &builder);

} // namespace weft::simt
