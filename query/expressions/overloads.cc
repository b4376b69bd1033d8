#include "query/expressions/overloads.h"

#include <fmt/format.h>

#include <set>

#include "common/text/text.h"
#include "query/expressions/evaluator.h"

namespace faro::expressions {
namespace {

const std::map<std::string, std::vector<uint32_t>, std::less<>>& OverloadsByName() {
  static const auto kByName = [] {
    std::map<std::string, std::vector<uint32_t>, std::less<>> by_name;
    for (uint32_t number = 0; const Overload& overload : Overloads()) {
      for (std::string_view names = overload.names; !names.empty();) {
        const size_t size = std::min(names.find(','), names.size());
        by_name[std::string(names.substr(0, size))].push_back(number);
        names.remove_prefix(std::min(size + 1, names.size()));
      }
      ++number;
    }
    return by_name;
  }();
  return kByName;
}

bool TakesSoMany(const Overload& overload, size_t count) {
  return count + overload.optional >= overload.parameters.size() &&
         (overload.repeats || count <= overload.parameters.size());
}

// The parameters of CASE go in pairs, and end with one more.
Takes ParameterAt(const Overload& overload, size_t place, size_t count) {
  if (overload.names == "case")
    return place % 2 == 0 && place + 1 < count ? Takes::kBool : Takes::kSame;
  return overload.parameters[std::min(place, overload.parameters.size() - 1)];
}

// Fits the arguments of one call to one overload.
class Matcher {
 public:
  // With `stretches`, a string may stand for another type, and a column be read as one.
  Matcher(Terms& terms, bool stretches) : terms_(terms), stretches_(stretches) {}

  std::optional<std::vector<uint32_t>> Match(const Overload& overload,
                                             const std::vector<Term>& given) {
    std::vector<Takes> parameters;
    parameters.reserve(given.size());
    for (size_t i = 0; i < given.size(); ++i)
      parameters.push_back(ParameterAt(overload, i, given.size()));
    const std::optional<CellType> shared = SharedType(parameters, given);
    if (!shared) return std::nullopt;
    std::vector<uint32_t> arguments;
    for (size_t i = 0; i < given.size(); ++i) {
      const std::optional<Term> argument =
          parameters[i] < Takes::kSame
              ? Fitted(given[i], parameters[i])
              : terms_.Converted(given[i],
                                 parameters[i] == Takes::kSameList ? ListOf(*shared) : *shared);
      if (!argument) return std::nullopt;
      arguments.push_back(terms_.Natural(*argument));
    }
    return arguments;
  }

 private:
  static bool CanBe(const Term& string, const CellType& type) {
    Arena arena(SIZE_MAX);
    const std::string_view text = arena.Keep(string.syntax->text);
    return !(IsNumeric(type.kind) && StartsLikeCode(text)) &&
           OfText(text, type, Clocks(""), arena).IsPresent();
  }

