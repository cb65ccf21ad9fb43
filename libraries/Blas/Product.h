//===- Product.h - The matrix product behind every GEMM call --------------===//
#pragma once

#include "Handle.h"

namespace weft::blas {

/// A batch of column-major matrices. Distances count elements.
struct Matrices {
  const void *data = nullptr;
  cudaDataType type = CUDA_R_32F;
  int leading = 0;
  long long batchStride = 0;
};

enum class Activation : unsigned char { None, Relu, Gelu, GeluGradient };

/// D = activation(alpha op(A) op(B) + beta C + bias), where D is m by n.
struct Product {
  int m = 0, n = 0, k = 0, batchCount = 1;
  int opA = CUBLAS_OP_N, opB = CUBLAS_OP_N;
  Matrices a, b, c, d;
  const void *alpha = nullptr, *beta = nullptr;
  cudaDataType scaleType = CUDA_R_32F;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;

  // These all have D's type.
  /// One value for each row, or null.
  const void *bias = nullptr;
  Activation activation = Activation::None;
  /// GELU's input: written, if there is one, by `Gelu`, and read by `GeluGradient`.
  Matrices geluInput;
  /// If not null, these receive the sums of op(A)'s rows and of op(B)'s columns.
  void *rowSumsOfA = nullptr, *columnSumsOfB = nullptr;
};

/// Checks the shapes and the types. The operands' pointers need not be set.
cublasStatus_t validate(const Product &product);
cublasStatus_t multiply(const Product &product, cudaStream_t stream);

} // namespace weft::blas
