//===- Kernel.h - A `simt` function and what is known about it ------------===//
//
// Everything that a pass needs is an attribute of the function, so any stage's IR can be replayed
// through `weft-opt`. This class gives those attributes types and names.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"
#include "weft/Format/Manifest.h"
#include "weft/Support/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <array>

namespace weft::simt {

/// The axes of a tile, from the innermost tensor dimension out. A tile of warps has its 32 lanes
/// along X and its warps along Y. Depth belongs to no thread: it holds the steps of a contraction.
enum Axis : uint8_t { AxisX, AxisDepth, AxisY, AxisZ };
constexpr unsigned axisCount = 4;
/// The axis that carries each of CUDA's dimensions.
constexpr std::array<Axis, 3> axisOfDim = {AxisX, AxisY, AxisZ};
constexpr uint32_t warpSize = 32;

/// One bit for each axis.
using AxisSet = unsigned;
constexpr AxisSet axisBit(unsigned axis) { return 1U << axis; }

using Dim3 = std::array<uint32_t, 3>;
using TileShape = std::array<uint32_t, axisCount>;

class Kernel {
public:
  explicit Kernel(mlir::func::FuncOp function) : function(function) {}

  mlir::func::FuncOp getFunction() const { return function; }
  mlir::Block &getBody() const { return getFunction().front(); }
  mlir::MLIRContext *getContext() const { return function->getContext(); }
  mlir::Location getLoc() const { return function->getLoc(); }
  operator mlir::Operation *() const { return function; }

  /// Numbers about the whole kernel. Each is zero until it is set.
  enum class Property : uint8_t {
    // From the source and the launch.
    SmallGrid,
    MinThreads,
    MaxThreadsPerBlock,
    SharedBytes,
    LocalBytes,
    // From the user's flags.
    Plain,
    StrictSums,
    FastSums,
    Explain,
    Candidate,
    // Chosen by the compiler.
    Candidates,
    NativeShared,
    Warps,
    Stages,
    MergedThreads,
    MergedRows,
  };
  uint64_t get(Property property) const;
  void set(Property property, uint64_t value) const;

  Target getTarget() const;
  void setTarget(const Target &target) const;
  bool isForCpu() const { return getTarget().kind == Target::Kind::Cpu; }

  /// Nothing for an open variant.
  std::optional<Dim3> getBlock() const;
  void setBlock(Dim3 block) const;

  /// Null unless the threads have been renumbered.
  ThreadSpaceOp getSpace() const;
  /// The first op after any that set up the launch as a whole.
  mlir::Operation *getFirstOp() const;

  /// All ones before tiling.
  TileShape getTile() const;
  void setTile(TileShape tile) const;
  /// The axes, other than depth, that have more than one lane.
  AxisSet getThreadAxes() const;
  /// Whether the trips of every loop are lanes of the depth axis.
  bool hasSpreadLoops() const { return getTile()[AxisDepth] > 1 && getTile()[AxisY] == 1; }
  uint32_t countLanes(AxisSet axes) const;
  /// The hardware threads that run one tile.
  uint32_t getHardwareThreads() const;

  GridMapping getGrid() const;
  void setGrid(const GridMapping &grid) const;

  /// What is known about one argument.
  struct Parameter {
    std::string name;
    uint32_t index = 0;
    uint32_t offsetBytes = 0;
    uint32_t divisibility = 1;
    std::optional<uint32_t> aliasClass;
    bool isRestrict = false;
    bool isSmall = false;
  };
  Parameter getParameter(unsigned argument) const;
  void setParameter(unsigned argument, const Parameter &parameter) const;

  /// Offers the tuner `count` ways to go on, the cost model's first, and returns which to take.
  /// Only a kernel's last offer counts.
  unsigned offerCandidates(unsigned count) const;

  /// Tells the user what was done at `location`, or why not, if they asked.
  void explain(mlir::Location location, const llvm::Twine &message) const;

private:
  mlir::func::FuncOp function;
};

} // namespace weft::simt
