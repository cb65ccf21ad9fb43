//===- PrintfFormatTest.cpp - Formatting device printf on the host --------===//
#include "Core/PrintfFormat.h"

#include <gtest/gtest.h>

namespace weft::runtime {
namespace {

/// Packs the arguments as Clang does.
template <typename... Values>
std::string format(std::string_view text, Values... values) {
  std::string bytes;
  [[maybe_unused]] auto append = [&](auto value) {
    bytes.resize((bytes.size() + sizeof value - 1) / sizeof value * sizeof value, '\xff');
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  };
  (append(values), ...);
  return formatPrintf(text, bytes, [](const char *pointer) { return std::string(pointer); });
}

TEST(PrintfFormat, TextAloneIsCopied) { EXPECT_EQ(format("100%% plain\n"), "100% plain\n"); }

TEST(PrintfFormat, WideArgumentsAreAligned) {
  EXPECT_EQ(format("%d %lld %c %.1f %u %zu", -1, -5000000000LL, int{'x'}, 2.5, 7U, size_t{1} << 40),
            "-1 -5000000000 x 2.5 7 1099511627776");
}

TEST(PrintfFormat, FlagsWidthsAndPrecisions) {
  EXPECT_EQ(format("%03d|%-4s|%#x|%+.2e|%.2s|%5.lf", 7, "ab", 255, 1234.5, "abc", 2.0),
            "007|ab  |0xff|+1.23e+03|ab|    2");
}

TEST(PrintfFormat, StarsTakeArguments) {
  EXPECT_EQ(format("%*d|%*d|%.*f|%.*f", 3, 1, -3, 2, 1, 0.25, -1, 0.5), "  1|2  |0.2|0.500000");
}

TEST(PrintfFormat, ShortLengthsTruncate) { EXPECT_EQ(format("%hd %hhu", 0x1ffff, 0x101), "-1 1"); }

TEST(PrintfFormat, MistakesAreShownAsWritten) {
  EXPECT_EQ(format("%d %5d %s %n %", 1), "1 %5d %s %n %");
}

} // namespace
} // namespace weft::runtime
