//===- NativeShared.cpp - The PTX for each native shared memory op --------===//

#include "weft/Dialect/Triton/NativeShared.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace weft {
namespace {

// Inline assembly can neither declare dynamic shared memory nor count on Triton's symbol for it,
// which exists only when Triton uses some. But it starts where the static variables end.
constexpr llvm::StringLiteral baseAssembly =
    "{ .shared .align 128 .b8 weft_anchor[128]; mov.u32 $0, weft_anchor; add.u32 $0, $0, 128; }";

// In the order of NativeSharedOp::Update.
constexpr std::array<llvm::StringLiteral, 9> updateNames = {
    "add.u", "add.f", "min.s", "max.s", "min.u", "max.u", "and.b", "or.b", "xor.b"};

/// `$first`, or `{$first, $first+1, ...}`.
std::string registerList(unsigned first, unsigned count) {
  llvm::SmallVector<std::string> names;
  for (unsigned i = 0; i < count; ++i)
    names.push_back("$" + std::to_string(first + i));
  return count == 1 ? names.front() : "{" + llvm::join(names, ", ") + "}";
}

llvm::StringMap<NativeSharedOp> listAll() {
  llvm::StringMap<NativeSharedOp> all;
  auto add = [&](NativeSharedOp op) { all[op.assembly()] = op; };
  add({});
  for (unsigned bits : {8, 16, 32, 64}) {
    for (unsigned count : {1, 2, 4})
      for (auto kind : {NativeSharedOp::Kind::Load, NativeSharedOp::Kind::Store})
        add({kind, bits, count});
    for (unsigned update = 0; update < updateNames.size(); ++update)
      add({NativeSharedOp::Kind::Update, bits, 1, static_cast<NativeSharedOp::Update>(update)});
  }
  return all;
}

} // namespace

std::string NativeSharedOp::assembly() const {
  std::string type = llvm::formatv("{0}.u{1}", count > 1 ? ".v" + std::to_string(count) : "", bits);
  switch (kind) {
  case Kind::Base:
    return baseAssembly.str();
  case Kind::Load: {
    // An output may share its register with the address, so the zeros come last.
    std::string text = llvm::formatv("@${0} ld.shared{1} {2}, [${3}];", count + 1, type,
                                     registerList(0, count), count);
    for (unsigned i = 0; i < count; ++i)
      text += llvm::formatv(" @!${0} mov.b{1} ${2}, 0;", count + 1, std::max(bits, 16U), i);
    return text;
  }
  case Kind::Store:
    return llvm::formatv("@$2 st.shared{0} [$1], {1};", type, registerList(3, count));
  case Kind::Update:
    return llvm::formatv("@$2 red.shared.{0}{1} [$1], $3;",
                         updateNames[llvm::to_underlying(update)], bits);
  }
  llvm_unreachable("unknown kind");
}

std::string NativeSharedOp::constraints() const {
  if (kind == Kind::Base)
    return "=r";
  std::string value = bits <= 16 ? "h" : (bits == 32 ? "r" : "l");
  std::string text = kind == Kind::Load ? "r,b" : "=r,r,b";
  for (unsigned i = 0; i < count; ++i)
    text = kind == Kind::Load ? llvm::formatv("={0},{1}", value, text).str()
                              : llvm::formatv("{0},{1}", text, value).str();
  return text;
}

std::optional<NativeSharedOp> NativeSharedOp::parse(std::string_view assembly) {
  static const llvm::StringMap<NativeSharedOp> all = listAll();
  auto found = all.find(assembly);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

} // namespace weft
