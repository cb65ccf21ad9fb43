//===- PortableAccess.cpp - Loads and stores in the portable profile ------===//
//
// NPU and linalg back ends turn an access into the copy of a strided box, and understand a mask
// only as the size of that box. Some ignore any other mask. So an access takes one of two forms:
//
//   A box:     base + range * stride, under `range < count` for each dimension.
//   A gather:  any offsets, and no mask. Inactive lanes repeat an active lane's access, which is
//              harmless even for a store. It is skipped if no lane is active.
//
// A box is often right for most tiles only: those of a stencil that are clear of the left edge, for
// example. Then a scalar test chooses between the two.
//
//===----------------------------------------------------------------------===//

#include "PortableAccess.h"

#include "Strided.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Predicate = arith::CmpIPredicate;

struct Box {
  struct Dimension {
    /// One axis, or x and y as one run of lanes.
    AxisSet axes = 0;
    int64_t size = 0;
    /// In elements; and how many of the first lanes are active. Both have 64 bits.
    Value stride, count;
  };
  /// From the outermost in. Those of a load may have a stride of zero.
  SmallVector<Dimension> dimensions;
  Value base;
  /// Scalars: whether the box is this tile's access, and whether the access is made at all.
  Value holds, isEnabled;
};

void splitConjunction(Value mask, SmallVectorImpl<Value> &conjuncts) {
  if (auto both = mask.getDefiningOp<arith::AndIOp>()) {
    splitConjunction(both.getLhs(), conjuncts);
    splitConjunction(both.getRhs(), conjuncts);
  } else {
    conjuncts.push_back(mask);
  }
}

class AccessConverter : AccessContext {
public:
  AccessConverter(const AccessContext &context, Access access, Value root)
      : AccessContext(context), access(access), root(root), shape(axes.getAxes(access)),
        offset(axes.getIndices().getModularForm(access.getOffset())),
        element(tt::getPointeeType(root.getType())) {}

  Value run() {
    std::optional<Box> box = findBox();
    SmallVector<Value> results;
    if (box && getConstant(box->holds) == -1) {
      results = accessBox(*box);
    } else if (box) {
      auto choice = scf::IfOp::create(builder, ValueRange(getFill()).getTypes(), box->holds);
      builder.createBlock(&choice.getThenRegion());
      scf::YieldOp::create(builder, accessBox(*box));
      builder.createBlock(&choice.getElseRegion());
      scf::YieldOp::create(builder, accessLanes());
      builder.setInsertionPointAfter(choice);
      results = choice.getResults();
    } else {
      results = accessLanes();
    }
    if (!box && !axes.isUniform(access.getOffset()))
      kernel.explain(access.getLoc(), "this access is no strided box, so it goes lane by lane");
    return results.empty() ? Value() : withElements(results.front(), access.getElementType());
  }

private:
  bool isLoad() { return isa<LoadOp>(*access); }
  Value withElements(Value value, Type type) {
    return builder.createOrFold<tt::BitcastOp>(tt::withElementType(value.getType(), type), value);
  }
  Value splat(Value scalar, ArrayRef<int64_t> sizes) {
    return sizes.empty() ? scalar
                         : builder.createOrFold<tt::SplatOp>(
                               tt::getTileType(sizes, scalar.getType()), scalar);
  }
  Value getStored() {
    return withElements(builder.broadcast(lookup(access.getElements().front()), shape), element);
  }
  /// What a load gives in inactive lanes.
  Value getOther() {
    TypedAttr zero = builder.getZeroAttr(access.getElementType());
    return builder.bitcast(
        arith::ConstantOp::create(builder, cast<LoadOp>(*access).getOtherwise().value_or(zero)),
        element);
  }
  SmallVector<Value> getFill() {
    return isLoad() ? SmallVector<Value>{builder.splat(getOther(), shape)} : SmallVector<Value>();
  }
  /// For a load that was made in fewer lanes than its mask has, or in more than it allows.
  Value fillInactive(Value loaded) {
    if (!access.getMask())
      return loaded;
    return builder.select(builder.broadcast(lookup(access.getMask()), shape), loaded,
                          getFill().front());
  }
  Value advance(Value pointer, Value elements) {
    return builder.advance({pointer}, {elements}).value;
  }

