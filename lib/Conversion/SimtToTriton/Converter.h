//===- Converter.h - Give each `simt` value its tensor --------------------===//
#pragma once

#include "Program.h"

#include "weft/Analysis/AxisAnalysis.h"

namespace weft::simt {

class Converter {
public:
  Converter(Kernel kernel, Program &program);
  mlir::LogicalResult run();

private:
  using Value = mlir::Value;

  TileValue lookup(Value source) const { return values.at(source); }
  /// The source's tensor, repeated to cover `shape`.
  Value lookup(Value source, AxisSet shape) { return builder.broadcast(lookup(source), shape); }
  /// The same for each source, in the shape of the matching value of `like`.
  llvm::SmallVector<Value> lookupLike(mlir::ValueRange sources, mlir::ValueRange like);
  llvm::SmallVector<mlir::Type> getTypes(mlir::ValueRange sources);
  void define(Value source, TileValue value);
  void define(mlir::ValueRange sources, mlir::ValueRange results);

  void convertBody(mlir::Block &source);
  void convert(mlir::Operation *op);
  void convertIf(mlir::scf::IfOp op);
  void convertFor(mlir::scf::ForOp op);
  void convertWhile(mlir::scf::WhileOp op);
  void convertElementwise(mlir::Operation *op);
  void convertMath(MathOp op);
  void convertClock(ClockOp op);
  void convertShuffle(ShuffleOp op);
  void convertReduce(ReduceOp op);

  // ConvertWarpProducts.cpp
  void convertWarpProduct(WarpProductOp op);

  // ConvertReductions.cpp
  void convertRankReduction(ReduceOp op);

  // ConvertDepth.cpp
  void convertFold(FoldOp op);
  void convertDot(DotOp op);

  // ConvertNativeShared.cpp
  void convertNativeAccess(Access access, AxisSet shape);

  // ConvertMemory.cpp
  /// The form, in units of `unit`, which divides each of its terms.
  TileValue buildSum(const LinearForm &form, mlir::Type type, int64_t unit = 1);
  TileValue buildPointers(Access access);
  bool isFlattened(Access access, AxisSet shape);
  /// Gives a tensor over `shape` the dimensions in which the access is made, and the inverse.
  Value layOut(Access access, AxisSet shape, Value tensor);
  void defineElements(Access access, AxisSet shape, mlir::ValueRange tensors);
  /// With a last dimension for the elements of a wide access.
  Value buildElementPointers(Access access, AxisSet shape);
  Value buildElementMask(Access access, AxisSet shape);
  void convertAddressOf(AddressOfOp op);
  void convertAccess(Access access);
  bool convertForPortable(Access access);
  void convertCompareSwap(CompareSwapOp op, AxisSet shape);
  void convertFence(FenceOp op);
  Value getRootPointer(Value root);
  TileValue getSinkWords(TileValue slots, mlir::Type type);

  Kernel kernel;
  Program &program;
  AxisAnalysis axes;
  TileBuilder builder;
  llvm::DenseMap<Value, TileValue> values;
  /// A CPU may put off the updates through these roots.
  llvm::DenseSet<Value> unobservedRoots;
  bool hasFailed = false;
};

} // namespace weft::simt
