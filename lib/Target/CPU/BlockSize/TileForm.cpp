//===- TileForm.cpp - Sums of tile starts and lanes -----------------------===//

#include "TileForm.h"

#include "weft/Dialect/Triton/TritonDialect.h"

using namespace mlir;

namespace weft::cpu {

// The kernel's own arithmetic wraps too.
static int64_t plus(int64_t x, int64_t y) {
  return static_cast<int64_t>(static_cast<uint64_t>(x) + y);
}
static int64_t times(int64_t x, int64_t y) {
  return static_cast<int64_t>(static_cast<uint64_t>(x) * y);
}

TileForm::TileForm(Value reference, Value candidate) {
  for (auto [before, after] :
       llvm::zip_equal(tt::getShape(reference.getType()), tt::getShape(candidate.getType())))
    axes.push_back({{before, after}, 0, std::nullopt});
}

bool TileForm::isPlain() const {
  return !dependence && starts.empty() && skew == 0 &&
         llvm::none_of(axes, [](const TileAxis &axis) { return axis.laneFactor || axis.position; });
}

bool TileForm::isDrivenBy(Driver some) const {
  return llvm::any_of(
      axes, [&](const TileAxis &axis) { return axis.position && axis.position->driver == some; });
}

void TileForm::depend(Operation *at, const char *reason, bool isOnTile) {
  if (!dependence || (isOnTile && !dependence.isOnTile))
    dependence = {at, reason, isOnTile};
}

void TileForm::inherit(const TileForm &other) {
  if (other.dependence)
    depend(other.dependence.op, other.dependence.reason, other.dependence.isOnTile);
  for (Driver some : other.partialIn)
    if (!llvm::is_contained(partialIn, some))
      partialIn.push_back(some);
  if (other.driver && !isa_and_present<tt::FuncOp>(driver) &&
      (!driver || isa<tt::FuncOp>(other.driver) || driver->isAncestor(other.driver)))
    driver = other.driver;
}

static void merge(TileForm &form, TileAxis &axis, const Position &other, Operation *at) {
  if (!axis.position) {
    axis.position = other;
    return;
  }
  Position &own = *axis.position;
  if (own.driver != other.driver || own.covered != other.covered)
    form.depend(at, "this combines positions in different tiles");
  if (other.bound)
    own.bound = std::min(own.bound.value_or(Position::unknownBound), *other.bound);
  own.isConfined &= other.isConfined;
}

void TileForm::mergePositions(const TileForm &other, Operation *at) {
  inherit(other);
  for (auto [axis, theirs] : llvm::zip(axes, other.axes))
    if (theirs.position)
      merge(*this, axis, *theirs.position, at);
}

void TileForm::add(const TileForm &other, Operation *at) {
  mergePositions(other, at);
  for (auto [axis, theirs] : llvm::zip(axes, other.axes))
    axis.laneFactor = plus(axis.laneFactor, theirs.laneFactor);
  llvm::append_range(starts, other.starts);
  skew = plus(skew, other.skew);
  if (rest && other.rest)
    rest = {plus((*rest)[0], (*other.rest)[0]), plus((*rest)[1], (*other.rest)[1])};
  else
    rest.reset();
  constant.reset();
}

void TileForm::scale(int64_t factor) {
  for (TileAxis &axis : axes)
    axis.laneFactor = times(axis.laneFactor, factor);
  for (TileStart &start : starts)
    start.factor = {times(start.factor[0], factor), times(start.factor[1], factor)};
  skew = times(skew, factor);
  if (rest)
    rest = {times((*rest)[factor < 0], factor), times((*rest)[factor >= 0], factor)};
  constant.reset();
}

TileForm TileForm::settled(Operation *at) const {
  TileForm form = *this;
  for (TileAxis &axis : form.axes) {
    int64_t factor = std::exchange(axis.laneFactor, 0);
    if (factor == 0)
      continue;
    form.rest.reset();
    Both step = {times(factor, axis.size[0]), times(factor, axis.size[1])};
    auto *start = llvm::find_if(form.starts, [&](const TileStart &s) { return s.factor == step; });
    Position position{nullptr, axis.size, std::nullopt};
    if (start != form.starts.end()) {
      position = {start->driver, std::nullopt, std::nullopt};
      if (start->count)
        position.covered = {times((*start->count)[0], axis.size[0]),
                            times((*start->count)[1], axis.size[1])};
      form.starts.erase(start);
    }
    merge(form, axis, position, at);
  }
  if (llvm::any_of(form.starts, [](const TileStart &start) { return start.factor != Both{0, 0}; }))
    form.depend(at, "this uses where a tile starts, and not the positions in it");
  if (form.skew != 0)
    form.depend(at, "this uses a size, or a number of tiles, as a value", /*isOnTile=*/false);
  form.starts.clear();
  form.skew = 0;
  return form;
}

} // namespace weft::cpu
