#include "Mistakes.h"
#include <string>

namespace weft {
template <typename T>
int *inATemplate(T) {
  return 0;
}

size_t needsItsParents(std::string text) {
  std::string moved = std::move(text);
  return text.size() + *inATemplate(1);
}
} // namespace weft
