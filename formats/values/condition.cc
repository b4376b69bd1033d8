#include "formats/values/condition.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "common/errors/error.h"

namespace faro {

using Operator = raw::CellTest::Operator;

namespace {

// RE2 matches no byte that is not UTF-8, so in such a cell each byte is a character of Latin-1.
bool HasMatch(std::string_view cell, const RE2& pattern) {
  if (simdjson::validate_utf8(cell.data(), cell.size()))
    return RE2::PartialMatch({cell.data(), cell.size()}, pattern);
  std::string text;
  for (const char each : cell) {
    const auto byte = static_cast<uint8_t>(each);
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return RE2::PartialMatch(text, pattern);
}

}  // namespace

Condition::Condition(const raw::CellTest& test, Column column, std::string zone)
    : test_(test), column_(std::move(column)), zone_(std::move(zone)) {
  if (test_.op == Operator::kMatches || test_.op == Operator::kDiffers) {
    pattern_ = std::make_shared<RE2>(test_.value, RE2::Quiet);
    if (pattern_->ok()) return;
    throw UsageError(fmt::format("{} is no pattern for {}: {}", raw::Quote(test_.value),
                                 column_.name, pattern_->error()),
                     "write it in RE2's syntax, with \\ before a sign that stands for itself");
  }
  if (!test_.value.empty()) ReadValue();
}

// A command need not write a value as its table does.
void Condition::ReadValue() {
  CellReader reader;
  if (IsReadAsText(column_.type)) {
    const CellType& type = column_.cell_type;
    // Such cells have one spelling, whichever the user writes.
    if (IsDeclared(type) && (type.kind == CellKind::kUuid || type.kind == CellKind::kBool))
      test_.value = Fold(test_.value);
    if (column_.type == ColumnType::kCategory && test_.op >= Operator::kLess &&
        std::ranges::count(type.categories, test_.value) == 0) {
      throw UsageError(
          fmt::format("{} is not a category of column {}", raw::Quote(test_.value), column_.name),
          fmt::format("they are {:.500}", fmt::to_string(fmt::join(type.categories, ", "))));
    }
    text_.Add(test_.value);
    reader.AddSortKey(column_, false, Cell::Of(text_.View()), value_key_);
    return;
  }
  const bool is_date = column_.type == ColumnType::kDate;
  Readings readings = reader.ReadBothWays(column_.type, Trim(test_.value), column_);
  if (!readings.Fits()) readings = reader.ReadBothWays(column_.type, Trim(test_.value));
  if (!readings.Fits()) {
    throw UsageError(fmt::format("column {} holds {}, and {} is not one", column_.name,
                                 is_date ? "dates" : "numbers", raw::Quote(test_.value)),
                     fmt::format("to compare it as text, write {}:text", column_.name));
  }
  if (readings.Differ() && (is_date ? column_.date_order == DateOrder::kUnsettled
                                    : column_.mark == DecimalMark::kUnsettled))
    throw UsageError(DescribeAmbiguity(column_, test_.value));
  const bool prefers_second =
      is_date ? column_.date_order == DateOrder::kMonthFirst : column_.mark == DecimalMark::kComma;
  const std::optional<Number>& chosen =
      !readings.first || (prefers_second && readings.second) ? readings.second : readings.first;
  const Number number = chosen.value_or(Number());
  value_key_.Extend(EncodeNumber(value_key_.Room(EncodedSize(number)), number));
  if (!is_date || zone_.empty() || reader.Notes().has_zone || !reader.Notes().has_day) return;
  std::string digits;
  const Number instant = FromLocalTime(number, zone_, digits);
  instant_key_.Extend(EncodeNumber(instant_key_.Room(EncodedSize(instant)), instant));
}

std::optional<int> Condition::Compare(Cell cell, CellReader& reader) {
  if (cell.IsNull()) return std::nullopt;
  if (column_.type == ColumnType::kText || (IsReadAsText(column_.type) && cell.size == 0))
    return cell.View().compare(test_.value);
  key_.Clear();
  if (!reader.AddSortKey(column_, false, Cell::Of(cell.View()), key_)) return std::nullopt;
  const bool is_instant =
      instant_key_.Size() != 0 && reader.ClockOf(column_, cell.View()) != CellReader::Clock::kDate;
  return raw::ComparePadded(key_.View(), (is_instant ? instant_key_ : value_key_).View());
}

bool Condition::Equals(Cell cell, CellReader& reader) {
  if (test_.value.empty()) return IsMissing(column_, cell);
  try {
    return Compare(cell, reader) == 0;
  } catch (const BadRecord&) {
    return false;
  }
}

bool Condition::Holds(Cell cell, CellReader& reader) {
  if (pattern_) {
    return HasMatch(cell.View(), *pattern_) == (test_.op == Operator::kMatches);
  }
  if (test_.op == Operator::kEqual || test_.op == Operator::kUnequal)
    return Equals(cell, reader) == (test_.op == Operator::kEqual);
  const std::optional<int> order = Compare(cell, reader);
  return order && Accepts(*order);
}

// Takes how a cell compares with the value.
bool Condition::Accepts(int order) const {
  using enum raw::CellTest::Operator;
  if (order == 0) return test_.op == kEqual || test_.op == kAtMost || test_.op == kAtLeast;
  if (test_.op == kEqual || test_.op == kUnequal) return test_.op == kUnequal;
  return (order < 0) == (test_.op == kLess || test_.op == kAtMost);
}

void Condition::RuleOut(const Cell* cells, size_t stride, std::span<uint8_t> may_hold) const {
  if (pattern_ || test_.value.empty()) return;
  const std::array<uint8_t, 3> accepts = {Accepts(-1), Accepts(0), Accepts(1)};
  if (column_.type == ColumnType::kText && test_.op == Operator::kEqual) {
    const std::string_view value = text_.View();
    for (uint8_t& flag : may_hold) {
      flag &= static_cast<uint8_t>(cells->size == value.size() &&
                                   raw::EqualPadded(cells->View(), value));
      cells += stride;
    }
    return;
  }
  const bool is_short = column_.type == ColumnType::kNumber || (IsBinary(column_) && zone_.empty());
  if (!is_short || !HasFastPath(column_) || value_key_.Size() != sizeof(uint64_t)) return;
  std::array<ShortNumber, raw::kBatchRecords> room;
  const std::span numbers = std::span(room).first(may_hold.size());
  IsBinary(column_) ? ReadShortBinaries(column_.cell_type, cells, stride, numbers)
                    : ParseShortNumbers(cells, stride, SureMark(column_), numbers);
  const uint64_t value = raw::Prefix(value_key_.View().data(), sizeof value);
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row].places == kNotShort || !FitsKeyWord(numbers[row])) continue;
    const uint64_t word = KeyWord(numbers[row]);
    may_hold[row] &= accepts[(word >= value ? 1U : 0U) + (word > value ? 1U : 0U)];
  }
}

bool Condition::MayHoldBetween(Cell least, Cell most) try {
  if (pattern_ || test_.op == Operator::kUnequal || test_.value.empty()) return true;
  CellReader reader;
  const bool has_less = Compare(least, reader).value_or(-1) < (test_.op == Operator::kLess ? 0 : 1);
  const bool has_greater =
      Compare(most, reader).value_or(1) > (test_.op == Operator::kGreater ? 0 : -1);
  if (test_.op == Operator::kEqual) return has_less && has_greater;
  return test_.op == Operator::kLess || test_.op == Operator::kAtMost ? has_less : has_greater;
} catch (const Error&) {
  return true;
}

}  // namespace faro
