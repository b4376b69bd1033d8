#include "query/plan/column_spec.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "common/errors/error.h"
#include "common/text/text.h"

namespace faro::query {
namespace {

struct PeriodName {
  std::string_view word;
  std::string_view suffix;  // After a number.
  Period period;
};

constexpr auto kPeriodNames =
    std::to_array<PeriodName>({{"second", "s", {raw::TimeUnit::kSecond}},
                               {"minute", "m", {raw::TimeUnit::kMinute}},
                               {"minute", "min", {raw::TimeUnit::kMinute}},
                               {"hour", "h", {raw::TimeUnit::kHour}},
                               {"day", "d", {raw::TimeUnit::kDay}},
                               {"week", "w", {raw::TimeUnit::kWeek}},
                               {"month", "mo", {raw::TimeUnit::kMonth}},
                               {"quarter", "q", {raw::TimeUnit::kMonth, 3}},
                               {"year", "y", {raw::TimeUnit::kYear}}});

// Takes a type, a time bucket or a direction off the end.
bool TakeSuffix(std::string_view& text, ColumnSpec& spec) {
  static const std::map<std::string, raw::ColumnType> kTypes = {
      {"text", raw::ColumnType::kText},
      {"num", raw::ColumnType::kNumber},
      {"date", raw::ColumnType::kDate},
      {"natural", raw::ColumnType::kNatural},
      {"fold", raw::ColumnType::kFolded}};

  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  const std::string word = Fold(text.substr(colon + 1));
  if (!spec.type && kTypes.contains(word)) {
    spec.type = kTypes.at(word);
  } else if (!spec.type && ParsePeriod(word)) {
    spec.type = raw::ColumnType::kDate;
    spec.bucket = ParsePeriod(word);
  } else if (!spec.descending && (word == "asc" || word == "desc")) {
    spec.descending = word == "desc";
  } else {
    return false;
  }
  text = text.substr(0, colon);
  return true;
}

// Longer ones first.
using enum raw::CellTest::Operator;
constexpr auto kOperators =
    std::to_array<std::pair<std::string_view, raw::CellTest::Operator>>({{"!=", kUnequal},
                                                                         {"<>", kUnequal},
                                                                         {"<=", kAtMost},
                                                                         {">=", kAtLeast},
                                                                         {"!~", kDiffers},
                                                                         {"==", kEqual},
                                                                         {"=", kEqual},
                                                                         {"<", kLess},
                                                                         {">", kGreater},
                                                                         {"~", kMatches}});

std::string ValueIn(std::string_view text, bool is_spaced) {
  if (is_spaced) text = Trim(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

// Leaves in `text` what it took for the name.
std::optional<ColumnSpec> ParseOne(const ColumnNames& table, std::string_view& text) {
  ColumnSpec spec;
  do {
    if (const auto index = table.find(text)) {
      spec.index = *index;
      return spec;
    }
  } while (TakeSuffix(text, spec));
  return std::nullopt;
}

// Whether the text is a column, an operator and more.
bool StartsWithTest(const ColumnNames& table, std::string_view text) {
  const size_t sign = text.find_first_of("=!<>~");
  std::string_view name = Trim(text.substr(0, sign));
  if (name.starts_with('(')) name.remove_prefix(1);
  return sign != std::string_view::npos && ParseOne(table, name);
}

// In `k=a or k=b`, the value would be all after the first sign. `shop=Salt and Pepper` is meant so.
void RefuseSecondTest(const ColumnNames& table, std::string_view condition, std::string_view value,
                      std::string_view flag) {
  value = Trim(value);
  if ((value.starts_with('"') || value.starts_with('\'')) &&
      value.find(value[0], 1) == value.size() - 1)
    return;
  for (const std::string_view word :
       {" or ", " OR ", " Or ", "||", " | ", " and ", " AND ", " And ", "&&", " & "}) {
    for (size_t at = value.find(word); at != std::string_view::npos;
         at = value.find(word, at + 1)) {
      if (!StartsWithTest(table, value.substr(at + word.size()))) continue;
      throw UsageError(
          fmt::format("{} takes one condition, and {} joins two", flag, raw::Quote(condition)),
          "for both, give each its own flag; for one of several values, write 'COLUMN~^(a|b)$'; "
          "if it is all one value, put quotes around that");
    }
  }
}

// It returns only if the column is a field that the table has now found.
void RequireOne(const ColumnNames& table, std::string_view text, std::string_view flag) {
  ParseOne(table, text);
  const size_t colon = text.rfind(':');
  std::string_view before = text.substr(0, colon);
  if (colon == std::string_view::npos || !ParseOne(table, before)) {
    table.require(text, flag);
    return;
  }
  throw UsageError(
      fmt::format("{} cannot follow {} in {}", raw::Quote(text.substr(colon)), before, flag),
      "write COLUMN[:text|num|date|natural|fold][:asc|desc], or for a time "
      "COLUMN:second|minute|hour|day|week|month|quarter|year, or a width such as COLUMN:15m");
}

}  // namespace

std::vector<ColumnSpec> ParseColumns(const ColumnNames& table, std::string_view text,
                                     std::string_view flag) {
  std::vector<ColumnSpec> specs;
  for (;;) {
    // The longest start that is a column.
    size_t size = text.size();
    for (;;) {
      std::string_view start = text.substr(0, size);
      if (const auto spec = ParseOne(table, start)) {
        specs.push_back(*spec);
        break;
      }
      const size_t comma = text.substr(0, size).rfind(',');
      if (comma == std::string_view::npos) {
        RequireOne(table, text.substr(0, size), flag);
      } else {
        size = comma;
      }
    }
    if (size == text.size()) return specs;
    text.remove_prefix(size + 1);
  }
}

std::optional<TestSpec> ParseTest(const ColumnNames& table, std::string_view text,
                                  std::string_view flag) {
  if (std::string_view whole = text; ParseOne(table, whole)) return std::nullopt;
  // A name may hold an operator's signs too, so the first that follows a column counts.
  std::optional<std::string_view> unknown;
  for (size_t at = 1; at < text.size(); ++at) {
    const auto* const op = std::ranges::find_if(
        kOperators, [&](const auto& each) { return text.substr(at).starts_with(each.first); });
    if (op == kOperators.end()) continue;
    std::string_view name = Trim(text.substr(0, at));
    if (!unknown) unknown = name;
    const auto column = ParseOne(table, name);
    if (!column) continue;
    const std::string_view value = text.substr(at + op->first.size());
    RefuseSecondTest(table, text, value, flag);
    return TestSpec{*column, {op->second, ValueIn(value, text[at - 1] == ' ')}};
  }
  if (!unknown) return std::nullopt;
  RequireOne(table, *unknown, flag);
  return ParseTest(table, text, flag);
}

Period ParsePeriod(std::string_view word) {
  constexpr uint32_t kWidest = 100'000;
  uint32_t count = 1;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
  const std::string_view unit(end, word.end());
  for (const auto& [name, suffix, period] : kPeriodNames) {
    if (unit != name && (unit == word || (unit != suffix && unit != std::string(name) + 's')))
      continue;
    if (error == std::errc::result_out_of_range || count == 0 || count > kWidest) {
      throw UsageError(
          fmt::format("the width {} is not from 1 to the limit of {}", word, FormatCount(kWidest)),
          "give it in a larger unit");
    }
    return {period.unit, period.count * count};
  }
  return {};
}

std::string NameOf(Period bucket) {
  const auto* named = std::ranges::find(kPeriodNames, bucket, &PeriodName::period);
  if (named != kPeriodNames.end()) return std::string(named->word);
  return fmt::format(
      "{}{}", bucket.count,
      std::ranges::find(kPeriodNames, Period{bucket.unit}, &PeriodName::period)->suffix);
}

void AddPossibleNames(std::string_view text, std::set<std::string>& names) {
  // What follows an operator is a value, which would make a row pass for the header.
  constexpr std::string_view kMarks = ",:=!<>~";
  for (size_t begin = 0; begin < text.size();
       begin = std::min(text.find_first_of(",:", begin), text.size()) + 1) {
    for (size_t end = begin; end < text.size();) {
      end = std::min(text.find_first_of(kMarks, end + 1), text.size());
      const std::string name = Fold(text.substr(begin, end - begin));
      if (name.find_first_not_of("0123456789,:") != std::string::npos) names.insert(name);
    }
  }
}

}  // namespace faro::query
