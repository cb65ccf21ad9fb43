/*===- cublas_v2.h - The name by which programs include cuBLAS ------------===*/
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cublas_api.h"

#endif
