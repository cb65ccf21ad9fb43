//===- TagPointers.cpp - Give generic pointers a tag for their space ------===//
//
// OpenCL C 1.2 has no generic pointers. Nearly every access has a root, which gives its space. When
// an address in shared or local memory does become a number, it is an offset with a tag in its top
// byte, and each access through a pointer of unknown origin tests for the tags that the kernel
// makes:
//
//   load generic[p]   ->   if (p >> 56 == 1) load shared[p & low] else load generic[p]
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

namespace weft::opencl {

constexpr int64_t tagShift = 56;

static void dispatch(Access access, Value memory, int64_t tag) {
  ScalarBuilder builder(access);
  Value address = access.getOffset();
  Value isTagged = builder.compare(Predicate::eq, builder.lshr(address, tagShift), tag);
  auto branch = scf::IfOp::create(builder, access->getResultTypes(), isTagged, true, true);
  access->replaceAllUsesWith(branch);

  builder.setInsertionPointToStart(branch.thenBlock());
  Value offset = builder.bitAnd(address, (int64_t(1) << tagShift) - 1);
  Operation *tagged = builder.clone(*access);
  tagged->setOperand(0, memory);
  tagged->setOperand(1, offset);
  scf::YieldOp::create(builder, tagged->getResults());

  builder.setInsertionPointToStart(branch.elseBlock());
  access->moveBefore(scf::YieldOp::create(builder, access->getResults()));
}

void tagPointers(Kernel kernel) {
  for (auto [space, tag] : {std::pair(Space::Shared, int64_t(1)), {Space::Local, int64_t(2)}}) {
    bool escapes = false;
    for (AddressOfOp address : collect<AddressOfOp>(kernel)) {
      if (!isIn(address.getRoot(), space))
        continue;
      escapes = true;
      auto start = static_cast<int64_t>(address.getRoot().getDefiningOp<BufferOp>().getStart());
      address.replaceAllUsesWith(ScalarBuilder(address).i64((tag << tagShift) + start));
      address.erase();
    }
    if (!escapes)
      continue;
    ScalarBuilder builder(&kernel.getBody().front());
    Value memory = BufferOp::create(builder, space, 0, IntegerAttr());
    for (Access access : collect<Access>(kernel))
      if (isIn(access.getRoot(), Space::Generic))
        dispatch(access, memory, tag);
  }
}

} // namespace weft::opencl
