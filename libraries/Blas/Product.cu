//===- Product.cu - The matrix product behind every GEMM call -------------===//
//
// The kernel is the textbook one, with a thread for each result. Weft's optimiser finds the product
// in it and tiles it for the device at hand, which code tiled here would only hinder.
//
//===----------------------------------------------------------------------===//
#include "Product.h"

#include "../Launch.h"

#include <algorithm>
#include <type_traits>

namespace weft::blas {
namespace {

template <typename T>
struct View {
  explicit View(const Matrices &matrices)
      : data(static_cast<T *>(const_cast<void *>(matrices.data))), leading(matrices.leading),
        batchStride(matrices.batchStride) {}

  __device__ T &at(int row, int column, bool transposed = false) const {
    long long major = transposed ? row : column;
    return data[blockIdx.z * batchStride + major * leading + (transposed ? column : row)];
  }

  View from(int batch, int column, bool transposed = false) const {
    View rest = *this;
    if (data)
      rest.data += batch * batchStride + column * (transposed ? 1LL : leading);
    return rest;
  }

  T *data;
  int leading;
  long long batchStride;
};

template <typename In>
using SumOf = std::conditional_t<std::is_same_v<In, double>, double, float>;

struct NoEpilogue {
  explicit NoEpilogue(const Product &) {}
  NoEpilogue from(int, int) const { return *this; }
  template <typename Sum>
  __device__ Sum operator()(Sum value, int, int) const {
    return value;
  }
};

template <typename Out>
struct Epilogue {
  explicit Epilogue(const Product &product)
      : bias(static_cast<const Out *>(product.bias)), activation(product.activation),
        geluInput(product.geluInput) {}

  Epilogue from(int batch, int column) const {
    Epilogue rest = *this;
    rest.geluInput = geluInput.from(batch, column);
    return rest;
  }

  // GELU is cuBLAS's approximation, x (1 + tanh(s (x + c x^3))) / 2.
  __device__ float operator()(float value, int row, int column) const {
    constexpr float scale = 0.7978845608f, cubic = 0.044715f;
    if (bias)
      value += float(bias[row]);
    if (activation == Activation::None)
      return value;
    if (activation == Activation::Relu)
      return value < 0 ? 0 : value;
    if (activation == Activation::Gelu && geluInput.data)
      geluInput.at(row, column) = Out(value);
    float x = activation == Activation::Gelu ? value : float(geluInput.at(row, column));
    float t = tanhf(scale * (x + cubic * x * x * x));
    float slope =
        activation == Activation::Gelu ? 0 : x * (1 - t * t) * scale * (1 + 3 * cubic * x * x);
    return value * 0.5f * (1 + t + slope);
  }

  const Out *bias;
  Activation activation;
  View<Out> geluInput;
};

template <typename In, typename Out, bool TransposeA, bool TransposeB, typename Finish>
__global__ void gemm(int m, int n, int k, Scalar<SumOf<In>> alpha, View<const In> a,
                     View<const In> b, Scalar<SumOf<In>> beta, View<const Out> c, View<Out> d,
                     Finish finish) {
  using Sum = SumOf<In>;
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || column >= n)
    return;
  Sum sum = 0;
  for (int i = 0; i < k; ++i)
    sum += Sum(a.at(row, i, TransposeA)) * Sum(b.at(i, column, TransposeB));
  // A zero factor means that its operands are not set, so their NaNs must not show.
  Sum value = alpha.get() == 0 ? 0 : alpha.get() * sum;
  if (beta.get() != 0)
    value += beta.get() * Sum(c.at(row, column));
  d.at(row, column) = Out(finish(value, row, column));
}

template <typename In, typename Out>
__global__ void sumRows(int rows, int columns, View<const In> matrix, bool transposed, Out *sums) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  SumOf<In> sum = 0;
  for (int column = 0; column < columns; ++column)
    sum += SumOf<In>(matrix.at(row, column, transposed));
  sums[row] = Out(sum);
}

template <typename Sum>
Scalar<Sum> scalarAt(const void *source, const Product &product) {
  if (product.scaleType == CUDA_R_16F)
    return Scalar<Sum>(float(*static_cast<const __half *>(source)));
  return {static_cast<const Sum *>(source), product.pointerMode};
}

