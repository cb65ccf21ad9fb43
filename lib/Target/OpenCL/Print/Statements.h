//===- Statements.h - The body of a kernel, as OpenCL C -------------------===//
#pragma once

#include "Expressions.h"

#include "weft/Analysis/SourceNames.h"

namespace weft::opencl {

/// The kernel's statements, indented by one level.
std::string printStatements(Kernel kernel, const SourceNames &names, Identifiers &identifiers,
                            Expressions &expressions);

} // namespace weft::opencl
