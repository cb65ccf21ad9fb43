//===- Kernel.cpp - The attributes of a `simt` function -------------------===//

#include "weft/Dialect/Simt/Kernel.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

namespace weft::simt {
namespace {

// In the order of Kernel::Property.
constexpr auto propertyNames = std::to_array<StringLiteral>({
    "simt.small_grid",
    "simt.min_threads",
    "simt.max_threads_per_block",
    "simt.shared_bytes",
    "simt.local_bytes",
    "simt.plain",
    "simt.strict_sums",
    "simt.fast_sums",
    "simt.explain",
    "simt.candidate",
    "simt.candidates",
    "simt.native_shared",
    "simt.warps",
    "simt.stages",
    "simt.merged_threads",
    "simt.merged_rows",
});

template <size_t Size>
std::optional<std::array<uint32_t, Size>> readArray(Operation *op, StringRef name) {
  auto attribute = op->getAttrOfType<DenseI32ArrayAttr>(name);
  if (!attribute || attribute.size() != Size)
    return std::nullopt;
  std::array<uint32_t, Size> values = {};
  llvm::copy(attribute.asArrayRef(), values.begin());
  return values;
}

void writeArray(Operation *op, StringRef name, ArrayRef<uint32_t> values) {
  op->setAttr(name, DenseI32ArrayAttr::get(op->getContext(), llvm::to_vector_of<int32_t>(values)));
}

} // namespace

uint64_t Kernel::get(Property property) const {
  auto value = function->getAttrOfType<IntegerAttr>(propertyNames[llvm::to_underlying(property)]);
  return value ? value.getInt() : 0;
}

void Kernel::set(Property property, uint64_t value) const {
  StringRef name = propertyNames[llvm::to_underlying(property)];
  if (value)
    function->setAttr(name, Builder(getContext()).getI64IntegerAttr(static_cast<int64_t>(value)));
  else
    function->removeAttr(name);
}

Target Kernel::getTarget() const {
  auto name = function->getAttrOfType<StringAttr>("simt.target");
  return name ? Target::parse(name.getValue()).value_or(Target()) : Target();
}

void Kernel::setTarget(const Target &target) const {
  function->setAttr("simt.target", StringAttr::get(getContext(), target.str()));
}

std::optional<Dim3> Kernel::getBlock() const { return readArray<3>(function, "simt.block"); }
void Kernel::setBlock(Dim3 block) const { writeArray(function, "simt.block", block); }

ThreadSpaceOp Kernel::getSpace() const {
  auto spaces = getBody().getOps<ThreadSpaceOp>();
  return spaces.empty() ? nullptr : *spaces.begin();
}

Operation *Kernel::getFirstOp() const {
  ThreadSpaceOp space = getSpace();
  return space ? space->getNextNode() : &getBody().front();
}

TileShape Kernel::getTile() const {
  return readArray<axisCount>(function, "simt.tile").value_or(TileShape{1, 1, 1, 1});
}
void Kernel::setTile(TileShape tile) const { writeArray(function, "simt.tile", tile); }

AxisSet Kernel::getThreadAxes() const {
  TileShape tile = getTile();
  AxisSet axes = 0;
  for (Axis axis : axisOfDim)
    if (tile[axis] > 1)
      axes |= axisBit(axis);
  return axes;
}

uint32_t Kernel::countLanes(AxisSet axes) const {
  uint32_t lanes = 1;
  for (auto [axis, size] : llvm::enumerate(getTile()))
    if (axes & axisBit(axis))
      lanes *= size;
  return lanes;
}

uint32_t Kernel::getHardwareThreads() const {
  if (isForCpu())
    return 1;
  return get(Property::Warps) * (getTarget().kind == Target::Kind::Amd ? 64 : warpSize);
}

GridMapping Kernel::getGrid() const {
  GridMapping grid;
  grid.multiply = readArray<3>(function, "simt.grid_multiply").value_or(grid.multiply);
  grid.divide = readArray<3>(function, "simt.grid_divide").value_or(grid.divide);
  return grid;
}

void Kernel::setGrid(const GridMapping &grid) const {
  writeArray(function, "simt.grid_multiply", grid.multiply);
  writeArray(function, "simt.grid_divide", grid.divide);
}

Kernel::Parameter Kernel::getParameter(unsigned argument) const {
  auto read = [&](StringRef name) -> std::optional<uint32_t> {
    if (auto value = getFunction().getArgAttrOfType<IntegerAttr>(argument, name))
      return value.getInt();
    return std::nullopt;
  };
  auto name = getFunction().getArgAttrOfType<StringAttr>(argument, "simt.name");
  return {.name = name ? name.str() : "",
          .index = read("simt.parameter").value_or(argument),
          .offsetBytes = read("simt.offset").value_or(0),
          .divisibility = read("simt.divisibility").value_or(1),
          .aliasClass = read("simt.alias_class"),
          .isRestrict = bool(getFunction().getArgAttr(argument, "simt.restrict")),
          .isSmall = bool(getFunction().getArgAttr(argument, "simt.small"))};
}

void Kernel::setParameter(unsigned argument, const Parameter &parameter) const {
  Builder builder(getContext());
  auto write = [&](StringRef name, uint32_t value) {
    getFunction().setArgAttr(argument, name, builder.getI64IntegerAttr(value));
  };
  getFunction().setArgAttr(argument, "simt.name", builder.getStringAttr(parameter.name));
  if (parameter.index != argument)
    write("simt.parameter", parameter.index);
  if (parameter.offsetBytes)
    write("simt.offset", parameter.offsetBytes);
  if (parameter.divisibility > 1)
    write("simt.divisibility", parameter.divisibility);
  if (parameter.aliasClass)
    write("simt.alias_class", *parameter.aliasClass);
  if (parameter.isSmall)
    getFunction().setArgAttr(argument, "simt.small", builder.getUnitAttr());
  if (parameter.isRestrict)
    getFunction().setArgAttr(argument, "simt.restrict", builder.getUnitAttr());
}

unsigned Kernel::offerCandidates(unsigned count) const {
  set(Property::Candidates, count > 1 ? count : 0);
  return get(Property::Candidate) < count ? get(Property::Candidate) : 0;
}

void Kernel::explain(Location location, const Twine &message) const {
  if (get(Property::Explain))
    emitRemark(location, message);
}

} // namespace weft::simt
