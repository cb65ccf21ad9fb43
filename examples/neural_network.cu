// Trains a network with two hidden layers to tell three spirals apart, by gradient descent with
// momentum. Every sum has a fixed order, so each back end prints the same losses.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int classes = 3, samples = 384, hidden = 48, epochs = 200, tile = 16;
constexpr float rate = 0.1f, momentum = 0.9f;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::printf("%s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

// A view of device memory. Swapping its steps transposes it.
struct Matrix {
  float *values;
  int rows, columns, rowStep, columnStep;

  __device__ float &operator()(int row, int column) const {
    return values[row * rowStep + column * columnStep];
  }
  __device__ float orZero(int row, int column) const {
    return row < rows && column < columns ? (*this)(row, column) : 0;
  }
  Matrix transposed() const { return {values, columns, rows, columnStep, rowStep}; }
};

// Calls finish(row, column, value) for each element of the product of a and b.
template <typename Finish>
__global__ void multiply(Matrix a, Matrix b, Finish finish) {
  __shared__ float tileOfA[tile][tile], tileOfB[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < a.columns; start += tile) {
    tileOfA[y][x] = a.orZero(row, start + x);
    tileOfB[y][x] = b.orZero(start + y, column);
    __syncthreads();
    for (int k = 0; k < tile; ++k)
      sum += tileOfA[y][k] * tileOfB[k][x];
    __syncthreads();
  }
  if (row < a.rows && column < b.columns)
    finish(row, column, sum);
}

template <typename Finish>
void launchMultiply(Matrix a, Matrix b, Finish finish) {
  dim3 grid((b.columns + tile - 1) / tile, (a.rows + tile - 1) / tile);
  multiply<<<grid, dim3(tile, tile)>>>(a, b, finish);
}

struct Score {
  float loss, correct;
};

__device__ float sumOverWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

// One block finds the mean cross-entropy, and its gradient with respect to the logits.
__global__ void crossEntropy(Matrix logits, Matrix gradient, Score *score) {
  __shared__ Score ofWarp[samples / 32];
  int sample = threadIdx.x, label = sample % classes;
  float largest = -INFINITY, total = 0;
  for (int c = 0; c < classes; ++c)
    largest = fmaxf(largest, logits(sample, c));
  for (int c = 0; c < classes; ++c)
    total += expf(logits(sample, c) - largest);
  for (int c = 0; c < classes; ++c)
    gradient(sample, c) = (expf(logits(sample, c) - largest) / total - (c == label)) / samples;

  float loss = sumOverWarp(logf(total) + largest - logits(sample, label));
  float correct = sumOverWarp(logits(sample, label) == largest);
  if (sample % 32 == 0)
    ofWarp[sample / 32] = {loss, correct};
  __syncthreads();
  if (sample == 0) {
    Score sum = {0, 0};
    for (const Score &part : ofWarp)
      sum = {sum.loss + part.loss, sum.correct + part.correct};
    *score = {sum.loss / samples, sum.correct / samples};
  }
}

template <typename Value>
Matrix upload(int rows, int columns, Value value) {
  std::vector<float> host(rows * columns);
  for (int index = 0; index < rows * columns; ++index)
    host[index] = value(index / columns, index % columns);
  Matrix matrix = {nullptr, rows, columns, columns, 1};
  check(cudaMalloc(&matrix.values, host.size() * sizeof(float)));
  check(
      cudaMemcpy(matrix.values, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
  return matrix;
}

Matrix filled(int rows, int columns, float value) {
  return upload(rows, columns, [=](int, int) { return value; });
}

// From -1 to 1, and the same on every platform.
float nextRandom() {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return (state >> 8) / float(1 << 23) - 1;
}

// Its input and output have a last column of ones, so the last row of weights is the bias.
struct Layer {
  Layer(Matrix input, int width)
      : input(input),
        weights(
            upload(input.columns, width,
                   [&](int, int) { return 2 * nextRandom() / std::sqrt(float(input.columns)); })),
        velocity(filled(input.columns, width, 0)), output(filled(samples, width + 1, 1)),
        gradient(filled(samples, width, 0)) {}

  void forward(bool isLast) const {
    Matrix to = output;
    launchMultiply(input, weights, [=] __device__(int row, int column, float sum) {
      to(row, column) = isLast ? sum : tanhf(sum);
    });
  }

  void passGradientTo(const Layer &previous) const {
    Matrix activation = previous.output, to = previous.gradient, withoutBias = weights;
    --withoutBias.rows;
    launchMultiply(
        gradient, withoutBias.transposed(), [=] __device__(int row, int column, float sum) {
          to(row, column) = sum * (1 - activation(row, column) * activation(row, column));
        });
  }

  void descend() const {
    Matrix w = weights, v = velocity;
    launchMultiply(input.transposed(), gradient, [=] __device__(int row, int column, float slope) {
      v(row, column) = momentum * v(row, column) - rate * slope;
      w(row, column) += v(row, column);
    });
  }

  Matrix input, weights, velocity, output, gradient;
};

int main() {
  Matrix points = upload(samples, 3, [](int sample, int axis) {
    double radius = (sample + 8.0) / samples, angle = 4 * radius + 2 * M_PI * sample / classes;
    double coordinate = 2 * radius * (axis == 0 ? std::cos(angle) : std::sin(angle));
    return axis == 2 ? 1 : float(coordinate) + 0.1f * nextRandom();
  });
  const Layer first(points, hidden), second(first.output, hidden), last(second.output, classes);
  Score score = {}, *scoreOnDevice;
  check(cudaMalloc(&scoreOnDevice, sizeof(Score)));

  for (int epoch = 0; epoch <= epochs; ++epoch) {
    for (const Layer *layer : {&first, &second, &last})
      layer->forward(layer == &last);
    crossEntropy<<<1, samples>>>(last.output, last.gradient, scoreOnDevice);
    last.passGradientTo(second);
    second.passGradientTo(first);
    for (const Layer *layer : {&first, &second, &last})
      layer->descend();
    check(cudaGetLastError());
    if (epoch % 50 == 0) {
      check(cudaMemcpy(&score, scoreOnDevice, sizeof score, cudaMemcpyDeviceToHost));
      std::printf("epoch %3d: loss %.4f, accuracy %.1f%%\n", epoch, score.loss,
                  100 * score.correct);
    }
  }
  return score.correct > 0.95f ? 0 : 1;
}