  // Of the parameters from Takes::kSame on. It is that of all but the strings, which follow.
  std::optional<CellType> SharedType(const std::vector<Takes>& parameters,
                                     const std::vector<Term>& given) {
    std::optional<CellType> shared = TypeOf(CellKind::kNull);
    std::vector<Term> strings;
    std::vector<Term> columns;
    Takes wanted = Takes::kAny;
    const auto widen = [&](const CellType& type) {
      shared = shared ? CommonType(*shared, type) : shared;
    };
    for (size_t i = 0; i < given.size(); ++i) {
      if (parameters[i] < Takes::kSame) continue;
      wanted = parameters[i];
      if (wanted == Takes::kSameList) {
        const CellType list = terms_.TypeOf(given[i]);
        if (list.kind != CellKind::kList && list.kind != CellKind::kNull) return std::nullopt;
        if (list.kind == CellKind::kList) widen(list.children[0]);
      } else if (terms_.IsString(given[i])) {
        strings.push_back(given[i]);
      } else if (given[i].meaning.is_column) {
        columns.push_back(given[i]);
      } else {
        widen(terms_.TypeOf(given[i]));
      }
    }
    if (!shared || wanted == Takes::kAny) return shared;
    // Against words alone, a column is its text, whatever its first rows looked like.
    const auto is_word = [](const Term& string) {
      return !CanBe(string, TypeOf(CellKind::kReal)) && !CanBe(string, TypeOf(CellKind::kBool)) &&
             (!IsDigit(string.syntax->text.c_str()[0]) ||
              string.syntax->text.find('-') == std::string::npos);
    };
    const auto can_be_text = [&](const Term& column) {
      return terms_.Read(column, Reading::kText).has_value();
    };
    if (shared->kind == CellKind::kNull && std::ranges::any_of(strings, is_word) &&
        std::ranges::all_of(columns, can_be_text))
      return IfFitting(TypeOf(CellKind::kText), wanted);
    // Columns of text go last, since they may be read as what the others are.
    std::ranges::stable_partition(
        columns, [&](const Term& column) { return terms_.TypeOf(column).kind != CellKind::kText; });
    for (const Term& column : columns) {
      const bool is_read_anew = shared && stretches_ && !CommonType(*shared, terms_.TypeOf(column));
      const auto read = is_read_anew ? terms_.Read(column, ReadingFor(*shared)) : std::nullopt;
      widen(terms_.TypeOf(read ? Term{column.syntax, {.number = *read}} : column));
    }
    if (!shared) return shared;
    if (shared->kind == CellKind::kNull && !strings.empty()) shared = TypeOf(CellKind::kText);
    if (shared->kind == CellKind::kDate && std::ranges::any_of(strings, [](const Term& string) {
          return string.syntax->text.find(':') != std::string::npos;
        }))
      shared = TypeOf(CellKind::kTime);
    return IfFitting(*shared, wanted);
  }

  static std::optional<CellType> IfFitting(const CellType& type, Takes wanted) {
    const bool fits = wanted == Takes::kSameExact    ? IsExact(type.kind)
                      : wanted == Takes::kSameReal   ? type.kind == CellKind::kReal
                      : wanted == Takes::kSameMoment ? IsMoment(type.kind)
                                                     : true;
    return fits ? std::optional(type) : std::nullopt;
  }

  std::optional<Term> Fitted(const Term& term, Takes takes) {
    using enum CellKind;
    switch (takes) {
      case Takes::kPresence:
      case Takes::kText:
      case Takes::kPrinted:
        if (const auto read =
                terms_.Read(term, takes == Takes::kPresence ? Reading::kPresence : Reading::kText))
          return Term{term.syntax, {.number = *read}};
        if (takes == Takes::kPresence) return term;
        if (takes == Takes::kPrinted && terms_.TypeOf(term).kind != kText)
          return terms_.Casted(term, TypeOf(kText));
        return Among(term, {kText});
      case Takes::kBool:
        return Among(term, {kBool});
      case Takes::kWhole:
        return Among(term, {kInteger});
      case Takes::kExact:
        return Among(term, {kInteger, kDecimal});
      case Takes::kReal: {
        const std::optional<Term> number = Among(term, {kReal, kInteger, kDecimal});
        return number ? terms_.Converted(*number, TypeOf(kReal)) : number;
      }
      case Takes::kDate:
        return Among(term, {kDate});
      case Takes::kMoment:
        return Among(term, {kTime, kDate, kZonedTime, kTimeOfDay});
      case Takes::kLength:
        return Among(term, {kDuration, kInterval});
      case Takes::kList:
        return Among(term, {kList});
      default:
        return term;
    }
  }

  // If it has to be converted, it is to the first of the kinds.
  std::optional<Term> Among(const Term& term, std::initializer_list<CellKind> kinds) {
    const auto fits = [&](const Term& each) {
      return std::ranges::count(kinds, terms_.TypeOf(each).kind) != 0;
    };
    if (fits(term)) return term;
    const CellKind kind = *kinds.begin();
    const CellType first = kind == CellKind::kList ? ListOf(TypeOf(CellKind::kNull)) : TypeOf(kind);
    if (terms_.TypeOf(term).kind == CellKind::kNull) return terms_.Casted(term, first);
    if (!stretches_) return std::nullopt;
    if (terms_.IsString(term)) {
      const bool is_whole =
          !IsExact(kind) || term.syntax->text.find_first_of(".eE") == std::string::npos;
      return is_whole && CanBe(term, first) ? std::optional(terms_.Retyped(term, first))
                                            : std::nullopt;
    }
    const std::optional<uint32_t> read = terms_.Read(term, ReadingFor(first));
    const Term other{term.syntax, {.number = read.value_or(0)}};
    return read && fits(other) ? std::optional(other) : std::nullopt;
  }

