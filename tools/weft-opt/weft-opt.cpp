//===- weft-opt.cpp - Run single passes on `simt` and Triton IR -----------===//

#include "weft/Driver/Lowering.h"
#include "weft/Transforms/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  weft::registerDialects(registry);
  weft::simt::registerPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Weft's pass runner\n", registry));
}
