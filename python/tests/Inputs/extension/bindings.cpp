#include "checks.h"

#include <torch/csrc/utils/pybind.h>
#include <torch/library.h>

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("row_sums", [](const at::Tensor &matrix) {
    CHECK_CUDA(matrix);
    return rowSums(matrix);
  });
  m.def("product", product);
}

TORCH_LIBRARY(sample, m) { m.def("reciprocal(Tensor x) -> Tensor"); }
TORCH_LIBRARY_IMPL(sample, CUDA, m) { m.impl("reciprocal", reciprocal); }
