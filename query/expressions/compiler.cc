#include "query/expressions/compiler.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "common/text/text.h"
#include "query/expressions/evaluator.h"
#include "query/expressions/overloads.h"

namespace faro::expressions {
namespace {

// Of a number as it is written: with an exponent, or past 38 digits, it is a float.
CellType TypeOfNumber(const std::string& text) {
  const size_t point = text.find('.');
  int64_t whole = 0;
  if (text.find_first_of("eE") != std::string::npos ||
      std::ranges::count_if(text, IsDigit) > kMostDigits)
    return TypeOf(CellKind::kReal);
  if (point == std::string::npos &&
      std::from_chars(text.data(), text.data() + text.size(), whole).ec == std::errc())
    return TypeOf(CellKind::kInteger);
  CellType type = TypeOf(CellKind::kDecimal);
  type.places = static_cast<uint8_t>(point == std::string::npos ? 0 : text.size() - point - 1);
  return type;
}

// NOLINTBEGIN(misc-no-recursion): the parser has limited the depth.
class Compiler {
 public:
  Compiler(std::string_view text, Names& names, Program& program, const std::string& time_zone)
      : terms_(text, names, program, time_zone),
        names_(names),
        program_(program),
        time_zone_(time_zone) {}

  uint32_t Whole(const Syntax& syntax, const std::optional<CellType>& wanted) {
    const size_t first = program_.size();
    Term term = Bind(syntax);
    if (wanted) {
      const std::optional<Term> converted = terms_.Converted(term, *wanted);
      if (!converted) {
        throw Mistake(syntax.caret,
                      fmt::format("this gives {}, and has to give {}",
                                  Describe(terms_.TypeOf(term)), Describe(*wanted)),
                      wanted->kind == CellKind::kBool ? "compare it with something" : "");
      }
      term = *converted;
    }
    const uint32_t result = terms_.Natural(term);
    CheckConstants(first, result, syntax);
    return result;
  }

 private:
  // Only those that the result is made of, since an overload that did not fit may have left some.
  void CheckConstants(size_t first, uint32_t result, const Syntax& whole) const {
    constexpr size_t kMostConstantBytes = size_t{2} << 20;
    try {
      Evaluator evaluator(program_, kMostConstantBytes);
      std::set<uint32_t> used = {result};
      for (uint32_t number = result + 1; number-- > first;) {
        if (!used.contains(number)) continue;
        const Value& value = evaluator[number][0];
        if (!program_[number].is_constant) {
          used.insert(program_[number].arguments.begin(), program_[number].arguments.end());
        } else if (value.state == Value::kFailed) {
          ShowingAt(terms_.CaretOf(value.places), [&] { evaluator.Raise(value, 0); });
        }
      }
    } catch (const Arena::Full&) {
      throw Mistake(whole.caret,
                    "its constants are over the limit of " + FormatSize(kMostConstantBytes));
    }
  }

  Term Bind(const Syntax& syntax) {
    switch (syntax.kind) {
      case Syntax::Kind::kNull:
        return terms_.Literal(syntax, TypeOf(CellKind::kNull));
      case Syntax::Kind::kBool:
        return terms_.Literal(syntax, TypeOf(CellKind::kBool));
      case Syntax::Kind::kNumber:
        return terms_.Literal(syntax, TypeOfNumber(syntax.text));
      case Syntax::Kind::kString:
        return terms_.Literal(syntax, TypeOf(CellKind::kText));
      case Syntax::Kind::kName:
        return {&syntax, ShowingAt(syntax.caret, [&] { return names_.Require(syntax.text); })};
      case Syntax::Kind::kCall:
        break;
    }
    if (syntax.text == ".") return Field(syntax);
    std::vector<Term> arguments;
    arguments.reserve(syntax.arguments.size());
    for (const Syntax& argument : syntax.arguments) arguments.push_back(Bind(argument));
    return BindCall(syntax, std::move(arguments));
  }

