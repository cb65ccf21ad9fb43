#pragma once
#include <ATen/core/Tensor.h>

#define CHECK_CUDA(x) TORCH_CHECK(x.device().is_cuda(), #x " must be a CUDA tensor")

at::Tensor rowSums(const at::Tensor &matrix);
at::Tensor reciprocal(const at::Tensor &x);
at::Tensor product(const at::Tensor &a, const at::Tensor &b);
