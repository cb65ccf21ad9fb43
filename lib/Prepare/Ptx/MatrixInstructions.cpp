//===- MatrixInstructions.cpp - PTX's warp-wide matrix instructions -------===//
//
// A matrix is spread over a warp in 8x8 tiles of 16-bit elements, or 8x4 of 32-bit ones, one
// register per tile and lane. Lane `4 * group + member` holds word `member` of row `group`.
// Moves become shuffles of addresses and ordinary accesses, and a product becomes `__weft_mma`.
//
//===----------------------------------------------------------------------===//

#include "../Builtins.h"
#include "../Passes.h"
#include "Emitter.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

struct LanePosition {
  explicit LanePosition(Emitter &e) {
    Value *lane = emitLaneId(e);
    group = e.CreateLShr(lane, 2);
    member = e.CreateAnd(lane, 3);
  }
  Value *group;
  Value *member;
};

/// Stores a lane's word of one tile or, if `stored` is null, loads it. Lane `8 * tile + row`
/// supplies the address of that row.
Value *moveWord(Emitter &e, Value *supplied, unsigned tile, bool transposes, Value *stored) {
  LanePosition lane(e);
  // The word is one piece of a row, or two halves from neighbouring rows.
  unsigned pieces = transposes ? 2 : 1;
  IntegerType *pieceType = e.getIntNTy(32 / pieces);
  auto *wordType = FixedVectorType::get(pieceType, pieces);
  Value *word = stored ? e.CreateBitCast(stored, wordType) : PoisonValue::get(wordType);
  for (unsigned piece = 0; piece < pieces; ++piece) {
    Value *row = transposes ? e.CreateOr(e.CreateShl(lane.member, 1), piece) : lane.group;
    Value *start = emitShuffle(e, supplied, e.CreateOr(row, 8 * tile));
    Value *address =
        e.CreateInBoundsGEP(pieceType, e.CreateIntToPtr(start, e.getPtrTy(sharedAddressSpace)),
                            transposes ? lane.group : lane.member);
    if (stored)
      e.CreateStore(e.CreateExtractElement(word, piece), address);
    else
      word = e.CreateInsertElement(word, e.CreateLoad(pieceType, address), piece);
  }
  return e.CreateBitCast(word, e.getInt32Ty());
}

/// `ldmatrix` and `stmatrix`.
void moveTiles(Emitter &e) {
  bool isStore = e.opcode == "stmatrix";
  e.ignore({"sync", "aligned", "m8n8"});
  StringRef tiles = e.takeOneOf({"x1", "x2", "x4"});
  if (tiles.empty() || e.types[0].bits() != 16)
    return e.fail("only 8x8 tiles of 16-bit elements are implemented");
  bool transposes = e.take("trans");
  Value *supplied = e.readAddress(isStore ? 0 : 1, !e.takeOneOf({"shared", "shared::cta"}).empty());
  supplied = e.CreateAddrSpaceCast(supplied, e.getPtrTy(sharedAddressSpace));
  const unsigned count = tiles.back() - '0';
  if (isStore) {
    supplied = e.CreatePtrToInt(supplied, e.getInt32Ty());
    for (auto [tile, operand] : enumerate(e.elements(1, count)))
      moveWord(e, supplied, tile, transposes, e.read(operand, e.getInt32Ty()));
    return;
  }
  Type *type = FixedVectorType::get(e.getInt32Ty(), count);
  Value *words = e.callReplaceable(
      "load_tiles_" + tiles + (transposes ? "_transposed" : ""), type, supplied,
      [&](Function &function) {
        Value *row = e.CreatePtrToInt(function.getArg(0), e.getInt32Ty());
        Value *loaded = PoisonValue::get(type);
        for (unsigned tile = 0; tile < count; ++tile)
          loaded = e.CreateInsertElement(loaded, moveWord(e, row, tile, transposes, nullptr), tile);
        return loaded;
      });
  for (auto [tile, operand] : enumerate(e.elements(0, count)))
    e.write(operand, e.CreateExtractElement(words, tile));
}

