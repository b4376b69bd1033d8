#include "formats/tables/column_profile.h"

#include <faro/detail/describe.h>
#include <fmt/format.h>

namespace faro {
namespace {

using Trait = ColumnProfile::Trait;

// With 9 for each digit.
std::string ShapeOf(std::string_view text) {
  std::string shape(text);
  std::ranges::replace_if(shape, IsDigit, '9');
  return shape;
}

// A few numbers with short words between them, after at most a sign, a currency or a period's
// letter.
bool IsQuantity(std::string_view text) {
  const auto is_not_digit = [](char byte) { return !IsDigit(byte); };
  Scanner in{text};
  const std::string_view before = in.TakeAll(is_not_digit);
  const auto letters = std::ranges::count_if(before, IsLetter);
  const bool is_currency = letters <= 3 && (before.ends_with(' ') || before.ends_with('$'));
  const bool is_period = letters <= 2 &&
                         text.find_first_of(" ./-", before.size()) != std::string_view::npos &&
                         before.find_first_of("QHWv") == 0;
  if (in.rest.empty() || text.size() > 40 || before.size() > 6 ||
      (letters != 0 && !is_currency && !is_period) || before.starts_with('#'))
    return false;
  size_t words = 0;
  while (!in.TakeAll(IsDigit).empty()) {
    const std::string_view between = in.TakeAll(is_not_digit);
    if (between.size() > 16) return false;
    words += std::ranges::any_of(between, IsLetter) ? 1U : 0U;
  }
  return words <= 3;
}

// Bytes order texts of one shape, unless their year comes last.
bool EndsInYear(std::string_view shape) {
  return !shape.starts_with("9999") &&
         (shape.ends_with(" 9999") || shape.find('/') != std::string_view::npos);
}

}  // namespace

void ColumnProfile::Note(Trait trait, const ScannedRow& row, std::string_view text) {
  Sighting& sighting = sightings_.at(static_cast<size_t>(trait));
  if (sighting.count++ == 0)
    sighting = {1, std::string(text.substr(0, 100)), row.file->path, row.offset};
}

void ColumnProfile::Add(const ScannedRow& row, std::string_view text, bool is_number,
                        const DateNotes* date) {
  Note(Trait::kAny, row, text);
  if (is_number && unit_.empty()) unit_ = UnitOf(text);
  if (is_number || date != nullptr) Note(Trait::kValue, row, text);
  if (date != nullptr) AddDate(row, text, *date);
  if (!is_number && date == nullptr && !IsQuantity(text)) return;
  Note(Trait::kQuantity, row, text);
  const std::string shape = ShapeOf(text);
  if (first_shape_.empty()) first_shape_ = shape;
  if (shape != first_shape_ || EndsInYear(shape)) Note(Trait::kOddlyShaped, row, text);
}

void ColumnProfile::AddDate(const ScannedRow& row, std::string_view text, const DateNotes& date) {
  if (date.guessed_year != 0 && text.find_first_not_of("0123456789.") == std::string_view::npos) {
    const bool is_padded = text.size() == 8 && (text[0] == '0' || text[3] == '0');
    Note(is_padded ? Trait::kPaddedDate : Trait::kVersion, row, text);
  }
  if (date.guessed_year != 0)
    Note(date.year_may_be_day ? Trait::kDayOrYear : Trait::kSureYear, row, text);
  if (date.clock_parts != 0)
    Note(date.clock_parts == 2 ? Trait::kShortClock : Trait::kLongClock, row, text);
  if (date.zone == nullptr) return;
  if (first_region_.empty()) first_region_ = date.zone->region;
  if (date.zone->has_other_meanings) Note(Trait::kUnsureZone, row, text);
  if (date.zone->region != first_region_) Note(Trait::kOtherRegion, row, text);
}

std::vector<InferenceWarning> ColumnProfile::Doubts(const ChosenColumn& chosen,
                                                    const TableOptions& options) const {
  using enum Trait;
  const Column& column = chosen.column;
  // A type that the user gives settles what could be read in another way.
  const bool is_guessed =
      !column.spelling.empty() && chosen.request.guess != raw::ColumnRequest::Guess::kNone;
  const bool is_free_date = column.type == ColumnType::kDate && column.time_formats.empty();
  const bool looks_numeric =
      5 * Count(kQuantity) >= 4 * Count(kAny) || 3 * Count(kValue) >= Count(kAny);
  struct Rule {
    bool holds;
    Trait shown_by;
    std::string_view message;  // {0} is the example, and {1} the column's name.
    std::string_view fix;      // {0} is the column's spelling.
  };
  const auto rules = std::to_array<Rule>({
      {is_guessed && column.type == ColumnType::kText && looks_numeric && Count(kOddlyShaped) != 0,
       kOddlyShaped,
       "column {1} was ordered as text, with 10 before 9, but has cells such as {0} that look like "
       "numbers or times",
       "give {0}:natural to order runs of digits by value and ignore what units mean, "
       "--time-format if they are times, or {0}:text to keep this order"},
      {is_guessed && is_free_date && Count(kVersion) == Count(kValue) && !options.date_order,
       kVersion, "column {1} was read as dates, but {0} could be a version",
       "give {0}:natural for versions, or {0}:date for dates"},
      {is_free_date && Count(kDayOrYear) != 0 && Count(kSureYear) == 0, kDayOrYear,
       "{0} in column {1} was read as a month and a year, but could be a month and a day",
       "give its pattern, such as --time-format %b-%y for a year, or --time-format %b-%d for a "
       "day"},
      {is_free_date && Count(kShortClock) != 0 && Count(kLongClock) != 0, kShortClock,
       "{0} in column {1} was read as hours and minutes, but could be minutes and seconds",
       "add --time-format %H:%M:%S, and either --time-format %M:%S or --time-format %H:%M"},
      {is_guessed && column.type == ColumnType::kDate && Count(kUnsureZone) != 0 &&
           Count(kOtherRegion) != 0,
       kUnsureZone,
       "the zone of {0} in column {1} has several meanings: AST and CST were taken as North "
       "America's, BST as Britain's and IST as India's",
       "if that is right, give {0}:date; if not, write the zone as an offset"},
  });
  std::vector<InferenceWarning> doubts;
  for (const auto& [holds, shown_by, message, fix] : rules) {
    const Sighting& first = Of(shown_by);
    if (!holds || first.count == 0) continue;
    doubts.push_back({fmt::format(fmt::runtime(message), detail::Quote(first.example), column.name),
                      fmt::format(fmt::runtime(fix), column.spelling), first.path, first.offset});
  }
  return doubts;
}

}  // namespace faro
