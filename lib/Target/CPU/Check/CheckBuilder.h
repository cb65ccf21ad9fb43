//===- CheckBuilder.h - What the checks are built from --------------------===//
#pragma once

#include "Hooks.h"

#include "weft/Dialect/Triton/TensorBuilder.h"

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::cpu {

struct Site {
  mlir::Location location;
  CheckSite::Kind kind = CheckSite::Kind::Fault;
  std::string message = {};
  std::vector<int32_t> earlierLoads = {};
  unsigned bytes = 0;
  unsigned indexBits = 0;
};

/// The operands that every kind of access has. `mask` may be null.
struct AccessOperands {
  static std::optional<AccessOperands> of(mlir::Operation *op);

  mlir::Value pointers;
  mlir::Value mask;
  CheckSite::Kind kind;
};

class CheckBuilder : public tt::TensorBuilder {
public:
  using TensorBuilder::TensorBuilder;

  void moveBefore(mlir::Operation *op);

  /// Each element's row-major index, with the shape of `like`.
  mlir::Value indices(mlir::Value like);
  /// A null mask is true everywhere.
  mlir::Value both(mlir::Value condition, mlir::Value mask);

  /// Calls one of Hooks.h's functions in each lane where `mask` is true, or once if it is null.
  mlir::Value call(llvm::StringRef hook, mlir::Value mask = {}, mlir::ValueRange arguments = {},
                   mlir::Type result = {});
  /// Stops the process if `condition` is true in any lane.
  void faultIf(mlir::Value condition, const llvm::Twine &message);

  /// Defines `weft_check_sites`.
  void emitSites(llvm::Module &module) const;

  std::vector<Site> sites;
};

/// Replaces NativeShared.h's assembly by ordinary accesses, checking that a GPU could make them.
void expandNativeShared(CheckBuilder &builder, tt::FuncOp function, uint32_t warps);
void checkHints(CheckBuilder &builder, tt::FuncOp function);
void checkPoison(CheckBuilder &builder, tt::FuncOp function);
void checkRaces(CheckBuilder &builder, tt::FuncOp function, uint32_t warps);

} // namespace weft::cpu