  //===--------------------------------------------------------------------===//
  // Boxes
  //===--------------------------------------------------------------------===//

  std::optional<Strided> buildStrided(const auto &...arguments) {
    auto getScalar = [&](Value value) { return lookup(value).value; };
    return StridedBuilder(kernel, axes, builder, getScalar).build(arguments...);
  }

  /// Whether the rows of the tile follow one another with no gap, as the warps of a block do.
  bool joinsRows(const Strided &form) {
    std::optional<int64_t> step = getConstant(form.strides[AxisX]);
    return shape == (axisBit(AxisX) | axisBit(AxisY)) && form.getAxes() == shape && step &&
           getConstant(form.strides[AxisY]) == *step * kernel.getTile()[AxisX];
  }

  std::optional<Box> findBox() {
    int64_t bytes = access.getElementBytes();
    std::optional<LinearForm> elements = offset.dividedBy(bytes);
    std::optional<Strided> address = buildStrided(elements.value_or(offset));
    // A store must not have two lanes at one address.
    if (!address || !address->getAxes() || (!isLoad() && address->getAxes() != shape))
      return std::nullopt;
    auto inElements = [&](Value value) {
      return elements ? value : builder.ashr(value, llvm::Log2_64(bytes));
    };

    Box box = {{}, inElements(address->base), address->holds, builder.boolean(true)};
    auto addDimension = [&](AxisSet own) {
      int64_t size = kernel.countLanes(own);
      box.dimensions.push_back(
          {own, size, inElements(address->strides[llvm::countr_zero(own)]), builder.i64(size)});
    };
    if (joinsRows(*address))
      addDimension(shape);
    else
      for (unsigned axis : llvm::reverse(llvm::seq(axisCount)))
        if (shape & axisBit(axis))
          addDimension(axisBit(axis));
    if (llvm::any_of(box.dimensions,
                     [](const auto &own) { return getConstant(own.stride).value_or(0) < 0; }))
      return std::nullopt;

    SmallVector<Value> conjuncts;
    if (access.getMask())
      splitConjunction(access.getMask(), conjuncts);
    for (Value conjunct : conjuncts) {
      if (axes.isUniform(conjunct))
        box.isEnabled = builder.bitAnd(lookup(conjunct).value, box.isEnabled);
      else if (!applyBound(box, conjunct))
        box.holds = builder.bitAnd(holdsInAllLanes(lookup(conjunct)), box.holds);
    }
    return box;
  }

  /// Shortens a dimension, if the condition is `position < limit` along it.
  bool applyBound(Box &box, Value condition) {
    auto comparison = condition.getDefiningOp<arith::CmpIOp>();
    if (!comparison)
      return false;
    Predicate predicate = comparison.getPredicate();
    using enum arith::CmpIPredicate;
    if (predicate == eq || predicate == ne)
      return false;
    bool isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, predicate);
    bool isStrict = llvm::is_contained({slt, sgt, ult, ugt}, predicate);
    bool isLess = llvm::is_contained({slt, sle, ult, ule}, predicate);
    Value upper = comparison->getOperand(isLess ? 1 : 0);
    if (!axes.isUniform(upper))
      return false;
    std::optional<Strided> position = buildStrided(comparison->getOperand(!isLess), isUnsigned);
    std::optional<Strided> limit = buildStrided(upper, isUnsigned);
    if (!position || !limit)
      return false;
    auto *dimension = llvm::find_if(box.dimensions, [&](const Box::Dimension &own) {
      return own.axes == position->getAxes() &&
             (llvm::has_single_bit(own.axes) || joinsRows(*position));
    });
    if (dimension == box.dimensions.end())
      return false;
    int64_t step = getConstant(position->strides[llvm::countr_zero(dimension->axes)]).value_or(0);
    if (step <= 0 || step > smallLimit)
      return false;

