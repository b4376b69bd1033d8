// SQL's expressions, by precedence climbing.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "query/expressions/lexer.h"

namespace faro::expressions {
namespace {

// As PostgreSQL and DuckDB have it, from the loosest.
enum Precedence : uint8_t {
  kLoosest,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kMembership,
  kOtherSign,
  kSum,
  kProduct,
  kPower,
  kNegation,
  kSuffix,
};

struct Infix {
  std::string_view written;
  Precedence precedence;
  std::string_view function = written;
};

constexpr auto kInfixes = std::to_array<Infix>({{"or", kOr},
                                                {"and", kAnd},
                                                {"is", kIs},
                                                {"=", kComparison},
                                                {"==", kComparison, "="},
                                                {"!=", kComparison},
                                                {"<>", kComparison, "!="},
                                                {"<", kComparison},
                                                {"<=", kComparison},
                                                {">", kComparison},
                                                {">=", kComparison},
                                                {"not", kMembership},
                                                {"in", kMembership},
                                                {"between", kMembership},
                                                {"like", kMembership},
                                                {"ilike", kMembership},
                                                {"||", kOtherSign},
                                                {"~", kOtherSign, "regexp_full_match"},
                                                {"!~", kOtherSign, "regexp_full_match"},
                                                {"+", kSum},
                                                {"-", kSum},
                                                {"*", kProduct},
                                                {"/", kProduct},
                                                {"//", kProduct},
                                                {"%", kProduct},
                                                {"^", kPower, "pow"},
                                                {"**", kPower, "pow"},
                                                {"::", kSuffix},
                                                {"[", kSuffix},
                                                {".", kSuffix}});

// Any other word, such as end or date, may name a column.
constexpr auto kReserved =
    std::to_array<std::string_view>({"and", "or", "when", "then", "else", "is", "between", "as"});

// NOLINTBEGIN(misc-no-recursion): kDeepestNesting bounds it.
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(Tokenise(text)) {}

