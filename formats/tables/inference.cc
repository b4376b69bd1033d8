#include "formats/tables/inference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text/text.h"
#include "formats/tables/column_profile.h"
#include "formats/values/cell_reader.h"
#include "formats/values/date.h"
#include "formats/values/missing.h"

namespace faro {
namespace {

using Guess = raw::ColumnRequest::Guess;

// These may stand for no value, but only the user can say. They do not make their column text.
bool IsPlaceholder(std::string_view text) {
  return text == "-" || text == "?" || (text.size() == 3 && Fold(text) == "nil");
}

std::string TypeName(const Column& column) {
  if (column.type == ColumnType::kNumber)
    return column.mark == DecimalMark::kComma ? "numbers with a decimal comma" : "numbers";
  if (column.type != ColumnType::kDate) return "text";
  if (std::ranges::count(column.time_formats, kUnixSeconds) != 0) return "Unix seconds";
  if (std::ranges::count(column.time_formats, kUnixMilliseconds) != 0) return "Unix milliseconds";
  if (!column.time_formats.empty()) return "dates by --time-format";
  if (column.date_order == DateOrder::kUnsettled) return "dates";
  return column.date_order == DateOrder::kDayFirst ? "dates, day first" : "dates, month first";
}

// In a pattern, 9 stands for any digit.
bool StartsLike(std::string_view text, std::string_view pattern) {
  const auto shape = [](char byte) { return byte >= '0' && byte <= '9' ? '9' : byte; };
  return std::ranges::equal(text.substr(0, pattern.size()), pattern, {}, shape);
}

// In either order, and both as numbers.
bool StartsWithDayAndMonth(std::string_view date) {
  const size_t mark = date.find_first_of("/.-");
  return mark <= 2 && StartsLike(date.substr(mark + 1), "9");
}

bool MayStartWithShortYear(std::string_view date) {
  return StartsLike(date, "99-99-99") && !StartsLike(date, "99-99-999");
}

// Such as 4 March, or syslog's Mar 4 13:05:00, which cannot be read, but which byte order would
// jumble.
bool IsDateWithoutYear(std::string_view text) {
  std::string scratch;
  return text.size() < 40 && text.find_first_not_of("0123456789 -/.,:") != std::string_view::npos &&
         ParseDate(std::string(text) + " 2000", true, scratch);
}

// The pattern by which a number is a time from 2001 to 2096, or nothing.
std::string_view UnixPatternOf(std::string_view text) {
  if (text.find_first_not_of("0123456789.") != std::string_view::npos || text[0] < '1' ||
      text[0] > '3')
    return {};
  const size_t digits = std::min(text.find('.'), text.size());
  return digits == 10 ? kUnixSeconds : digits == 13 ? kUnixMilliseconds : "";
}

struct SeenCell {
  const TableFile* file;
  uint64_t row_offset;
  std::string_view text;
};

// What a column's values say for one type, and for each of its two conventions.
class ReadingCounts {
 public:
  // Returns whether it fits.
  bool Add(const Readings& readings, const SeenCell& cell) {
    if (!readings.Fits()) return false;
    ++fitting_;
    const bool has_third_reading = readings.first && MayStartWithShortYear(cell.text);
    only_first_ += readings.second || has_third_reading ? 0 : 1;
    only_second_ += readings.first ? 0 : 1;
    if (!doubt_ && (readings.Differ() || has_third_reading))
      doubt_ = {cell.file, cell.row_offset, std::string(cell.text)};
    return true;
  }

  uint64_t Fitting() const { return fitting_; }

  // Whether it is the first convention, if any value fits only one.
  std::optional<bool> Verdict() const {
    if (only_first_ + only_second_ == 0) return std::nullopt;
    return only_first_ >= only_second_;
  }

  bool InDoubt() const { return doubt_ && !Verdict(); }

  [[noreturn]] void Refuse(const Column& column) const {
    throw ErrorAt(doubt_->file->path, doubt_->offset,
                  FatalError(DescribeAmbiguity(column, doubt_->text),
                             MayStartWithShortYear(doubt_->text)
                                 ? "if its year is first, add --time-format %y-%m-%d"
                             : doubt_->text.find_first_not_of("0123456789.") == std::string::npos &&
                                     column.type == ColumnType::kDate
                                 ? "if it is a version, give the column the type :natural"
                                 : ""));
  }

  // Makes light of values such as 1.234, where a point is the natural reading.
  void ForgetDoubtWithoutComma() {
    if (doubt_ && doubt_->text.find(',') == std::string::npos) doubt_.reset();
  }

 private:
  struct Example {
    const TableFile* file;
    uint64_t offset;
    std::string text;
  };