/// A lane's four sums: columns `2 * member` and the next, of rows `group` and `group + 8`.
SmallVector<Value *> readSums(Emitter &e, const PtxType &type) {
  bool isPacked = type.bits() == 16;
  SmallVector<Value *> sums;
  for (const Operand &operand : e.elements(3, isPacked ? 2 : 4)) {
    if (!isPacked) {
      sums.push_back(e.read(operand, type.type));
      continue;
    }
    Value *pair = e.read(operand, FixedVectorType::get(type.type, 2));
    for (uint64_t i = 0; i < 2; ++i)
      sums.push_back(e.CreateFPExt(e.CreateExtractElement(pair, i), e.getFloatTy()));
  }
  return sums;
}

void writeSums(Emitter &e, const PtxType &type, ArrayRef<Value *> sums) {
  bool isPacked = type.bits() == 16;
  for (auto [index, operand] : enumerate(e.elements(0, isPacked ? 2 : 4))) {
    if (!isPacked) {
      e.write(operand, sums[index]);
      continue;
    }
    Value *pair = e.CreateVectorSplat(2, e.CreateFPTrunc(sums[2 * index], type.type));
    e.write(operand,
            e.CreateInsertElement(pair, e.CreateFPTrunc(sums[2 * index + 1], type.type), 1));
  }
}

/// `mma.sync.m16n8kK`: D = A * B + C, with A by rows and B by columns.
void multiplyAccumulate(Emitter &e) {
  e.ignore({"sync", "aligned"});
  const PtxType &typeA = e.types[1];
  const PtxType &typeB = e.types[2];
  unsigned depth = 0;
  StringRef shape = e.takeOneOf({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"});
  bool isFloat = typeA.isFloat();
  auto isFactor = [&](const PtxType &type) {
    return isFloat ? type.name == typeA.name && (type.bits() == 16 || type.name == "tf32")
                   : type.name == "s8" || type.name == "u8";
  };
  auto isSum = [&](const PtxType &type) {
    return isFloat ? type.name == "f32" || type.name == "f16" : type.name == "s32";
  };
  if (shape.drop_front(shape.empty() ? 0 : 6).getAsInteger(10, depth) || !isFactor(typeA) ||
      !isFactor(typeB) || !isSum(e.types[0]) || !isSum(e.types[3]) || !e.take("row") ||
      !e.take("col") || !is_contained({128U, 256U}, depth * typeA.bits()))
    return e.fail(
        "only the shapes 'm16n8kK' of f16, bf16, tf32 and 8-bit integers are implemented");

  unsigned tiles = depth * typeA.bits() / 128;
  ArrayRef<Operand> a = e.elements(1, 2 * tiles);
  ArrayRef<Operand> b = e.elements(2, tiles);
  SmallVector<Value *> sums = readSums(e, e.types[3]);
  if (!e.problem.empty())
    return;
  // In the order in which docs/builtins.md numbers them.
  constexpr std::array<StringLiteral, 5> factors = {"f16", "bf16", "tf32", "s8", "u8"};
  auto number = [&](const PtxType &type) {
    return e.getInt32(find(factors, type.name) - factors.begin());
  };
  // The builtin is two tiles deep.
  auto word = [&](ArrayRef<Operand> words, unsigned index) -> Value * {
    return index < words.size() ? e.read(words[index], e.getInt32Ty()) : e.getInt32(0);
  };
  SmallVector<Value *> operands = {number(typeA), number(typeB), nullptr,    word(a, 0), word(a, 1),
                                   word(a, 2),    word(a, 3),    word(b, 0), word(b, 1)};
  for (Value *sum : sums)
    operands.push_back(e.CreateBitCast(sum, e.getInt32Ty()));
  for (auto [index, sum] : enumerate(sums)) {
    operands[2] = e.getInt32(index);
    sum = e.CreateBitCast(emitBuiltin(e, "mma", e.getInt32Ty(), operands), sum->getType());
  }
  writeSums(e, e.types[0], sums);
}

constexpr Row rows[] = {
    {"ldmatrix", Unsigned, 1, 2, 2, moveTiles},
    {"stmatrix", Unsigned, 1, 2, 2, moveTiles},
    {"mma", Integer | Float, 4, 4, 4, multiplyAccumulate},
};

} // namespace

ArrayRef<Row> matrixInstructions() { return rows; }

} // namespace weft::prepare::ptx
