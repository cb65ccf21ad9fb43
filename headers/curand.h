/*===- curand.h - cuRAND's host API ---------------------------------------===*/
#ifndef CURAND_H_
#define CURAND_H_

#include "cuda_runtime.h"

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS = 0,
  CURAND_STATUS_VERSION_MISMATCH = 100,
  CURAND_STATUS_NOT_INITIALIZED = 101,
  CURAND_STATUS_ALLOCATION_FAILED = 102,
  CURAND_STATUS_TYPE_ERROR = 103,
  CURAND_STATUS_OUT_OF_RANGE = 104,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106,
  CURAND_STATUS_LAUNCH_FAILURE = 201,
  CURAND_STATUS_PREEXISTING_FAILURE = 202,
  CURAND_STATUS_INITIALIZATION_FAILED = 203,
  CURAND_STATUS_ARCH_MISMATCH = 204,
  CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;

typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100,
  CURAND_RNG_PSEUDO_XORWOW = 101,
  CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161
} curandRngType_t;

typedef struct curandGenerator_st *curandGenerator_t;

#define __WEFT_RAND(name, ...) __WEFT_FUNCTION(curandStatus_t, name, __VA_ARGS__)
__WEFT_RAND(curandCreateGenerator, curandGenerator_t *generator, curandRngType_t type);
__WEFT_RAND(curandCreateGeneratorHost, curandGenerator_t *generator, curandRngType_t type);
__WEFT_RAND(curandDestroyGenerator, curandGenerator_t generator);
__WEFT_RAND(curandSetStream, curandGenerator_t generator, cudaStream_t stream);
__WEFT_RAND(curandSetPseudoRandomGeneratorSeed, curandGenerator_t generator,
            unsigned long long seed);
__WEFT_RAND(curandSetGeneratorOffset, curandGenerator_t generator, unsigned long long offset);
__WEFT_RAND(curandGenerate, curandGenerator_t generator, unsigned *values, size_t count);
__WEFT_RAND(curandGenerateUniform, curandGenerator_t generator, float *values, size_t count);
__WEFT_RAND(curandGenerateUniformDouble, curandGenerator_t generator, double *values, size_t count);
__WEFT_RAND(curandGenerateNormal, curandGenerator_t generator, float *values, size_t count,
            float mean, float deviation);
__WEFT_RAND(curandGenerateNormalDouble, curandGenerator_t generator, double *values, size_t count,
            double mean, double deviation);
__WEFT_RAND(curandGenerateLogNormal, curandGenerator_t generator, float *values, size_t count,
            float mean, float deviation);
__WEFT_RAND(curandGenerateLogNormalDouble, curandGenerator_t generator, double *values,
            size_t count, double mean, double deviation);
#undef __WEFT_RAND

#endif
