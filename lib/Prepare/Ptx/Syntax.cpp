//===- Syntax.cpp - Parse an inline PTX string ----------------------------===//
//
// Each function reads the rule above it. Scopes need not balance, since one may span several `asm`
// statements.
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

constexpr unsigned maxDeclaredRegisters = 4096;

/// Undoes LLVM's escapes, other than `$N` for an operand, and the front end's for a lone `%`.
std::string unescape(StringRef text) {
  constexpr std::array<std::pair<StringLiteral, StringLiteral>, 6> escapes = {
      {{"$$", "$"}, {"$(", "{"}, {"$)", "}"}, {"$|", "|"}, {"${:uid}", ""}, {"`", "%"}}};
  std::string result;
  while (!text.empty()) {
    const auto *escape = find_if(escapes, [&](auto &row) { return text.starts_with(row.first); });
    result += escape == escapes.end() ? text.take_front() : StringRef(escape->second);
    text = text.drop_front(escape == escapes.end() ? 1 : escape->first.size());
  }
  return result;
}

class Parser {
public:
  explicit Parser(StringRef text) : rest(text), end(text.end()) {}

  Expected<std::vector<Statement>> parseAll() {
    std::vector<Statement> statements;
    while (skipSpace(), !rest.empty()) {
      StringRef from = rest;
      if (consume(";"))
        continue;
      if (!parseStatement(statements.emplace_back()))
        return createStringError("cannot parse the PTX statement '" + from.take_until([](char c) {
          return c == ';' || c == '\n';
        }) + "'");
    }
    return statements;
  }

private:
  void skipSpace() {
    while (true) {
      rest = rest.ltrim();
      if (rest.starts_with("//"))
        rest = rest.split('\n').second;
      else if (rest.starts_with("/*"))
        rest = rest.split("*/").second;
      else
        return;
    }
  }

  bool consume(StringRef token) {
    skipSpace();
    return rest.consume_front(token);
  }

  /// word: (letter | digit | `_` | `.` | `%` | `$` | `::`)*
  StringRef parseWord() {
    skipSpace();
    size_t size = 0;
    while (size < rest.size()) {
      if (rest.substr(size).starts_with("::"))
        size += 2;
      else if (isAlnum(rest[size]) || StringRef("_.%$").contains(rest[size]))
        ++size;
      else
        break;
    }
    StringRef word = rest.take_front(size);
    rest = rest.drop_front(size);
    return word;
  }

  /// An opcode may be written with no space before its first operand, which is then read again.
  StringRef cutAtOperand(StringRef word) {
    StringRef opcode = word.take_front(word.find_first_of("$%"));
    if (opcode.size() < word.size())
      rest = StringRef(opcode.end(), end - opcode.end());
    return opcode;
  }

  /// statement: `{` | `}` | word `:` | [`@` operand] word (`.` word)* [operands] `;`
  bool parseStatement(Statement &statement) {
    for (auto [token, kind] :
         {std::pair("{", Statement::Kind::OpenScope), {"}", Statement::Kind::CloseScope}})
      if (consume(token)) {
        statement.kind = kind;
        return true;
      }
    if (consume("@") && !parseTerm(statement.guard.emplace()))
      return false;
    StringRef word = parseWord();
    statement.name = word;
    if (statement.name.empty())
      return false;
    if (consume(":")) {
      statement.kind = Statement::Kind::Label;
      return true;
    }
    if (statement.name == ".pragma") {
      rest = rest.split(';').second;
      return true;
    }
    statement.name = cutAtOperand(word);
    while (skipSpace(), rest.starts_with("."))
      statement.name += cutAtOperand(parseWord());
    return consume(";") || rest.empty() ||
           (parseOperands(statement.operands) && (consume(";") || rest.empty()));
  }

  /// operands: operand [`<` integer `>`] (`,` operands)?
  bool parseOperands(std::vector<Operand> &operands) {
    do {
      if (!parseOperand(operands.emplace_back()))
        return false;
      if (!consume("<"))
        continue;
      unsigned count = 0;
      if (parseWord().getAsInteger(10, count) || count > maxDeclaredRegisters || !consume(">"))
        return false;
      std::string stem = operands.back().name;
      operands.pop_back();
      for (unsigned i = 0; i < count; ++i)
        operands.emplace_back().name = stem + utostr(i);
    } while (consume(","));
    return true;
  }

  /// operand: `{` term (`,` term)* `}` | `[` term (`+` term)* `]` | term [`|` term]
  bool parseOperand(Operand &operand) {
    if (consume("{"))
      return parseTerms(operand, Operand::Kind::List, ",") && consume("}");
    if (consume("["))
      return parseTerms(operand, Operand::Kind::Address, "+") && consume("]");
    if (!parseTerms(operand, Operand::Kind::Pair, "|"))
      return false;
    if (operand.elements.size() == 1)
      operand = Operand(operand.elements.front());
    return operand.elements.size() <= 2;
  }

  bool parseTerms(Operand &operand, Operand::Kind kind, StringRef separator) {
    operand.kind = kind;
    do
      if (!parseTerm(operand.elements.emplace_back()))
        return false;
    while (consume(separator) || (kind == Operand::Kind::Address && rest.starts_with("-")));
    return true;
  }

  /// term: [`!` | `-`] (name | number)
  bool parseTerm(Operand &term) {
    term.isNegated = consume("!") || consume("-");
    StringRef word = parseWord();
    if (word.empty() || !isDigit(word.front())) {
      term.name = word;
      return !word.empty();
    }
    term.kind = Operand::Kind::Integer;
    if (word.starts_with_insensitive("0f") || word.starts_with_insensitive("0d")) {
      term.floatBits = toLower(word[1]) == 'f' ? 32 : 64;
      return !word.drop_front(2).getAsInteger(16, term.integer);
    }
    if (!word.rtrim("uU").getAsInteger(0, term.integer))
      return true;
    // An exponent's sign ends the word.
    std::string number = word.str();
    if (word.ends_with_insensitive("e") && (consume("+") || rest.starts_with("-"))) {
      number += consume("-") ? "-" : "";
      number += parseWord();
    }
    term.kind = Operand::Kind::Real;
    return !StringRef(number).getAsDouble(term.real);
  }

  StringRef rest;
  const char *const end;
};

} // namespace

Expected<std::vector<Statement>> parse(StringRef text) {
  std::string plain = unescape(text);
  return Parser(plain).parseAll();
}

} // namespace weft::prepare::ptx