  Syntax Whole() {
    Syntax whole = Expression();
    if (Peek().kind == Token::Kind::kEnd) return whole;
    throw Mistake(Peek().span.begin, "expected an operator or the end, and found " + Found(),
                  Peek().kind == Token::Kind::kWord && whole.kind == Syntax::Kind::kName
                      ? "put double quotes around a column's name that has spaces"
                      : "");
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Advance() { return tokens_[next_++]; }
  uint32_t End() const { return tokens_[next_ - 1].span.end; }
  std::string Found() const {
    return Peek().kind == Token::Kind::kEnd ? "the end" : Legible(Peek().text, 40);
  }

  bool Take(std::string_view word) {
    if (Peek().folded != word) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void Refuse(std::string_view expected) const {
    throw Mistake(Peek().span.begin, fmt::format("expected {}, and found {}", expected, Found()));
  }

  void Expect(std::string_view word) {
    if (!Take(word)) Refuse(word);
  }

  static Syntax Leaf(Syntax::Kind kind, const Token& token) {
    return {kind, token.text, {}, token.span, token.span.begin};
  }

  Syntax Word(std::string_view expected) {
    if (Peek().kind != Token::Kind::kWord && Peek().kind != Token::Kind::kQuotedName &&
        Peek().kind != Token::Kind::kString)
      Refuse(expected);
    return Leaf(Syntax::Kind::kString, Advance());
  }

  void CountOperation(const Token& token) {
    if (++operations_ <= kMostOperations) return;
    throw Mistake(
        token.span.begin,
        fmt::format("the expression is over the limit of {}", Plural(kMostOperations, "operation")),
        "for many values, use in (...) or a join");
  }

  // It ends with the last token that was taken.
  Syntax Call(std::string_view name, const Token& token, std::vector<Syntax> arguments) {
    CountOperation(token);
    uint32_t begin = token.span.begin;
    if (!arguments.empty()) begin = std::min(begin, arguments[0].span.begin);
    return {Syntax::Kind::kCall,
            std::string(name),
            std::move(arguments),
            {begin, End()},
            token.span.begin};
  }

  template <std::same_as<Syntax>... Arguments>
  static std::vector<Syntax> Of(Arguments... arguments) {
    std::vector<Syntax> all;
    (all.push_back(std::move(arguments)), ...);
    return all;
  }

  Syntax Negated(bool is_negated, const Token& token, Syntax syntax) {
    return is_negated ? Call("not", token, Of(std::move(syntax))) : std::move(syntax);
  }

  // Takes operators that bind more tightly than `floor`.
  Syntax Expression(Precedence floor = kLoosest) {
    if (++depth_ > kDeepestNesting) {
      throw Mistake(Peek().span.begin,
                    fmt::format("the expression is nested past the limit of {}", kDeepestNesting),
                    "give a part of it a column of its own, with --add");
    }
    Syntax left = Operand();
    for (;;) {
      const auto* infix = std::ranges::find(kInfixes, Peek().folded, &Infix::written);
      if (infix == kInfixes.end() || infix->precedence <= floor) break;
      left = Continue(std::move(left), *infix, Advance());
    }
    --depth_;
    return left;
  }

  Syntax Continue(Syntax left, const Infix& infix, const Token& token) {
    if (infix.precedence == kIs) return Is(std::move(left), token);
    if (infix.precedence == kSuffix) return Suffix(std::move(left), token);
    if (infix.precedence == kMembership) {
      const bool is_negated = token.folded == "not";
      if (!is_negated) --next_;
      return Negated(is_negated, token, Membership(std::move(left)));
    }
    std::vector<Syntax> both = Of(std::move(left), Expression(infix.precedence));
    const auto* after = std::ranges::find(kInfixes, Peek().folded, &Infix::written);
    if (infix.precedence == kComparison && after != kInfixes.end() &&
        after->precedence == kComparison)
      throw Mistake(Peek().span.begin, "comparisons do not chain", "use between, or and");
    return Negated(token.folded == "!~", token, Call(infix.function, token, std::move(both)));
  }

  Syntax Is(Syntax left, const Token& token) {
    const bool is_negated = Take("not");
    if (Take("null"))
      return Negated(is_negated, token, Call("is null", token, Of(std::move(left))));
    const bool is_truth = Peek().folded == "true" || Peek().folded == "false";
    if (!is_truth && !(Take("distinct") && Take("from")))
      Refuse("null, true, false or distinct from");
    std::vector<Syntax> both = Of(std::move(left), is_truth ? Operand() : Expression(kIs));
    return Negated(is_negated != is_truth, token, Call("is distinct from", token, std::move(both)));
  }

  Syntax Membership(Syntax left) {
    const Token& token = Peek();
    std::vector<Syntax> arguments = Of(std::move(left));
    if (Take("between")) {
      arguments.push_back(Expression(kMembership));
      Expect("and");
      arguments.push_back(Expression(kMembership));
    } else if (Take("like") || Take("ilike")) {
      arguments.push_back(Expression(kMembership));
      if (Take("escape")) arguments.push_back(Expression(kMembership));
    } else if (!Take("in")) {
      Refuse("in, between or like");
    } else if (Take("(") || Take("[")) {
      if (Peek().folded == ")") Refuse("a value");
      AddList(tokens_[next_ - 1].folded == "(" ? ")" : "]", arguments);
    } else {
      arguments.insert(arguments.begin(), Expression(kMembership));
      return Call("contains", token, std::move(arguments));
    }
    return Call(token.folded, token, std::move(arguments));
  }

  Syntax Suffix(Syntax left, const Token& token) {
    std::vector<Syntax> arguments = Of(std::move(left));
    if (token.folded == "::") {
      AddType(arguments);
      return Call("cast", token, std::move(arguments));
    }
    if (token.folded == ".") {
      arguments.push_back(Word("a field's name"));
      return Call(".", token, std::move(arguments));
    }
    const auto number = [&](const char* digits) {
      return Syntax{Syntax::Kind::kNumber, digits, {}, token.span, token.span.begin};
    };
    arguments.push_back(Peek().folded == ":" ? number("1") : Expression());
    if (Take(":")) arguments.push_back(Peek().folded == "]" ? number("-1") : Expression());
    Expect("]");
    const char* const name = arguments.size() == 2 ? "list_extract" : "list_slice";
    return Call(name, token, std::move(arguments));
  }

  void AddList(std::string_view closing, std::vector<Syntax>& items) {
    while (!Take(closing)) {
      items.push_back(Expression());
      if (!Take(",") && Peek().folded != closing) Refuse(fmt::format("a comma or {}", closing));
    }
  }

  void AddType(std::vector<Syntax>& arguments) {
    std::string& name = arguments.emplace_back(Word("a type")).text;
    name = Fold(name);
    if (name == "double") Take("precision");
    if (name == "timestamp" && Take("with")) {
      Expect("time");
      Expect("zone");
      name = "timestamptz";
    }
    if (Take("(")) AddList(")", arguments);
  }

  Syntax Operand() {
    const Token& token = Peek();
    if (token.kind == Token::Kind::kNumber) return Leaf(Syntax::Kind::kNumber, Advance());
    if (token.kind == Token::Kind::kString) return Leaf(Syntax::Kind::kString, Advance());
    if (Take("null")) return Leaf(Syntax::Kind::kNull, token);
    if (Take("true") || Take("false"))
      return {Syntax::Kind::kBool, token.folded, {}, token.span, token.span.begin};
    if (Take("not")) return Call("not", token, Of(Expression(kNot)));
    if (Take("+") || Take("-")) return Signed(token);
    if (Take("case")) return Case(token);
    if (Take("[")) {
      std::vector<Syntax> items;
      AddList("]", items);
      return Call("list_value", token, std::move(items));
    }
    if (Take("(")) {
      Syntax inner = Expression();
      Expect(")");
      inner.span = {token.span.begin, End()};
      return inner;
    }
    if (token.folded == "select") {
      throw Mistake(token.span.begin, "an expression has no SELECT and no subquery",
                    "use --join, or --then for another step");
    }
    if ((token.kind != Token::Kind::kWord && token.kind != Token::Kind::kQuotedName) ||
        std::ranges::count(kReserved, token.folded) != 0)
      Refuse("a value");
    return Named(Advance());
  }

  Syntax Signed(const Token& sign) {
    Syntax operand = Expression(kNegation);
    if (sign.text == "+" || operand.kind != Syntax::Kind::kNumber || operand.text[0] == '-')
      return Call(sign.text, sign, Of(std::move(operand)));
    return {operand.kind, '-' + operand.text, {}, {sign.span.begin, End()}, sign.span.begin};
  }

  // A column, a function, or a literal with its type before it.
  Syntax Named(const Token& name) {
    const bool is_word = name.kind == Token::Kind::kWord;
    if (is_word && Peek().kind == Token::Kind::kString && name.folded != "interval") {
      Syntax value = Leaf(Syntax::Kind::kString, Advance());
      Syntax type = Leaf(Syntax::Kind::kString, name);
      type.text = name.folded;
      return Call("cast", name, Of(std::move(value), std::move(type)));
    }
    if (name.folded == "interval" && (Peek().kind == Token::Kind::kString ||
                                      Peek().kind == Token::Kind::kNumber || Peek().folded == "("))
      return Interval(name);
    if (is_word && Take("(")) return Function(name);
    CountOperation(name);
    return Leaf(Syntax::Kind::kName, name);
  }

  Syntax Interval(const Token& token) {
    Syntax amount = Operand();
    const bool has_unit =
        Peek().kind == Token::Kind::kWord && std::ranges::count(kReserved, Peek().folded) == 0 &&
        Peek().folded != "end" && std::ranges::count(kInfixes, Peek().folded, &Infix::written) == 0;
    if (!has_unit && amount.kind != Syntax::Kind::kString) Refuse("a unit, such as minute");
    const auto interval = [&](Syntax text) {
      text.kind = Syntax::Kind::kString;
      const Syntax type{text.kind, "interval", {}, token.span, token.span.begin};
      return Call("cast", token, Of(std::move(text), type));
    };
    if (!has_unit) return interval(std::move(amount));
    Syntax one = Word("a unit");
    const bool is_literal =
        amount.kind == Syntax::Kind::kString || amount.kind == Syntax::Kind::kNumber;
    one.text = fmt::format("{} {}", is_literal ? amount.text : "1", one.text);
    if (is_literal) return interval(std::move(one));
    return Call("*", token, Of(std::move(amount), interval(std::move(one))));
  }

  Syntax Function(const Token& name) {
    std::string_view function = name.folded;
    std::vector<Syntax> arguments;
    if (function == "cast" || function == "try_cast") {
      arguments.push_back(Expression());
      Expect("as");
      AddType(arguments);
    } else if (function == "extract") {
      function = "date_part";
      arguments.push_back(Word("a part, such as year"));
      Expect("from");
      arguments.push_back(Expression());
    } else if (function == "position") {
      function = "strpos";
      arguments.push_back(Expression(kMembership));
      Expect("in");
      arguments.insert(arguments.begin(), Expression());
    } else if (Peek().folded != ")") {
      const bool takes_words = function == "substring";
      arguments.push_back(Expression());
      while (Take(",") || (takes_words && ((arguments.size() == 1 && Take("from")) ||
                                           (arguments.size() == 2 && Take("for")))))
        arguments.push_back(Expression());
    }
    if (!Take(")")) Refuse("a comma or )");
    return Call(function, name, std::move(arguments));
  }

  Syntax Case(const Token& token) {
    std::vector<Syntax> arguments;
    const bool has_subject = Peek().folded != "when";
    if (has_subject) arguments.push_back(Expression());
    Expect("when");
    do {
      arguments.push_back(Expression());
      Expect("then");
      arguments.push_back(Expression());
    } while (Take("when"));
    arguments.push_back(Take("else") ? Expression() : Leaf(Syntax::Kind::kNull, token));
    Expect("end");
    return Call(has_subject ? "case of" : "case", token, std::move(arguments));
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
  size_t operations_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Syntax Parse(std::string_view text) {
  if (text.size() > kLongestExpression) {
    throw Mistake(kLongestExpression,
                  "the expression is over the limit of " + FormatSize(kLongestExpression),
                  "for many values, use a join");
  }
  return Parser(text).Whole();
}

std::optional<std::string> DottedName(const Syntax& syntax) {  // NOLINT(misc-no-recursion)
  if (syntax.kind == Syntax::Kind::kName) return syntax.text;
  const auto outer = syntax.IsCall(".") ? DottedName(syntax.arguments[0]) : std::nullopt;
  return outer ? std::optional(*outer + '.' + syntax.arguments[1].text) : std::nullopt;
}

Error WithCaret(const Mistake& mistake, std::string_view text, std::string_view title) {
  constexpr size_t kContext = 60;
  const size_t begin = StartOfCharacter(text, mistake.at - std::min<size_t>(mistake.at, kContext));
  const size_t end = mistake.at + kContext < text.size()
                         ? StartOfCharacter(text, mistake.at + kContext)
                         : text.size();
  std::string line =
      (begin != 0 ? "..." : "") + std::string(text.substr(begin, mistake.at - begin));
  const auto column = std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; });
  line +=
      std::string(text.substr(mistake.at, end - mistake.at)) + (end != text.size() ? "..." : "");
  std::ranges::replace_if(line, [](char byte) { return static_cast<uint8_t>(byte) < ' '; }, ' ');
  return UsageError(
      fmt::format("{}: {}\n    {}\n    {:>{}}", title, mistake.what(), line, '^', column + 1),
      mistake.hint);
}

}  // namespace faro::expressions
