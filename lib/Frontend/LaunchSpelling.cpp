//===- LaunchSpelling.cpp - Accept launches written with spaces -----------===//
//
// Editors that format CUDA as C++ split `<<<` into `<< <`. nvcc accepts that, and Clang's lexer has
// no hook for it, so files are corrected as they are read. Only white space moves: each file keeps
// its size, and every other token its line and column.
//
//===----------------------------------------------------------------------===//

#include "LaunchSpelling.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace llvm;

namespace weft {
namespace {

/// The offset of each `<` and `>` in code, in order, and whether `operator` comes just before it.
struct Bracket {
  size_t offset;
  bool namesOperator;
};

std::vector<Bracket> findBrackets(StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());

  std::vector<Bracket> brackets;
  StringRef previous;
  clang::Token token;
  for (bool atEnd = false; !atEnd;) {
    atEnd = lexer.LexFromRawLexer(token);
    StringRef spelling(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (spelling.find_first_not_of("<>") == StringRef::npos)
      for (const char &character : spelling)
        brackets.push_back({static_cast<size_t>(&character - text.data()), previous == "operator"});
    previous = spelling;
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
    if (!mayHaveSplitTriple(text, "<") && !(text.contains("<<<") && mayHaveSplitTriple(text, ">")))
      return buffer;
    return MemoryBuffer::getMemBufferCopy(joinBrackets(text), name);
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

IntrusiveRefCntPtr<vfs::FileSystem> joinLaunchBrackets(IntrusiveRefCntPtr<vfs::FileSystem> files) {
  return makeIntrusiveRefCnt<CorrectedFileSystem>(std::move(files));
}

} // namespace weft
