//===- Memory.h - Memory that graphs allocate -----------------------------===//
//
// Every launch of a graph allocates at the same address, so the memory stays for as long as a graph
// that allocates it exists, or a launch has allocated it and nothing has freed it since.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Graph/Graph.h"

namespace weft::runtime {

/// The work of a node that allocates. `pointer` is set at once.
Work recordAllocation(Context &context, size_t bytes, void *&pointer);
Work recordFree(void *pointer);
/// Returns false, and does nothing, if no graph allocated `pointer`.
bool freeGraphMemory(void *pointer);

/// Work that only keeps memory from `cudaMalloc`, and frees it with its last copy.
Work recordOwnership(void *pointer);

} // namespace weft::runtime
