//===- Lt.cpp - cuBLASLt's descriptors, turned into a product -------------===//
//
// There is one algorithm, and it needs no workspace.
//
//===----------------------------------------------------------------------===//
#include "Product.h"
#include "cublasLt.h"

#include <algorithm>
#include <cstring>
#include <iterator>

using namespace weft::blas;

// NOLINTBEGIN(readability-identifier-naming): cuBLASLt names these types.
struct cublasLtContext {};

struct cublasLtMatmulPreferenceOpaque_t {
  uint64_t maxWorkspaceBytes = 0;
};

struct cublasLtMatrixLayoutOpaque_t {
  cudaDataType type;
  uint64_t rows, columns;
  int64_t leading;
  int32_t batchCount = 1;
  int64_t batchStride = 0;
};

struct cublasLtMatmulDescOpaque_t {
  cublasComputeType_t computeType;
  cudaDataType scaleType;
  int32_t pointerMode = CUBLASLT_POINTER_MODE_HOST;
  int32_t opA = CUBLAS_OP_N, opB = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void *bias = nullptr, *auxiliary = nullptr;
  int64_t auxiliaryLeading = 0, auxiliaryBatchStride = 0;
  /// Negative for the type of D.
  int32_t biasType = -1;
};
// NOLINTEND(readability-identifier-naming)