  uint64_t fitting_ = 0;
  uint64_t only_first_ = 0;
  uint64_t only_second_ = 0;
  std::optional<Example> doubt_;
};

class ColumnSample {
 public:
  ColumnSample(ChosenColumn& chosen, const TableOptions& given, bool has_semicolons,
               bool may_have_units)
      : chosen_(chosen),
        column_(chosen.column),
        guess_(chosen.request.guess),
        given_(given),
        point_is_natural_(!has_semicolons),
        may_have_units_(may_have_units) {
    column_.century = given.century;
    by_pattern_ = column_;
    by_pattern_.time_formats = given.time_formats;
  }

  void See(const ScannedRow& row, Cell own, bool in_sample) {
    const SeenCell cell{row.file, row.offset, Trim(own.View())};
    if (in_sample && IsMissingWord(cell.text)) profile_.AddMissing(row, cell.text);
    if (cell.text.empty() || IsMissingWord(cell.text) || IsPlaceholder(cell.text)) return;
    const bool votes = in_sample || values_ == 0;
    const bool is_number = (votes || type_ == ColumnType::kNumber) &&
                           numbers_.Add(cells_.ReadBothWays(ColumnType::kNumber, cell.text), cell);
    const bool is_date =
        (votes || type_ == ColumnType::kDate) &&
        dates_.Add(cells_.ReadBothWays(ColumnType::kDate, cell.text, column_), cell);
    if (point_is_natural_) numbers_.ForgetDoubtWithoutComma();
    if (!votes) return;
    profile_.Add(row, cell.text, is_number, is_date ? &cells_.Notes() : nullptr);
    if (!given_.time_formats.empty() &&
        cells_.ReadBothWays(ColumnType::kDate, cell.text, by_pattern_).Fits())
      ++patterned_;
    if (values_ == 0 && !is_date) {
      unix_pattern_ = UnixPatternOf(cell.text);
    } else if (!unix_pattern_.empty() && unix_pattern_ != UnixPatternOf(cell.text)) {
      unix_pattern_ = {};
    }
    truths_ += ParseTruth(cell.text) ? 1U : 0U;
    yearless_ += !is_date && IsDateWithoutYear(cell.text) ? 1U : 0U;
    if (++values_ == 1) {
      first_is_text_ = !is_number && !is_date && patterned_ == 0;
      needs_order_ = StartsWithDayAndMonth(cell.text) && is_date && cells_.Notes().clock_parts == 0;
    }
    type_ = LikeliestType();
  }

  bool WantsMore() const {
    // A log may open with a great many rows of 01/01/2024, which raise no doubt and settle nothing.
    const bool lacks_order = type_ == ColumnType::kDate && needs_order_ && !given_.date_order &&
                             !dates_.Verdict() && !FollowsPattern();
    return (values_ == 0 && guess_ != Guess::kNone) || (lacks_order && guess_ != Guess::kLoosely) ||
           Doubted() != nullptr;
  }

  // The patterns are for the columns of which they fit some values, and at least as many as fit
  // without.
  bool FollowsPattern() const {
    return patterned_ != 0 && (patterned_ >= dates_.Fitting() || 2 * patterned_ > values_);
  }

  void Report(bool saw_all, Findings& findings) const {
    std::string note = fmt::format("{} as {}", column_.name, TypeName(column_));
    if (const uint64_t missing = profile_.Count(ColumnProfile::Trait::kMissing);
        missing != 0 && type_ != ColumnType::kText) {
      note +=
          fmt::format(", with {} missing ({}){}", FormatCount(static_cast<int64_t>(missing)),
                      profile_.Example(ColumnProfile::Trait::kMissing),
                      saw_all ? "" : fmt::format(" in the first {}", Plural(kRowsForTypes, "row")));
    }
    const bool is_loose = guess_ == Guess::kLoosely;
    if (is_loose &&
        (type_ == ColumnType::kText || profile_.Count(ColumnProfile::Trait::kMissing) == 0))
      return;
    if (std::ranges::count(findings.notes, note) == 0) findings.notes.push_back(note);
    if (is_loose) return;
    if (first_is_text_ && may_have_units_ && type_ != ColumnType::kText) {
      findings.doubts.push_back(
          {fmt::format("the first row has a word in column {}, and could be a second header row",
                       column_.name),
           "add --header-rows 2 if it is one, or --header-rows 1 if it is data"});
    }
    std::ranges::move(profile_.Doubts(chosen_, given_), std::back_inserter(findings.doubts));
  }

