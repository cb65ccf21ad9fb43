// The gravitational acceleration of each body, with one thread reading every other from global
// memory.
#include "../bench.h"

struct Body {
  float x, y, z, mass;
};

__global__ void accelerate(const Body *bodies, float *acceleration, int n, float softening) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i >= n)
    return;
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int j = 0; j < n; j++) {
    float dx = bodies[j].x - bodies[i].x;
    float dy = bodies[j].y - bodies[i].y;
    float dz = bodies[j].z - bodies[i].z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
    float pull = bodies[j].mass * inverse * inverse * inverse;
    ax += dx * pull;
    ay += dy * pull;
    az += dz * pull;
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/nbody_naive", argc, argv);
  const int n = bench.pick(141, 6000, 65536);
  const float softening = 0.25f;
  Input<float> bodies(4 * n, 1);
  Buffer<float> acceleration(3 * n);

  auto launch = [&] {
    accelerate<<<blocksFor(n, 256), 256>>>(reinterpret_cast<Body *>(bodies.get()),
                                           acceleration.get(), n, softening);
  };
  auto expected = [&](size_t index) {
    size_t i = index / 3, axis = index % 3;
    double sum = 0;
    for (int j = 0; j < n; ++j) {
      double d[3], squared = softening;
      for (int c = 0; c < 3; ++c) {
        d[c] = bodies[4 * j + c] - bodies[4 * i + c];
        squared += d[c] * d[c];
      }
      sum += d[axis] * bodies[4 * j + 3] / (squared * std::sqrt(squared));
    }
    return sum;
  };

  launch();
  bench.check("acceleration", acceleration, expected, 1e-5, sumTolerance(n));
  return bench.reportFlops(20.0 * n * n, launch);
}
