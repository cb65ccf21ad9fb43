//===- Identifiers.cpp - Names that are legal and distinct in OpenCL C ----===//
//
// A name that the language or an implementation may have taken gains a final underscore. Built-in
// functions count, since a kernel cannot share a name with one and some compilers make them macros.
//
//===----------------------------------------------------------------------===//

#include "Identifiers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using llvm::StringRef;

namespace weft::opencl {
namespace {

constexpr StringRef keywords =
    "asm auto break case complex const constant continue default do else enum extern false for "
    "generic global goto if imaginary inline kernel linux local main pipe private read_only "
    "read_write register restrict return signed sizeof static struct switch true typedef typeof "
    "uniform union unix unsigned vec_step void volatile while write_only";

constexpr StringRef functions =
    "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh "
    "atanpi barrier bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees "
    "distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim "
    "floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite isgreater "
    "isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered "
    "isunordered kernel_exec ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 "
    "mad_hi mad_sat max maxmag mem_fence memcpy memmove memset min minmag mix modf mul24 mul_hi "
    "nan nextafter normalize popcount pow pown powr prefetch printf radians read_mem_fence "
    "remainder remquo rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin "
    "sincos sinh sinpi smoothstep sqrt step sub_sat tan tanh tanpi tgamma trunc upsample "
    "wait_group_events write_mem_fence";

/// Types, families of functions, the names of this printer's helpers, and whatever looks like a
/// macro.
constexpr StringRef patterns =
    "^((u?(char|short|int|long)|bool|half|float|double|quad)[0-9x]*|.*_t|"
    "(any|as|async|atom|atomic|cl|cles|convert|get|half|native|sub_group|weft|work_group)_.*|"
    "(vload|vstore|read_image|write_image).*|[A-Z][A-Z0-9_]{2,})$";

bool isReserved(StringRef name) {
  static const llvm::Regex pattern(patterns);
  static const llvm::StringSet<> words = [] {
    llvm::StringSet<> all;
    for (StringRef list : {keywords, functions})
      all.insert_range(llvm::split(list, ' '));
    return all;
  }();
  return words.contains(name) || (name.size() > 2 && pattern.match(name));
}

} // namespace

std::string legalize(StringRef name) {
  std::string plain = name.str();
  std::ranges::replace_if(plain, [](char c) { return !llvm::isAlnum(c); }, '_');
  plain.erase(0, plain.find_first_not_of('_'));
  if (plain.empty() || llvm::isDigit(plain.front()))
    plain.insert(0, "v");
  return isReserved(plain) ? plain + "_" : plain;
}

std::string Identifiers::declare(StringRef wanted) {
  std::string name = legalize(wanted);
  if (visible.contains(name)) {
    std::string stem = name + (llvm::isDigit(name.back()) ? "_" : "");
    unsigned &suffix = lastSuffix.try_emplace(stem, 1).first->second;
    do
      name = legalize(stem + std::to_string(++suffix));
    while (visible.contains(name));
  }
  visible.insert(name);
  return declared.emplace_back(name);
}

Identifiers::Scope::~Scope() {
  for (const std::string &name : llvm::drop_begin(owner.declared, outer))
    owner.visible.erase(name);
  owner.declared.resize(outer);
}

} // namespace weft::opencl