  void Conclude() const {
    Column& column = column_;
    if (type_ == ColumnType::kDate && FollowsPattern()) {
      column.time_formats = given_.time_formats;
    } else if (type_ == ColumnType::kDate && !unix_pattern_.empty()) {
      column.time_formats = {std::string(unix_pattern_)};
    }

    if (type_ == ColumnType::kNumber && !column.spelling.empty()) column.unit = profile_.Unit();
    column.type = type_;
    if (2 * truths_ > values_)
      column.value_type.kind = CellKind::kBool;  // So that they can be summed.
    if (const ReadingCounts* doubted = Doubted()) doubted->Refuse(column);
    const auto point = numbers_.Verdict();
    const DecimalMark open_mark =
        point_is_natural_ ? DecimalMark::kPointAssumed : DecimalMark::kUnsettled;
    column.mark = given_.mark.value_or(!point   ? open_mark
                                       : *point ? DecimalMark::kPoint
                                                : DecimalMark::kComma);
    const auto day_first = dates_.Verdict();
    column.date_order = given_.date_order.value_or(!day_first   ? DateOrder::kUnsettled
                                                   : *day_first ? DateOrder::kDayFirst
                                                                : DateOrder::kMonthFirst);
  }

 private:
  bool MayBeText() const { return guess_ == Guess::kAny || guess_ == Guess::kLoosely; }

  ColumnType LikeliestType() const {
    if (guess_ == Guess::kNone) return column_.type;
    const uint64_t dates = std::max(dates_.Fitting() + yearless_, patterned_);

    const bool is_text =
        column_.cell_type.kind == CellKind::kText && IsDeclared(column_.cell_type) && MayBeText();
    const uint64_t numbers = is_text ? 0 : numbers_.Fitting();
    if (2 * patterned_ > values_ || (guess_ == Guess::kDateOrNumber && !unix_pattern_.empty()))
      return ColumnType::kDate;
    const bool is_date = guess_ == Guess::kDateOrNumber ? dates >= numbers : dates > numbers;
    const uint64_t votes = 2 * std::max(dates, numbers) + (first_is_text_ ? 0 : 1);
    if ((votes <= values_ || dates + numbers == 0) && MayBeText()) return ColumnType::kText;
    return is_date ? ColumnType::kDate : ColumnType::kNumber;
  }

  const ReadingCounts* Doubted() const {
    if (guess_ == Guess::kLoosely) return nullptr;
    if (type_ == ColumnType::kNumber && !given_.mark && numbers_.InDoubt()) return &numbers_;
    if (type_ == ColumnType::kDate && !given_.date_order && dates_.InDoubt() && !FollowsPattern())
      return &dates_;
    return nullptr;
  }

  const ChosenColumn& chosen_;
  Column& column_;
  Column by_pattern_;
  Guess guess_;
  TableOptions given_;
  bool point_is_natural_;
  bool may_have_units_;
  ColumnType type_ = column_.type;
  uint64_t values_ = 0;
  uint64_t truths_ = 0;
  uint64_t yearless_ = 0;
  uint64_t patterned_ = 0;
  std::string_view unix_pattern_;  // That all values fit, where a time is asked for.
  bool first_is_text_ = false;
  bool needs_order_ = false;
  ReadingCounts numbers_;
  ReadingCounts dates_;
  ColumnProfile profile_;
  CellReader cells_;
};

}  // namespace

void InferReadings(const Table& table, TableOptions options, std::vector<ChosenColumn>& columns,
                   Findings& findings) {
  // Semicolons are the sign of a country whose point separates thousands, and whose day is first.
  const auto uses_semicolons = [](const Table::File& file) {
    return file.shape.dialect.delimiter == ';';
  };
  const bool has_semicolons = std::ranges::any_of(table.Files(), uses_semicolons);
  if (has_semicolons && !std::ranges::all_of(table.Files(), uses_semicolons)) {
    // One file is then no guide to another, so each value must speak for itself.
    options.mark = options.mark.value_or(DecimalMark::kUnsettled);
    options.date_order = options.date_order.value_or(DateOrder::kUnsettled);
  }
  std::vector<ColumnSample> samples;
  std::vector<ChosenColumn> scanned;
  for (ChosenColumn& chosen : columns) {
    if (ReadAsDeclared(chosen.request, chosen.column)) continue;
    TableOptions given = options;
    if (chosen.column.cell_type.kind == CellKind::kJson) given.mark = DecimalMark::kPoint;
    samples.emplace_back(chosen, given, has_semicolons, table.Files()[0].shape.may_have_units);
    scanned.push_back(chosen);
  }
  if (samples.empty()) return;
  uint64_t seen = 0;
  ScanRows(table, std::move(scanned), options.memory, [&](const ScannedRow& row) {
    const bool in_sample = ++seen <= kRowsForTypes;
    for (size_t i = 0; i < samples.size(); ++i) {
      if (in_sample || samples[i].WantsMore()) samples[i].See(row, row.cells[i], in_sample);
    }
    return in_sample || std::ranges::any_of(samples, &ColumnSample::WantsMore);
  });
  for (const ColumnSample& sample : samples) {
    sample.Conclude();
    sample.Report(seen <= kRowsForTypes, findings);
    findings.follows_pattern = findings.follows_pattern || sample.FollowsPattern();
  }
  findings.has_seen_rows = findings.has_seen_rows || seen != 0;
}

}  // namespace faro
