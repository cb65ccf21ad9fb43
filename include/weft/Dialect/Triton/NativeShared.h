//===- NativeShared.h - NVIDIA's shared memory, reached from Triton IR ----===//
//
// Triton IR has no addressable on-chip memory, so on NVIDIA it is reached through
// `tt.elementwise_inline_asm`. This is the whole vocabulary: the lowering prints it, and the
// checking mode reads it back. Addresses are i32 byte addresses and masks are i1.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

struct NativeSharedOp {
  enum class Kind : uint8_t {
    /// () -> the scalar address of the launch's shared memory.
    Base,
    /// (address, mask) -> `count` consecutive values, which are zero where the mask is false.
    Load,
    /// (address, mask, `count` values) -> an unused i32.
    Store,
    /// (address, mask, value) -> an unused i32. An atomic update, made once for each copy of a
    /// lane, so its tensors must have an element for every hardware thread.
    Update,
  };
  enum class Update : uint8_t { Add, FloatAdd, Min, Max, UMin, UMax, And, Or, Xor };

  Kind kind = Kind::Base;
  /// 8, 16, 32 or 64. Values are integers of this width, except that bytes travel as i16.
  unsigned bits = 32;
  /// 1, 2 or 4.
  unsigned count = 1;
  Update update = Update::Add;

  std::string assembly() const;
  std::string constraints() const;
  static std::optional<NativeSharedOp> parse(std::string_view assembly);
};

} // namespace weft