  Terms& terms_;
  bool stretches_;
};

[[noreturn]] void RefuseName(std::string_view name, const Syntax& syntax) {
  static const std::set<std::string_view> kAggregates = {"sum", "count", "avg", "mean", "median"};
  if (name.starts_with("part ")) {
    throw Mistake(
        syntax.arguments[0].caret, "a time has no part " + raw::Quote(name.substr(5)),
        "give year, quarter, month, week, day, dow, isodow, doy, hour, minute, second or epoch");
  }
  std::vector<std::string> names = {"cast", "try_cast", "nullif", "if", "date_part"};
  for (const auto& named : OverloadsByName()) names.push_back(named.first);
  const std::optional<std::string> nearest = NearestWord(name, names);
  std::string hint = "the manual's page on expressions lists them";
  if (kAggregates.contains(name)) hint = "an expression sees one row; for a group, use --agg";
  if (name == "min" || name == "max") hint = "use least or greatest, or for a group --agg";
  if (name == "lag" || name == "lead")
    hint = fmt::format("use --{} in the step before, or --scan", name);
  if (name == "now" || name == "today" || name == "random")
    hint = "a task may run twice, and has to give the same rows; write the value out";
  const bool suggests = nearest && hint.starts_with("the manual");
  throw Mistake(syntax.caret,
                fmt::format("there is no function {}{}", Legible(name, 60),
                            suggests ? fmt::format("; did you mean {}?", *nearest) : ""),
                hint);
}

[[noreturn]] void RefuseArguments(std::string_view name, const Syntax& syntax,
                                  const std::vector<Term>& arguments, Terms& terms) {
  std::vector<std::string> types;
  bool has_text = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const CellType type = terms.TypeOf(arguments[i]);
    has_text = has_text || type.kind == CellKind::kText;
    if (arguments.size() <= 3 || std::ranges::count(types, Describe(type)) == 0)
      types.push_back(Describe(type));
  }
  throw Mistake(syntax.caret, fmt::format("{} cannot take {}", name, fmt::join(types, " and ")),
                name == "+" && has_text ? "join texts with ||, or make one a number with cast"
                                        : "convert one, as in cast(x as double) or x::varchar");
}

}  // namespace

std::vector<uint32_t> OverloadsNamed(std::string_view name) {
  const auto found = OverloadsByName().find(name);
  return found != OverloadsByName().end() ? found->second : std::vector<uint32_t>();
}

Term Resolve(std::string_view name, const Syntax& syntax, std::vector<Term> arguments,
             Terms& terms) {
  std::vector<uint32_t> numbers = OverloadsNamed(name);
  if (numbers.empty()) RefuseName(name, syntax);
  std::erase_if(numbers, [&](uint32_t number) {
    return !TakesSoMany(Overloads()[number], arguments.size());
  });
  if (numbers.empty()) {
    throw Mistake(syntax.caret,
                  fmt::format("{} does not take {}", name, Plural(arguments.size(), "argument")));
  }
  for (const bool stretches : {false, true}) {
    for (const uint32_t number : numbers) {
      const Overload& overload = Overloads()[number];
      auto matched = Matcher(terms, stretches).Match(overload, arguments);
      if (!matched) continue;
      CellType type =
          ShowingAt(syntax.caret, [&] { return overload.result(terms.SignatureOf(*matched)); });
      return terms.Call(syntax, number, std::move(*matched), std::move(type));
    }
  }
  RefuseArguments(name, syntax, arguments, terms);
}

}  // namespace faro::expressions
