//===- Emit.h - From scheduled Triton IR to LLVM IR -----------------------===//
//
// Each function below `emitKernel` emits the current strip of one op and defines its results.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "CpuOps.h"
#include "Evaluator.h"
#include "StripWidth.h"

namespace weft::cpu {

/// Adds what Format/CpuKernel.h describes to `module`. Changes `function`, which is normalised.
mlir::LogicalResult emitKernel(tt::FuncOp function, llvm::Module &module,
                               const Processor &processor, const StripPlan &strips,
                               const llvm::TargetMachine &machine, llvm::StringRef sourceFolder);

llvm::Value *loadAt(Evaluator &evaluator, tt::LoadOp load, Place place);
void emitPrefetch(Evaluator &evaluator, PrefetchOp op);
void emitStore(Evaluator &evaluator, tt::StoreOp store);
void emitAtomic(Evaluator &evaluator, tt::AtomicRMWOp atomic);
void emitAtomic(Evaluator &evaluator, tt::AtomicCASOp atomic);
/// The mask of an access, which may be absent.
llvm::Value *evaluateMask(Evaluator &evaluator, mlir::Value mask, const Place &place);

/// These two fail if the region holds an op that cannot be compiled.
mlir::LogicalResult emitReduce(Evaluator &evaluator, tt::ReduceOp reduce);
mlir::LogicalResult emitScan(Evaluator &evaluator, tt::ScanOp scan);
void emitGather(Evaluator &evaluator, tt::GatherOp gather);
void emitDot(Evaluator &evaluator, tt::DotOp dot);
void emitTranspose(Evaluator &evaluator, TransposeOp op);

} // namespace weft::cpu
