// LIKE, and regular expressions.
#include <fmt/format.h>

#include <charconv>

#include "formats/values/pattern.h"
#include "query/expressions/builtin.h"
#include "query/expressions/builtins/characters.h"

namespace faro::expressions {
namespace {

// After a mismatch it goes back only to the last %, so it takes no more than quadratic time.
bool IsLike(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool is_escaped =
        !escape.empty() && pattern.size() > escape.size() && pattern.starts_with(escape);
    if (!is_escaped && pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      retry = {text, pattern};
      continue;
    }
    if (is_escaped) pattern.remove_prefix(escape.size());
    if (!text.empty() && !pattern.empty() &&
        (text[0] == pattern[0] || (pattern[0] == '_' && !is_escaped))) {
      text.remove_prefix(text[0] == pattern[0] ? 1 : FirstCharacter(text).size());
      pattern.remove_prefix(1);
      continue;
    }
    if (!retry || retry->first.empty()) return false;
    retry->first.remove_prefix(FirstCharacter(retry->first).size());
    std::tie(text, pattern) = *retry;
  }
  return true;
}

template <bool kIgnoresCase>
Value Like(Call& call, size_t row) {
  const auto text_of = [&](size_t number) {
    const std::string_view text = call.arguments[number][row].View();
    return kIgnoresCase ? WithCase(text, false, *call.arena) : text;
  };
  return Value::Truth(IsLike(text_of(0), text_of(1), call.arguments.size() > 2 ? text_of(2) : ""));
}

// Of the letters that DuckDB takes as options, these change the pattern.
std::string WithOptions(std::string_view pattern, std::string_view options) {
  if (options.find_first_not_of("cigs") != std::string_view::npos)
    throw UsageError("the options of a pattern are c, i, s and g, not " + raw::Quote(options));
  const auto flag = [&](char letter) {
    return options.find(letter) != std::string_view::npos ? fmt::format("(?{})", letter) : "";
  };
  return flag('i') + flag('s') + std::string(pattern);
}

template <size_t kOptionsAt, CellKind kKind>
CellType CheckingPattern(const Signature& call) {
  if (const auto pattern = call.Literal(1))
    std::ignore = Pattern(WithOptions(*pattern, call.Literal(kOptionsAt).value_or("")));
  return kKind == CellKind::kList ? ListOf(TypeOf(CellKind::kText)) : TypeOf(kKind);
}

struct LastPattern {
  std::string text;
  std::string options;
  std::optional<Pattern> pattern;  // None if it is not valid.
};

// The kernel of `Value f(Call&, size_t row, const Pattern&, std::string_view options)`. The second
// argument is the pattern, which is compiled again only when it changes.
template <size_t kOptionsAt, bool kIsWhole, auto kFunction>
Value WithPattern(Call& call, size_t row) {
  const std::string_view text = call.arguments[1][row].View();
  const std::string_view options =
      call.arguments.size() > kOptionsAt ? call.arguments[kOptionsAt][row].View() : "";
  auto* last = std::any_cast<LastPattern>(&call.prepared);
  if (last == nullptr || last->text != text || last->options != options) {
    last = &call.prepared.emplace<LastPattern>(
        LastPattern{std::string(text), std::string(options), {}});
    try {
      last->pattern.emplace(
          WithOptions(kIsWhole ? fmt::format("\\A(?:{})\\z", text) : last->text, options));
    } catch (const Error&) {
      last->pattern.reset();
    }
  }
  return last->pattern ? kFunction(call, row, *last->pattern, options)
                       : Value::Failure("has no valid pattern");
}

Value Matches(Call& call, size_t row, const Pattern& pattern, std::string_view /*options*/) {
  return Value::Truth(pattern.Find(call.arguments[0][row].View()));
}

template <bool kAll>
Value Extracted(Call& call, size_t row, const Pattern& pattern, std::string_view /*options*/) {
  constexpr int64_t kMostGroups = 9;
  const int64_t number = call.arguments.size() > 2 ? CountIn(call.arguments[2][row]) : 0;
  if (number < 0 || number > kMostGroups) return Value::Failure("takes a group from 0 to 9");
  const std::string_view text = call.arguments[0][row].View();
  std::array<std::string_view, kMostGroups + 1> room;
  const std::span groups = std::span(room).first(static_cast<size_t>(number) + 1);
  std::vector<Value> found;
  for (size_t from = 0; from <= text.size() && pattern.Find(text, groups, from);) {
    if (!kAll) return Value::Text(groups.back().empty() ? text.substr(0, 0) : groups.back());
    found.push_back(groups.back().data() != nullptr ? Value::Text(groups.back()) : Value::Null());
    from = static_cast<size_t>(groups[0].end() - text.begin());
    if (groups[0].empty())
      from += from < text.size() ? FirstCharacter(text.substr(from)).size() : 1;
  }
  if (!kAll) return Value::Text(text.substr(0, 0));
  const std::span<Value> items = call.arena->Values(found.size());
  std::ranges::copy(found, items.begin());
  return Value::List(items);
}

Value Rewritten(Call& call, size_t row, const Pattern& pattern, std::string_view options) {
  const std::string_view text = call.arguments[0][row].View();
  const std::string_view replacement = call.arguments[2][row].View();
  const bool is_global = options.find('g') != std::string_view::npos;
  if (is_global && text.size() * replacement.size() / 64 > call.arena->Limit()) throw Arena::Full();
  return Value::Text(call.arena->Keep(pattern.Replace(text, replacement, is_global)));
}

}  // namespace

std::vector<Overload> PatternBuiltins() {
  using enum Takes;
  return {{"like", {kText, kText, kText}, Always<CellKind::kBool>, StrictByRow<Like<false>>, 1},
          {"ilike", {kText, kText, kText}, Always<CellKind::kBool>, StrictByRow<Like<true>>, 1},
          {"regexp_matches",
           {kText, kText, kText},
           CheckingPattern<2, CellKind::kBool>,
           StrictByRow<WithPattern<2, false, Matches>>,
           1},
          {"regexp_full_match",
           {kText, kText, kText},
           CheckingPattern<2, CellKind::kBool>,
           StrictByRow<WithPattern<2, true, Matches>>,
           1},
          {"regexp_extract",
           {kText, kText, kWhole, kText},
           CheckingPattern<3, CellKind::kText>,
           StrictByRow<WithPattern<3, false, Extracted<false>>>,
           2},
          {"regexp_extract_all",
           {kText, kText, kWhole, kText},
           CheckingPattern<3, CellKind::kList>,
           StrictByRow<WithPattern<3, false, Extracted<true>>>,
           2},
          {"regexp_replace",
           {kText, kText, kText, kText},
           CheckingPattern<3, CellKind::kText>,
           StrictByRow<WithPattern<3, false, Rewritten>>,
           1}};
}

}  // namespace faro::expressions
