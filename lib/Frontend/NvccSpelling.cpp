//===- NvccSpelling.cpp - Accept text that only nvcc's lexer takes --------===//
//
// Editors that format CUDA as C++ split `<<<` into `<< <`. Inline PTX names `%laneid` where GCC's
// rules ask for `%%laneid`. nvcc also overlooks `#pragma unroll` where no loop follows, and
// `__device__` beside `__shared__`. Clang has no hook for these, so files are corrected as read.
// Each file keeps its size, and every other token its line and column.
//
//===----------------------------------------------------------------------===//

#include "NvccSpelling.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace weft {
namespace {

/// The offset of each `<` and `>` in code, in order, and whether `operator` comes just before it.
struct Bracket {
  size_t offset;
  bool namesOperator;
};

/// Each token's text, in place.
std::vector<StringRef> tokenize(StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());

  std::vector<StringRef> tokens;
  clang::Token token;
  for (bool atEnd = false; !atEnd;) {
    atEnd = lexer.LexFromRawLexer(token);
    tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return tokens;
}

std::vector<Bracket> findBrackets(StringRef text) {
  std::vector<Bracket> brackets;
  StringRef previous;
  for (StringRef token : tokenize(text)) {
    if (token.find_first_not_of("<>") == StringRef::npos)
      for (const char &character : token)
        brackets.push_back({static_cast<size_t>(&character - text.data()), previous == "operator"});
    previous = token;
  }
  return brackets;
}

/// Whether three of `bracket`, with only blanks between them, start at `offset`.
bool startsTriple(StringRef text, size_t offset, StringRef bracket) {
  StringRef rest = text.drop_front(offset);
  for (int count = 0; count < 3; ++count, rest = rest.ltrim(" \t"))
    if (!rest.consume_front(bracket))
      return false;
  return true;
}

/// Most files have no split bracket, and need not be lexed.
bool mayHaveSplitTriple(StringRef text, StringRef bracket) {
  for (size_t at = text.find(bracket); at != StringRef::npos; at = text.find(bracket, at + 1))
    if (startsTriple(text, at, bracket) && text.substr(at, 3).count(bracket) != 3)
      return true;
  return false;
}

std::string joinBrackets(StringRef text) {
  std::string result = text.str();
  std::vector<Bracket> brackets = findBrackets(text);
  bool inLaunch = false;
  for (size_t index = 0; index + 2 < brackets.size(); ++index) {
    auto [offset, namesOperator] = brackets[index];
    StringRef expected = inLaunch ? ">" : "<";
    if (namesOperator || !startsTriple(text, offset, expected))
      continue;
    size_t end = brackets[index + 2].offset + 1;
    // In `<<<a, f<b>>>>` the last three close the launch.
    if (inLaunch && text.drop_front(end).ltrim(" \t").starts_with(">"))
      continue;
    std::fill(&result[offset], &result[end], ' ');
    std::fill_n(&result[offset], 3, expected.front());
    inLaunch = !inLaunch;
    index += 2;
  }
  return result;
}

/// The offset of each `%` before a name, other than an operand with a modifier such as `%h0`.
SmallVector<size_t> findLonePercents(StringRef text) {
  SmallVector<size_t> offsets;
  for (size_t at = text.find('%'); at != StringRef::npos; at = text.find('%', at + 2))
    if (at + 2 < text.size() && isAlpha(text[at + 1]) && !isDigit(text[at + 2]) &&
        text[at + 2] != '[')
      offsets.push_back(at);
  return offsets;
}

/// Changes only statements with operands, in which Clang would refuse such a `%`.
void markLonePercents(std::string &text) {
  std::vector<StringRef> tokens = tokenize(text);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (!is_contained<StringRef>({"asm", "__asm", "__asm__"}, *token))
      continue;
    auto end = std::find_if(token, tokens.end(),
                            [](StringRef each) { return each.starts_with(":") || each == ";"; });
    if (end == tokens.end() || *end == ";")
      continue;
    for (StringRef piece : make_range(token, end))
      if (piece.ends_with("\""))
        for (size_t offset : findLonePercents(piece))
          text[piece.data() - text.data() + offset] = '`';
  }
}

void blankOut(std::string &text, StringRef part) {
  std::fill_n(&text[part.data() - text.data()], part.size(), ' ');
}

/// A macro that expands to a loop loses its pragma too, which is only a hint.
void dropOverlookedWords(std::string &text) {
  std::vector<StringRef> tokens = tokenize(text);
  for (auto token = tokens.begin(); tokens.end() - token > 2; ++token) {
    if (token[0] == "__device__" && token[1] == "__shared__")
      blankOut(text, token[0]);
    else if (token[0] == "__shared__" && token[1] == "__device__")
      blankOut(text, token[1]);
    if (token[0] != "#" || token[1] != "pragma" || token[2] != "unroll")
      continue;
    const char *lineEnd = std::find(token->begin(), text.c_str() + text.size(), '\n');
    auto next =
        std::find_if(token, tokens.end(), [&](StringRef each) { return each.data() > lineEnd; });
    if (next != tokens.end() && !is_contained<StringRef>({"for", "while", "do"}, *next))
      for (StringRef word : make_range(token, next))
        blankOut(text, word);
  }
}

class CorrectedFile : public vfs::File {
public:
  explicit CorrectedFile(std::unique_ptr<vfs::File> file) : file(std::move(file)) {}

  ErrorOr<vfs::Status> status() override { return file->status(); }
  ErrorOr<std::string> getName() override { return file->getName(); }
  std::error_code close() override { return file->close(); }

  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t size, bool terminated,
                                                   bool isVolatile) override {
    auto buffer = file->getBuffer(name, size, terminated, isVolatile);
    if (!buffer || !terminated)
      return buffer;
    StringRef text = (*buffer)->getBuffer();
    bool splitsLaunch =
        mayHaveSplitTriple(text, "<") || (text.contains("<<<") && mayHaveSplitTriple(text, ">"));
    bool hasLonePercent = text.contains("asm") && !findLonePercents(text).empty();
    bool mayOverlook = text.contains("pragma unroll") || text.contains("__shared__");
    if (!splitsLaunch && !hasLonePercent && !mayOverlook)
      return buffer;
    std::string corrected = splitsLaunch ? joinBrackets(text) : text.str();
    if (hasLonePercent)
      markLonePercents(corrected);
    if (mayOverlook)
      dropOverlookedWords(corrected);
    return MemoryBuffer::getMemBufferCopy(corrected, name);
  }

private:
  std::unique_ptr<vfs::File> file;
};

class CorrectedFileSystem : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file)
      return file;
    return std::make_unique<CorrectedFile>(std::move(*file));
  }

  /// Data for `#embed` is not source text.
  ErrorOr<std::unique_ptr<vfs::File>> openFileForReadBinary(const Twine &path) override {
    return getUnderlyingFS().openFileForReadBinary(path);
  }
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> correctNvccSpelling(IntrusiveRefCntPtr<vfs::FileSystem> files) {
  return makeIntrusiveRefCnt<CorrectedFileSystem>(std::move(files));
}

} // namespace weft