template <typename In, typename Out, typename Finish>
cudaError_t launchGemm(const Product &product, cudaStream_t stream) {
  bool transposeA = product.opA != CUBLAS_OP_N, transposeB = product.opB != CUBLAS_OP_N;
  auto kernel =
      transposeA
          ? (transposeB ? gemm<In, Out, true, true, Finish> : gemm<In, Out, true, false, Finish>)
          : (transposeB ? gemm<In, Out, false, true, Finish> : gemm<In, Out, false, false, Finish>);
  auto alpha = scalarAt<SumOf<In>>(product.alpha, product),
       beta = scalarAt<SumOf<In>>(product.beta, product);
  int k = !alpha.onDevice && alpha.value == 0 ? 0 : product.k;

  cudaError_t error = cudaSuccess;
  for (long long batch = 0; batch < product.batchCount; batch += maxBatches)
    for (long long column = 0; column < product.n && error == cudaSuccess; column += maxColumns) {
      int n = std::min(maxColumns, product.n - column);
      error = launchOver(
          dim3(product.m, n, std::min(maxBatches, product.batchCount - batch)), dim3(16, 16),
          stream, kernel, product.m, n, k, alpha, View<const In>(product.a).from(batch, 0),
          View<const In>(product.b).from(batch, column, transposeB), beta,
          View<const Out>(product.c).from(batch, column), View<Out>(product.d).from(batch, column),
          Finish(product).from(batch, column));
    }
  return error;
}

template <typename In, typename Out>
cudaError_t launchProduct(const Product &product, cudaStream_t stream) {
  auto sumRowsOf = [&](int rows, const Matrices &matrix, bool transposed, void *sums) {
    return sums ? launchOver(rows, 128, stream, sumRows<In, Out>, rows, product.k,
                             View<const In>(matrix), transposed, static_cast<Out *>(sums))
                : cudaSuccess;
  };
  if (cudaError_t error =
          sumRowsOf(product.m, product.a, product.opA != CUBLAS_OP_N, product.rowSumsOfA))
    return error;
  if (cudaError_t error =
          sumRowsOf(product.n, product.b, product.opB == CUBLAS_OP_N, product.columnSumsOfB))
    return error;
  if constexpr (!std::is_same_v<In, double>)
    if (product.bias || product.activation != Activation::None)
      return launchGemm<In, Out, Epilogue<Out>>(product, stream);
  return launchGemm<In, Out, NoEpilogue>(product, stream);
}

struct Types {
  cudaDataType in, out, scale;
  cudaError_t (*launch)(const Product &, cudaStream_t);
};

/// Sums of 16-bit floats are always made in `float`.
const Types supportedTypes[] = {
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, launchProduct<float, float>},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, launchProduct<double, double>},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, launchProduct<__half, __half>},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, launchProduct<__half, __half>},
    {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, launchProduct<__half, float>},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, launchProduct<__nv_bfloat16, __nv_bfloat16>},
    {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, launchProduct<__nv_bfloat16, float>},
};

const Types *findTypes(const Product &product) {
  for (const Types &types : supportedTypes)
    if (types.in == product.a.type && types.in == product.b.type && types.out == product.c.type &&
        types.out == product.d.type && types.scale == product.scaleType)
      return &types;
  return nullptr;
}

} // namespace

cublasStatus_t validate(const Product &product) {
  auto holds = [](const Matrices &matrices, int rows) {
    return matrices.leading >= std::max(rows, 1);
  };
  bool valid = isOperation(product.opA) && isOperation(product.opB) &&
               std::min({product.m, product.n, product.k, product.batchCount}) >= 0 &&
               holds(product.a, product.opA == CUBLAS_OP_N ? product.m : product.k) &&
               holds(product.b, product.opB == CUBLAS_OP_N ? product.k : product.n) &&
               holds(product.c, product.m) && holds(product.d, product.m) &&
               (!product.geluInput.data || holds(product.geluInput, product.m));
  if (!valid)
    return CUBLAS_STATUS_INVALID_VALUE;
  bool finishes = product.bias || product.activation != Activation::None;
  bool supported =
      findTypes(product) && !(finishes && product.a.type == CUDA_R_64F) &&
      !(product.scaleType == CUDA_R_16F && product.pointerMode == CUBLAS_POINTER_MODE_DEVICE) &&
      !((product.rowSumsOfA || product.columnSumsOfB) && product.batchCount > 1);
  return supported ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t multiply(const Product &product, cudaStream_t stream) {
  if (cublasStatus_t status = validate(product))
    return status;
  if (product.m == 0 || product.n == 0 || product.batchCount == 0)
    return CUBLAS_STATUS_SUCCESS;
  if (!product.alpha || !product.beta || !product.d.data)
    return CUBLAS_STATUS_INVALID_VALUE;
  return statusOf(findTypes(product)->launch(product, stream));
}

} // namespace weft::blas