    Value first = position->base;
    // With 64 bits, a position that starts with its top bit set could wrap within the tile.
    if (isUnsigned && upper.getType().isInteger(64) &&
        !axes.getIndices().isNonNegative(comparison->getOperand(!isLess)))
      box.holds = builder.bitAnd(builder.compare(sge, first, 0), box.holds);
    box.holds = builder.bitAnd(position->holds, box.holds);
    Value gap = builder.sub(limit->base, first);
    Value room = builder.binary<arith::MinUIOp>(gap, dimension->size * step);
    Value count = builder.udiv(builder.add(room, step - isStrict), step);
    count = builder.select(builder.compare(isUnsigned ? ule : sle, first, limit->base), count,
                           builder.i64(0));
    dimension->count = builder.binary<arith::MinSIOp>(count, dimension->count);
    return true;
  }

  Value toWords(Value flags) {
    return arith::ExtUIOp::create(
        builder, tt::withElementType(flags.getType(), builder.getI32Type()), flags);
  }
  Value reduce(Value tensor, AxisSet over, Combiner combiner) {
    return builder.reduce({tensor, over}, combiner, over).value;
  }
  Value holdsInAllLanes(TileValue condition) {
    return builder.compare(Predicate::ne,
                           reduce(toWords(condition.value), condition.axes, Combiner::Min), 0);
  }

  /// Repeats a tensor that lies along one of `sizes` along the others.
  Value spread(Value line, size_t position, ArrayRef<int64_t> sizes) {
    for (size_t other = 0; other < sizes.size(); ++other)
      if (other != position)
        line = tt::ExpandDimsOp::create(builder, line, other);
    return builder.createOrFold<tt::BroadcastOp>(tt::getTileType(sizes, getElementTypeOrSelf(line)),
                                                 line);
  }

  SmallVector<Value> accessBox(Box box) {
    // A load is made once for all the lanes that share an address, if any of them is active.
    AxisSet varying = 0;
    SmallVector<int64_t> sizes;
    llvm::erase_if(box.dimensions, [&](const Box::Dimension &own) {
      bool isShared = getConstant(own.stride) == 0;
      if (isShared)
        box.isEnabled =
            builder.bitAnd(builder.compare(Predicate::sgt, own.count, 0), box.isEnabled);
      return isShared;
    });
    for (const Box::Dimension &own : box.dimensions) {
      varying |= own.axes;
      sizes.push_back(own.size);
    }
    Value &outermost = box.dimensions.front().count;
    outermost = builder.select(box.isEnabled, outermost, builder.i64(0));

    bool isNarrow = llvm::all_of(box.dimensions, [&](const Box::Dimension &own) {
      return getConstant(own.stride).value_or(INT32_MAX) < INT32_MAX / axisCount / own.size;
    });
    Type index = builder.getIntegerType(isNarrow ? 32 : 64);
    Value offsets;
    Value mask;
    for (auto [position, own] : llvm::enumerate(box.dimensions)) {
      Value range = tt::MakeRangeOp::create(builder, own.size);
      Value steps = isNarrow
                        ? range
                        : arith::ExtSIOp::create(builder, tt::getTileType(own.size, index), range);
      steps = builder.mul(steps, splat(builder.signedCast(own.stride, index), own.size));
      steps = spread(steps, position, sizes);
      offsets = offsets ? builder.add(offsets, steps) : steps;
      if (getConstant(own.count) == own.size)
        continue;
      Value count = splat(builder.signedCast(own.count, builder.getI32Type()), own.size);
      mask = builder.logicalAnd(
          mask, spread(builder.compare(Predicate::slt, range, count), position, sizes));
    }
    Value pointers = tt::AddPtrOp::create(builder, splat(advance(root, box.base), sizes), offsets);

    if (!isLoad()) {
      tt::StoreOp::create(builder, pointers, builder.reshape(getStored(), sizes), mask);
      return {};
    }
    Value loaded = tt::LoadOp::create(builder, pointers, mask,
                                      mask ? splat(getOther(), sizes) : Value(), false);
    loaded = builder.reshape(loaded, builder.getShape(varying));
    return {varying == shape ? loaded : fillInactive(builder.broadcast({loaded, varying}, shape))};
  }

  //===--------------------------------------------------------------------===//
  // Gathers, scatters and scalars
  //===--------------------------------------------------------------------===//

  TileValue buildOffsets(const LinearForm &form) {
    int64_t bytes = access.getElementBytes();
    bool isNarrow = axes.getIndices().isWithin(form, bytes * INT32_MIN, bytes * INT32_MAX);
    return buildSum(form, builder.getIntegerType(isNarrow ? 32 : 64), bytes);
  }

  /// The bits that `tensor` has in the one lane where `isLeader` is true.
  Value pick(Value tensor, Value isLeader) {
    Type type = getElementTypeOrSelf(tensor);
    Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
    Value words = withElements(tensor, bits);
    if (type.getIntOrFloatBitWidth() < 32)
      words = toWords(words);
    Value only = builder.select(isLeader, words, builder.zero(words.getType()));
    return withElements(builder.unsignedCast(reduce(only, shape, Combiner::Add), bits), type);
  }

  SmallVector<Value> accessLanes() {
    LinearForm own = offset.filter([&](const auto &term) { return !axes.isUniform(term.atom); });
    Value offsets = own.isConstant() ? Value() : builder.broadcast(buildOffsets(own), shape);
    Value stored = isLoad() ? Value() : getStored();
    TileValue mask = access.getMask() ? lookup(access.getMask()) : TileValue{builder.boolean(true)};
    Value anyLane = mask.value;
    bool storesScalar = stored && !offsets && shape;
    if (mask.axes || storesScalar) {
      int64_t lanes = kernel.countLanes(shape);
      Value active = builder.broadcast(mask, shape);
      Value ranks =
          builder.reshape(tt::MakeRangeOp::create(builder, lanes), builder.getShape(shape));
      Value leader = reduce(builder.select(active, ranks, builder.splat(builder.i32(lanes), shape)),
                            shape, Combiner::Min);
      anyLane = builder.compare(Predicate::slt, leader, lanes);
      Value isLeader = builder.compare(Predicate::eq, ranks, builder.splat(leader, shape));
      auto followLeader = [&](Value tensor) {
        return builder.select(active, tensor, builder.splat(pick(tensor, isLeader), shape));
      };
      if (offsets)
        offsets = followLeader(offsets);
      if (stored)
        stored = storesScalar ? pick(stored, isLeader) : followLeader(stored);
    }

    auto makeAccess = [&]() -> SmallVector<Value> {
      Value pointers = advance(root, buildOffsets(offset.minus(own)).value);
      // Gathers of one dimension are the kind that all back ends take.
      int64_t lanes = kernel.countLanes(shape);
      if (offsets)
        pointers =
            tt::AddPtrOp::create(builder, splat(pointers, lanes), builder.reshape(offsets, lanes));
      if (stored) {
        tt::StoreOp::create(builder, pointers, offsets ? builder.reshape(stored, lanes) : stored);
        return {};
      }
      Value loaded = tt::LoadOp::create(builder, pointers);
      loaded =
          offsets ? builder.reshape(loaded, builder.getShape(shape)) : builder.splat(loaded, shape);
      return {mask.axes ? fillInactive(loaded) : loaded};
    };
    if (getConstant(anyLane) == -1)
      return makeAccess();
    return builder.guard(anyLane, getFill(), makeAccess).getResults();
  }

  Access access;
  Value root;
  AxisSet shape;
  LinearForm offset;
  /// What `root` points to.
  Type element;
};

} // namespace

Value convertPortableAccess(const AccessContext &context, Access access, Value root) {
  return AccessConverter(context, access, root).run();
}

} // namespace weft::simt
