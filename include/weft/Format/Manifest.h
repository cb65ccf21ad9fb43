//===- Manifest.h - How to launch one compiled kernel ---------------------===//
#pragma once

#include "weft/Format/Assumptions.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// One parameter of the compiled function, and where its value comes from.
struct Argument {
  enum class Kind : uint8_t {
    /// `sizeBytes` bytes at `offsetBytes` in CUDA parameter number `index`.
    Parameter,
    /// CUDA's `gridDim` or `blockDim` along axis `index`.
    GridDim,
    BlockDim,
    /// The address of the module's data segment.
    Globals,
    /// The launch's dynamic shared memory size.
    DynamicSharedBytes,
    /// On a GPU, the start of the scratch of all programs; on a CPU, the calling worker's scratch.
    /// It is aligned to 256 bytes and needs no initial value.
    Scratch,
    /// The bytes of scratch for one program: `Manifest::scratchBytes`, plus the dynamic shared
    /// memory if `Manifest::shared` is `Scratch`, rounded up to 256.
    ScratchStride,
    /// Where the kernel's native shared memory starts: Triton's own use, rounded up to 128.
    SharedOffset,
    /// `sinkBytes` of writable memory whose contents never matter; launches may share it.
    Sink,
    /// The address at which OpenCL's window number `index` starts. Windows cover all memory that a
    /// stored pointer may lead to, in ascending order; spare ones repeat the last.
    Window,
  };

  /// How an OpenCL kernel takes the value.
  enum class Form : uint8_t {
    /// As it is. A type that starts with `*` is a `__global` pointer.
    Value,
    /// The buffer that holds this address, or a null one; and the address's offset in it, a
    /// `ulong`.
    Buffer,
    BufferOffset,
    /// A read-only `image1d_buffer_t` from this address on, of `CL_UNSIGNED_INT32`: `CL_R` for the
    /// type `i32`, and `CL_RGBA` for `i32x4`.
    Image,
    /// A `__local` pointer to `staticSharedBytes` and this many bytes more, and at least 16.
    LocalMemory,
  };

  Kind kind = Kind::Parameter;
  /// The name in the source, where there is one.
  std::string name;
  /// In Triton's spelling: `*fp32`, `*i8`, `i32`, `fp64`. All kinds that are numbers but not
  /// `Parameter` are `i32`.
  std::string type;
  uint32_t index = 0;
  uint32_t offsetBytes = 0;
  uint32_t sizeBytes = 0;
  Form form = Form::Value;
};

constexpr uint32_t sinkBytes = 65536;

/// Along each axis there are `ceil(gridDim * multiply / divide)` programs.
struct GridMapping {
  std::array<uint32_t, 3> multiply = {1, 1, 1};
  std::array<uint32_t, 3> divide = {1, 1, 1};
  /// The axis of Triton's grid that carries each of CUDA's axes.
  std::array<uint32_t, 3> programAxis = {0, 1, 2};
  /// The code loops over those programs itself. Launch a one-dimensional grid, no larger than their
  /// number nor than can be resident at once, with scratch for each member.
  bool persistent = false;
};

/// What a launcher needs in order to time other ways of compiling the kernel.
struct Tuning {
  /// A pointer's place in the CUDA parameters.
  struct Pointer {
    uint32_t index = 0;
    uint32_t offsetBytes = 0;
  };

  /// `weft compile --candidate` takes the numbers below this one.
  uint32_t candidates = 1;
  /// The kernel writes nothing but its data segment and the memory that these point into.
  std::vector<Pointer> writtenPointers;
  /// Empty, or why a run on copies of that memory may not behave like the real one.
  std::string obstacle;
};

struct Manifest {
  static constexpr uint32_t formatVersion = 1;

  enum class SharedMemory : uint8_t {
    None,
    /// In scratch.
    Scratch,
    /// On chip: launch with `SharedOffset + staticSharedBytes +` the dynamic size.
    Native,
  };

  /// The kernel's mangled name, and the name of the compiled function.
  std::string kernel;
  std::string entry;
  std::string target;
  std::vector<Argument> arguments;
  GridMapping grid;
  SharedMemory shared = SharedMemory::None;
  uint32_t staticSharedBytes = 0;
  /// The fixed part of one program's scratch.
  uint64_t scratchBytes = 0;
  /// Triton's `num_warps` and `num_stages`. The JSON form lists them under `triton_options`, beside
  /// `enable_fp_fusion` and `enable_reflect_ftz`, which are always false.
  uint32_t warps = 4;
  uint32_t stages = 1;
  /// OpenCL's local size, where it is not the launch's block. A program is a work-group.
  std::optional<std::array<uint32_t, 3>> workGroup;
  /// An OpenCL kernel may reach memory that none of its arguments points into.
  bool followsPointers = false;
  /// Programs may wait for each other, so a launcher must not run them in turn if it has a choice.
  bool waitsForBlocks = false;
  /// The initial contents of the data segment, if an argument is `Globals`.
  std::vector<uint8_t> globals;
  /// Offsets of the 64-bit words in `globals` to which the launcher adds the segment's address.
  std::vector<uint64_t> globalsRelocations;
  Assumptions assumptions;
  Tuning tuning;
  /// What the compiler chose, in one line for `WEFT_LOG`.
  std::string summary;
};

std::string toJson(const Manifest &manifest);
/// On malformed text or a newer format, returns nothing and sets `error`.
std::optional<Manifest> parseManifest(std::string_view json, std::string &error);

} // namespace weft
