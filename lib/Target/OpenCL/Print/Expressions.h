//===- Expressions.h - The OpenCL C for each op without regions -----------===//
#pragma once

#include "Interface.h"

namespace weft::opencl {

constexpr StringLiteral fullBarrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";

class Expressions {
public:
  Expressions(Kernel kernel, Interface &interface, Library &library);

  void define(Value value, Expression expression) { known[value] = std::move(expression); }
  /// With the sign that the value has anyway.
  Expression get(Value value);
  Expression get(Value value, Sign sign);
  /// For a variable of this sign, to which C converts by itself.
  Expression getForAssignment(Value value, Sign sign);

  /// The op's result, or its effect if it has none. Several results are one vector.
  Expression translate(Operation *op);
  /// Whether an op needed what the device lacks, which has been reported.
  bool hasFailed() const { return failed; }

private:
  // Expressions.cpp
  Expression translateArithmetic(Operation *op, StringRef symbol);
  Expression translateDivision(Operation *op, StringRef symbol, Sign sign);
  Expression translateLogic(Operation *op, StringRef symbol, StringRef onBooleans);
  Expression translateComparison(arith::CmpIOp op);
  Expression translateComparison(arith::CmpFOp op);
  Expression translateSelect(arith::SelectOp op);
  Expression translateExtension(Operation *op, Sign sign);
  Expression translateFloat(Operation *op, StringRef symbol);
  Expression translateMath(Operation *op, StringRef function);
  Expression translatePosition(Operation *op);
  Expression callOnIntegers(Operation *op, const Twine &function, Sign sign);
  Expression getExact(Value value, Sign sign);
  Sign getCommonSign(Value a, Value b);
  Expression getFloat(Value value);
  Expression fromFloat(const Expression &value, Type type);

  // Accesses.cpp
  Expression translateLoad(LoadOp load);
  Expression translateStore(StoreOp store);
  Expression translateAtomic(AtomicOp atomic);
  Expression translateSwap(CompareSwapOp swap);
  Expression translateFence(FenceOp fence);
  Expression translateReduction(ReduceOp reduce);
  Expression translateWarpProduct(WarpProductOp product);
  Expression callExchange(StringRef helper, SmallVector<Expression> arguments);
  Expression getIndex(Access access);
  Expression getAddress(Access access);
  std::string getPointerCast(Access access, Type element, Sign sign);
  Expression getPointer(Access access, Type element, Sign sign);
  std::pair<Expression, Type> getObject(Access access);

  Kernel kernel;
  OpenClTarget device;
  Interface &interface;
  Library &library;
  IndexAnalysis indices;
  DenseMap<Value, Expression> known;
  bool failed = false;
};

} // namespace weft::opencl