namespace {

/// What an epilogue does with the bias pointer.
enum class BiasUse : uint8_t { None, Add, RowSumsOfA, ColumnSumsOfB };

struct EpilogueParts {
  uint32_t epilogue;
  BiasUse bias;
  Activation activation;
  bool usesAuxiliary = false;
};

constexpr EpilogueParts epilogues[] = {
    {CUBLASLT_EPILOGUE_DEFAULT, BiasUse::None, Activation::None},
    {CUBLASLT_EPILOGUE_BIAS, BiasUse::Add, Activation::None},
    {CUBLASLT_EPILOGUE_RELU, BiasUse::None, Activation::Relu},
    {CUBLASLT_EPILOGUE_RELU_BIAS, BiasUse::Add, Activation::Relu},
    {CUBLASLT_EPILOGUE_GELU, BiasUse::None, Activation::Gelu},
    {CUBLASLT_EPILOGUE_GELU_BIAS, BiasUse::Add, Activation::Gelu},
    {CUBLASLT_EPILOGUE_GELU_AUX, BiasUse::None, Activation::Gelu, true},
    {CUBLASLT_EPILOGUE_GELU_AUX_BIAS, BiasUse::Add, Activation::Gelu, true},
    {CUBLASLT_EPILOGUE_DGELU, BiasUse::None, Activation::GeluGradient, true},
    {CUBLASLT_EPILOGUE_BGRADA, BiasUse::RowSumsOfA, Activation::None},
    {CUBLASLT_EPILOGUE_BGRADB, BiasUse::ColumnSumsOfB, Activation::None},
};

template <typename T>
cublasStatus_t create(T **handle, T value = {}) {
  if (!handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  *handle = new T(value);
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
cublasStatus_t destroy(T *handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

/// An attribute's new value.
struct Setting {
  const void *value;
  size_t bytes;

  template <typename Owner, typename T>
  cublasStatus_t into(Owner *owner, T Owner::*field) const {
    if (!owner || !value || bytes != sizeof(T))
      return CUBLAS_STATUS_INVALID_VALUE;
    std::memcpy(&(owner->*field), value, bytes);
    return CUBLAS_STATUS_SUCCESS;
  }
};

using Layout = cublasLtMatrixLayoutOpaque_t;
using Description = cublasLtMatmulDescOpaque_t;

std::pair<uint64_t, uint64_t> shapeOf(const Layout &layout, int operation = CUBLAS_OP_N) {
  return operation == CUBLAS_OP_N ? std::pair(layout.rows, layout.columns)
                                  : std::pair(layout.columns, layout.rows);
}

Matrices matricesOf(const Layout &layout) {
  return {nullptr, layout.type, static_cast<int>(layout.leading),
          layout.batchCount > 1 ? layout.batchStride : 0};
}

/// Returns whether the description has the pointers that its epilogue needs.
bool addEpilogue(Product &product, const Description &description, const EpilogueParts &parts) {
  product.activation = parts.activation;
  product.bias = parts.bias == BiasUse::Add ? description.bias : nullptr;
  product.rowSumsOfA = parts.bias == BiasUse::RowSumsOfA ? description.bias : nullptr;
  product.columnSumsOfB = parts.bias == BiasUse::ColumnSumsOfB ? description.bias : nullptr;
  if (parts.usesAuxiliary)
    product.geluInput = {description.auxiliary, product.d.type,
                         static_cast<int>(description.auxiliaryLeading),
                         description.auxiliaryBatchStride};
  return (parts.bias == BiasUse::None || description.bias) &&
         (!parts.usesAuxiliary || description.auxiliary);
}

struct Plan {
  cublasStatus_t status;
  Product product = {};
  bool hasEpiloguePointers = false;
};

Plan plan(const Description *description, const Layout *a, const Layout *b, const Layout *c,
          const Layout *d) {
  if (!description || !a || !b || !c || !d)
    return {CUBLAS_STATUS_INVALID_VALUE};
  auto [m, k] = shapeOf(*a, description->opA);
  uint64_t n = d->columns;
  if (shapeOf(*b, description->opB) != std::pair(k, n) || shapeOf(*c) != std::pair(m, n) ||
      d->rows != m)
    return {CUBLAS_STATUS_INVALID_VALUE};
  for (const Layout *layout : {a, b, c, d}) {
    if (layout->batchCount != d->batchCount && layout->batchCount != 1)
      return {CUBLAS_STATUS_INVALID_VALUE};
    if (std::max<uint64_t>(
            {layout->rows, layout->columns, static_cast<uint64_t>(layout->leading)}) > INT_MAX)
      return {CUBLAS_STATUS_NOT_SUPPORTED};
  }
  const auto *parts = std::ranges::find(epilogues, description->epilogue, &EpilogueParts::epilogue);
  if (parts == std::end(epilogues) || description->pointerMode > CUBLASLT_POINTER_MODE_DEVICE ||
      (description->biasType >= 0 && description->biasType != d->type))
    return {CUBLAS_STATUS_NOT_SUPPORTED};

  Product product = {.m = static_cast<int>(m),
                     .n = static_cast<int>(n),
                     .k = static_cast<int>(k),
                     .batchCount = d->batchCount,
                     .opA = description->opA,
                     .opB = description->opB,
                     .a = matricesOf(*a),
                     .b = matricesOf(*b),
                     .c = matricesOf(*c),
                     .d = matricesOf(*d),
                     .scaleType = description->scaleType,
                     .pointerMode = static_cast<cublasPointerMode_t>(description->pointerMode),
                     .geluInput = {}};
  bool complete = addEpilogue(product, *description, *parts);
  return {validate(product), product, complete};
}

} // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return create(handle); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(handle); }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *description,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType) {
  return create(description, {computeType, scaleType});
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t description,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void *value, size_t bytes) {
  auto set = [&](auto field) { return Setting{value, bytes}.into(description, field); };
  switch (attribute) {
  case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
    return set(&Description::computeType);
  case CUBLASLT_MATMUL_DESC_SCALE_TYPE:
    return set(&Description::scaleType);
  case CUBLASLT_MATMUL_DESC_POINTER_MODE:
    return set(&Description::pointerMode);
  case CUBLASLT_MATMUL_DESC_TRANSA:
    return set(&Description::opA);
  case CUBLASLT_MATMUL_DESC_TRANSB:
    return set(&Description::opB);
  case CUBLASLT_MATMUL_DESC_EPILOGUE:
    return set(&Description::epilogue);
  case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
    return set(&Description::bias);
  case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
    return set(&Description::auxiliary);
  case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
    return set(&Description::auxiliaryLeading);
  case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
    return set(&Description::auxiliaryBatchStride);
  case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
    return set(&Description::biasType);
  }
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t description) {
  return destroy(description);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return create(layout, {type, rows, columns, leading});
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void *value, size_t bytes) {
  auto set = [&](auto field) { return Setting{value, bytes}.into(layout, field); };
  switch (attribute) {
  case CUBLASLT_MATRIX_LAYOUT_TYPE:
    return set(&Layout::type);
  case CUBLASLT_MATRIX_LAYOUT_ROWS:
    return set(&Layout::rows);
  case CUBLASLT_MATRIX_LAYOUT_COLS:
    return set(&Layout::columns);
  case CUBLASLT_MATRIX_LAYOUT_LD:
    return set(&Layout::leading);
  case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
    return set(&Layout::batchCount);
  case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
    return set(&Layout::batchStride);
  }
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy(layout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference) {
  return create(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void *value, size_t bytes) {
  if (attribute != CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  return Setting{value, bytes}.into(preference,
                                    &cublasLtMatmulPreferenceOpaque_t::maxWorkspaceBytes);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy(preference);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t, cublasLtMatmulDesc_t description, cublasLtMatrixLayout_t layoutA,
    cublasLtMatrixLayout_t layoutB, cublasLtMatrixLayout_t layoutC, cublasLtMatrixLayout_t layoutD,
    cublasLtMatmulPreference_t, int wanted, cublasLtMatmulHeuristicResult_t *results, int *found) {
  if (wanted < 1 || !results || !found)
    return CUBLAS_STATUS_INVALID_VALUE;
  *results = {};
  results->state = plan(description, layoutA, layoutB, layoutC, layoutD).status;
  *found = results->state == CUBLAS_STATUS_SUCCESS;
  return results->state;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t layoutA,
                              const void *b, cublasLtMatrixLayout_t layoutB, const void *beta,
                              const void *c, cublasLtMatrixLayout_t layoutC, void *d,
                              cublasLtMatrixLayout_t layoutD, const cublasLtMatmulAlgo_t *, void *,
                              size_t, cudaStream_t stream) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  auto [status, product, hasEpiloguePointers] =
      plan(description, layoutA, layoutB, layoutC, layoutD);
  if (status != CUBLAS_STATUS_SUCCESS)
    return status;
  if (!hasEpiloguePointers)
    return CUBLAS_STATUS_INVALID_VALUE;
  product.alpha = alpha;
  product.beta = beta;
  product.a.data = a;
  product.b.data = b;
  product.c.data = c;
  product.d.data = d;
  return multiply(product, stream);
}
