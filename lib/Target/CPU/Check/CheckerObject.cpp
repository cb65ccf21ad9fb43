//===- CheckerObject.cpp - Embed the object code of Checker.cpp -----------===//

#include "Check.h"

#include <cstddef>

asm(".pushsection .rodata\n"
    "weftCheckerBegin: .incbin \"" WEFT_CHECKER_OBJECT "\"\n"
    "weftCheckerEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char weftCheckerBegin[], weftCheckerEnd[];

namespace weft::cpu {

std::string_view checkerObject() {
  return {weftCheckerBegin, static_cast<size_t>(weftCheckerEnd - weftCheckerBegin)};
}

} // namespace weft::cpu
