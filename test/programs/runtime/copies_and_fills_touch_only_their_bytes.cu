// Copies and fills of every shape, at odd addresses and pitches, do what a loop on the host does.
#include "../../../conformance/check.h"

#include <cstring>

constexpr size_t bytes = 1 << 16;

int main() {
  Random random;
  std::vector<char> model(bytes), host(bytes), hostModel;
  for (char &value : host)
    value = char(random.next());
  hostModel = host;
  DeviceArray<char> device(bytes);

  for (int trial = 0; trial < 300; ++trial) {
    cudaExtent extent = {size_t(1 + random.below(70)), size_t(1 + random.below(9)),
                         size_t(1 + random.below(3))};
    // The two sides are in different halves, and are sometimes dense.
    struct Side {
      size_t start, pitch, rows;
      size_t at(size_t y, size_t z) const { return start + (z * rows + y) * pitch; }
    };
    auto pick = [&](size_t half) {
      return Side{half + random.below(20000), extent.width + random.below(2) * random.below(90),
                  extent.height + random.below(2)};
    };
    const size_t half = random.below(2) * bytes / 2;
    const Side to = pick(half), from = pick(bytes / 2 - half);
    auto pointer = [&](char *memory, const Side &side) {
      return make_cudaPitchedPtr(memory + side.start, side.pitch, extent.width, side.rows);
    };

    const int kind = trial % 4;
    const bool toHost = kind == 1, fromHost = kind == 2, isFill = kind == 3;
    if (isFill) {
      CUDA(cudaMemset3D(pointer(device.get(), to), trial, extent));
    } else {
      cudaMemcpy3DParms copy = {};
      copy.dstPtr = pointer(toHost ? host.data() : device.get(), to);
      copy.srcPtr = pointer(fromHost ? host.data() : device.get(), from);
      copy.extent = extent;
      copy.kind = cudaMemcpyDefault;
      CUDA(cudaMemcpy3D(&copy));
    }
    for (size_t z = 0; z < extent.depth; ++z)
      for (size_t y = 0; y < extent.height; ++y) {
        char *row = &(toHost ? hostModel : model)[to.at(y, z)];
        if (isFill)
          std::memset(row, trial, extent.width);
        else
          std::memcpy(row, &(fromHost ? hostModel : model)[from.at(y, z)], extent.width);
      }
  }
  expectEqual("device", device.read(), model);
  expectEqual("host", host, hostModel);
  return pass();
}