  Term BindCall(const Syntax& syntax, std::vector<Term> arguments) {
    const auto call = [&](std::string_view name, std::vector<Term> given) {
      return Resolve(name, syntax, std::move(given), terms_);
    };
    const std::string& name = syntax.text;
    if (name == "cast" || name == "try_cast") return ExplicitCast(syntax, arguments[0]);
    // Beside a time it could be a time or an interval. A scan's type starts as null.
    for (const Term& argument : arguments) {
      if (name == "-" && !argument.meaning.is_column &&
          terms_.TypeOf(argument).kind == CellKind::kNull)
        return argument;
    }
    if (name == "between") {
      return call("and", {call(">=", {arguments[0], arguments[1]}),
                          call("<=", {arguments[0], arguments[2]})});
    }
    if (name == "case of") {
      for (size_t i = 1; i + 1 < arguments.size(); i += 2)
        arguments[i] = call("=", {arguments[0], arguments[i]});
      arguments.erase(arguments.begin());
      return call("case", std::move(arguments));
    }
    if (name == "nullif") {
      if (arguments.size() != 2)
        throw Mistake(syntax.caret, "nullif takes two values, as in nullif(qty, 0)");
      const Term null = terms_.Literal(syntax, TypeOf(CellKind::kNull));
      return call("case", {call("=", arguments), null, arguments[0]});
    }
    if (name == "if") {
      if (arguments.size() != 3)
        throw Mistake(syntax.caret, "if takes a condition and two values, as in if(n > 0, n, 0)");
      return call("case", std::move(arguments));
    }
    if (name == "date_part" || name == "datepart") {
      if (arguments.size() != 2 || syntax.arguments[0].kind != Syntax::Kind::kString)
        throw Mistake(syntax.caret,
                      "date_part takes a part and a time, as in date_part('year', ts)");
      return call("part " + Fold(syntax.arguments[0].text), {arguments[1]});
    }
    return call(name, std::move(arguments));
  }

  // The table may have it as a column, and otherwise it is taken out of its struct.
  Term Field(const Syntax& syntax) {
    const std::optional<std::string> name = DottedName(syntax);
    if (const auto column = name ? names_.Find(*name) : std::nullopt) return {&syntax, *column};
    const Syntax* root = &syntax;
    while (root->IsCall(".")) root = root->arguments.data();
    if (!name || names_.Find(root->text)) {
      const Term outer = Bind(syntax.arguments[0]);
      const CellType type = terms_.TypeOf(outer);
      const bool has_field =
          std::ranges::count(type.children, syntax.arguments[1].text, &CellType::name) != 0;
      if (!name || (type.kind == CellKind::kStruct && (has_field || !outer.meaning.is_column)))
        return Resolve("struct_extract", syntax, {outer, Bind(syntax.arguments[1])}, terms_);
    }
    return {&syntax, ShowingAt(syntax.span.begin, [&] { return names_.Require(*name); })};
  }

  Term ExplicitCast(const Syntax& syntax, const Term& value) {
    std::vector<uint32_t> numbers;
    for (const Syntax& number : std::span(syntax.arguments).subspan(2))
      std::from_chars(number.text.data(), number.text.data() + number.text.size(),
                      numbers.emplace_back(UINT32_MAX));
    const Syntax& name = syntax.arguments[1];
    CellType type = ShowingAt(name.caret, [&] { return TypeNamed(name.text, numbers); });
    if (type.kind == CellKind::kZonedTime) type.zone = time_zone_;
    if (terms_.IsString(value) && syntax.text == "cast")
      return {&syntax, terms_.Retyped(value, type).meaning};
    const std::optional<uint32_t> source = terms_.Read(value, ReadingFor(type));
    const uint32_t from = source ? *source : terms_.Natural(value);
    if (!CanCast(program_[from].type, type)) {
      throw Mistake(syntax.caret, fmt::format("{} cannot be cast to {}",
                                              Describe(program_[from].type), Describe(type)));
    }
    return terms_.Call(syntax, OverloadsNamed(syntax.text)[0], {from}, std::move(type));
  }

  Terms terms_;
  Names& names_;
  Program& program_;
  const std::string& time_zone_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

uint32_t Compile(const Syntax& syntax, std::string_view text, Names& names, Program& program,
                 const std::string& time_zone, const std::optional<CellType>& wanted) {
  return Compiler(text, names, program, time_zone).Whole(syntax, wanted);
}

}  // namespace faro::expressions
