//===- Sanitizing.h - Whether the process checks its kernels --------------===//
#pragma once

namespace weft::runtime {

/// Whether a file of the program was built with `--sanitize`.
bool isSanitizing();

} // namespace weft::runtime
