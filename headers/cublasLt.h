/*===- cublasLt.h - Matrix products with epilogues ------------------------===*
 *
 * Matrices are column-major. Only the attributes that are implemented are named.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "cublas_api.h"

#include <stdint.h>

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t;

typedef struct {
  uint64_t data[8];
} cublasLtMatmulAlgo_t;

typedef struct {
  cublasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  cublasStatus_t state;
  float wavesCount;
  int reserved[4];
} cublasLtMatmulHeuristicResult_t;

typedef enum {
  CUBLASLT_EPILOGUE_DEFAULT = 1,
  CUBLASLT_EPILOGUE_RELU = 2,
  CUBLASLT_EPILOGUE_BIAS = 4,
  CUBLASLT_EPILOGUE_RELU_BIAS = 6,
  CUBLASLT_EPILOGUE_GELU = 32,
  CUBLASLT_EPILOGUE_GELU_BIAS = 36,
  CUBLASLT_EPILOGUE_GELU_AUX = 160,
  CUBLASLT_EPILOGUE_GELU_AUX_BIAS = 164,
  CUBLASLT_EPILOGUE_DGELU = 192,
  CUBLASLT_EPILOGUE_BGRADA = 256,
  CUBLASLT_EPILOGUE_BGRADB = 512
} cublasLtEpilogue_t;

typedef enum {
  CUBLASLT_MATMUL_DESC_COMPUTE_TYPE = 0,
  CUBLASLT_MATMUL_DESC_SCALE_TYPE = 1,
  CUBLASLT_MATMUL_DESC_POINTER_MODE = 2,
  CUBLASLT_MATMUL_DESC_TRANSA = 3,
  CUBLASLT_MATMUL_DESC_TRANSB = 4,
  CUBLASLT_MATMUL_DESC_EPILOGUE = 7,
  CUBLASLT_MATMUL_DESC_BIAS_POINTER = 8,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER = 11,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD = 12,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE = 13,
  CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26
} cublasLtMatmulDescAttributes_t;

typedef enum {
  CUBLASLT_POINTER_MODE_HOST = 0,
  CUBLASLT_POINTER_MODE_DEVICE = 1
} cublasLtPointerMode_t;

typedef enum {
  CUBLASLT_MATRIX_LAYOUT_TYPE = 0,
  CUBLASLT_MATRIX_LAYOUT_ROWS = 2,
  CUBLASLT_MATRIX_LAYOUT_COLS = 3,
  CUBLASLT_MATRIX_LAYOUT_LD = 4,
  CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5,
  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6
} cublasLtMatrixLayoutAttribute_t;

typedef enum { CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1 } cublasLtMatmulPreferenceAttributes_t;

__WEFT_BLAS(cublasLtCreate, cublasLtHandle_t *handle);
__WEFT_BLAS(cublasLtDestroy, cublasLtHandle_t handle);

__WEFT_BLAS(cublasLtMatmulDescCreate, cublasLtMatmulDesc_t *description,
            cublasComputeType_t computeType, cudaDataType_t scaleType);
__WEFT_BLAS(cublasLtMatmulDescSetAttribute, cublasLtMatmulDesc_t description,
            cublasLtMatmulDescAttributes_t attribute, const void *value, size_t bytes);
__WEFT_BLAS(cublasLtMatmulDescDestroy, cublasLtMatmulDesc_t description);

__WEFT_BLAS(cublasLtMatrixLayoutCreate, cublasLtMatrixLayout_t *layout, cudaDataType type,
            uint64_t rows, uint64_t columns, int64_t leading);
__WEFT_BLAS(cublasLtMatrixLayoutSetAttribute, cublasLtMatrixLayout_t layout,
            cublasLtMatrixLayoutAttribute_t attribute, const void *value, size_t bytes);
__WEFT_BLAS(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayout_t layout);

__WEFT_BLAS(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreference_t *preference);
__WEFT_BLAS(cublasLtMatmulPreferenceSetAttribute, cublasLtMatmulPreference_t preference,
            cublasLtMatmulPreferenceAttributes_t attribute, const void *value, size_t bytes);
__WEFT_BLAS(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreference_t preference);

__WEFT_BLAS(cublasLtMatmulAlgoGetHeuristic, cublasLtHandle_t handle,
            cublasLtMatmulDesc_t description, cublasLtMatrixLayout_t layoutA,
            cublasLtMatrixLayout_t layoutB, cublasLtMatrixLayout_t layoutC,
            cublasLtMatrixLayout_t layoutD, cublasLtMatmulPreference_t preference, int wanted,
            cublasLtMatmulHeuristicResult_t *results, int *found);
__WEFT_BLAS(cublasLtMatmul, cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
            const void *alpha, const void *a, cublasLtMatrixLayout_t layoutA, const void *b,
            cublasLtMatrixLayout_t layoutB, const void *beta, const void *c,
            cublasLtMatrixLayout_t layoutC, void *d, cublasLtMatrixLayout_t layoutD,
            const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspaceBytes,
            cudaStream_t stream);
