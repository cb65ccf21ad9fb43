//===- Strided.h - Integers that are a base plus a stride for each axis ---===//
#pragma once

#include "TileBuilder.h"

#include "weft/Analysis/AxisAnalysis.h"

namespace weft::simt {

/// `base + sum(strides[axis] * lane(axis))`, in scalars of 64 bits.
struct Strided {
  mlir::Value base;
  std::array<mlir::Value, axisCount> strides;
  /// A scalar: in this tile the form is right, because no narrower integer in it wraps.
  mlir::Value holds;

  AxisSet getAxes() const;
};

/// Builds the scalars of a strided form. Unlike a LinearForm's, its strides may be unknown until
/// the kernel runs. Like one, it is right in active lanes only.
class StridedBuilder {
public:
  /// `lookup` gives the Triton scalar of a uniform `simt` value.
  StridedBuilder(Kernel kernel, AxisAnalysis &axes, TileBuilder &builder,
                 llvm::function_ref<mlir::Value(mlir::Value)> lookup)
      : tile(kernel.getTile()), axes(axes), builder(builder), lookup(lookup) {}

  std::optional<Strided> build(const LinearForm &form);
  /// Of an integer read as signed, or as unsigned.
  std::optional<Strided> build(mlir::Value value, bool isUnsigned);

private:
  Strided buildUniform(mlir::Value base);
  std::optional<Strided> buildAtom(mlir::Value atom);
  std::optional<Strided> buildProduct(mlir::Value product, bool isExact);
  std::optional<Strided> buildWrapping(mlir::Value value, bool isUnsigned);
  std::optional<Strided> sum(const LinearForm &form, bool isExact);
  void scale(Strided &form, mlir::Value factor);
  bool neverCarries(mlir::Value value);

  TileShape tile;
  AxisAnalysis &axes;
  TileBuilder &builder;
  llvm::function_ref<mlir::Value(mlir::Value)> lookup;
};

} // namespace weft::simt
