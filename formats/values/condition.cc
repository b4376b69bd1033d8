#include "formats/values/condition.h"

#include <fmt/format.h>

#include <cfloat>
#include <charconv>
#include <cmath>

#include "common/errors/error.h"

namespace faro {

using Operator = raw::CellTest::Operator;

namespace {

constexpr int kUnsure = 2;

template <class T>
int OrderOf(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace

Condition::Condition(const raw::CellTest& test, Column column, std::string zone)
    : test_(test), column_(std::move(column)), zone_(std::move(zone)) {
  if (test_.op == Operator::kMatches || test_.op == Operator::kDiffers) {
    pattern_.emplace(test_.value, " for " + column_.name);
    return;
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
  if (!is_date && number.digits.size() <= DBL_DIG && std::abs(number.exponent) < 100) {
    const std::string text =
        fmt::format("{}0{}e{}", number.negative ? "-" : "", number.digits, number.exponent);
    std::from_chars(text.data(), text.data() + text.size(), real_.emplace());
  }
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
    return pattern_->Find(cell.View()) == (test_.op == Operator::kMatches);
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

bool Condition::RuleOutBy(const Cell* cells, size_t stride, std::span<uint8_t> may_hold,
                          auto order_of) const {
  constexpr int kOfNull = 3;
  const std::array<uint8_t, 5> accepts = {Accepts(-1), Accepts(0), Accepts(1), 1,
                                          test_.op == Operator::kUnequal};
  int unsure = 0;
  for (size_t row = 0; row < may_hold.size(); ++row, cells += stride) {
    const int order = cells->IsNull() ? kOfNull : order_of(row, *cells);
    may_hold[row] &= accepts[static_cast<size_t>(ptrdiff_t{order} + 1)];
    unsure |= static_cast<int>(order == kUnsure) & may_hold[row];
  }
  return unsure == 0;
}

bool Condition::RuleOut(const Cell* cells, size_t stride, std::span<uint8_t> may_hold) const {
  const auto by = [&](auto order_of) { return RuleOutBy(cells, stride, may_hold, order_of); };
  if (pattern_) {
    for (size_t row = 0; row < may_hold.size(); ++row) {
      may_hold[row] = may_hold[row] != 0 && pattern_->Find(cells[row * stride].View()) ==
                                                (test_.op == Operator::kMatches);
    }
    return true;
  }
  if (test_.value.empty()) return false;
  if (const std::string_view value = text_.View(); column_.type == ColumnType::kText) {
    if (test_.op >= Operator::kLess)
      return by([=](size_t /*row*/, Cell cell) {
        return OrderOf(raw::ComparePadded(cell.View(), value), 0);
      });
    return by([=](size_t /*row*/, Cell cell) {
      return static_cast<int>(!raw::EqualPadded(value, cell.View()));
    });
  }
  const CellType& type = column_.cell_type;
  if (real_ && IsBinary(column_) && type.kind == CellKind::kReal &&
      ValueSize(type) == sizeof(double)) {
    return by([value = *real_](size_t /*row*/, Cell cell) {
      const auto real = detail::Load<double>(cell.data);
      return std::isfinite(real) ? OrderOf(real, value) : kUnsure;
    });
  }
  if (IsReadAsText(column_.type) || (column_.type == ColumnType::kDate && !zone_.empty()) ||
      value_key_.Size() != sizeof(uint64_t))
    return false;
  std::array<ShortNumber, raw::kBatchRecords> numbers;
  ReadShorts(column_, cells, stride, std::span(numbers).first(may_hold.size()));
  return by([&, value = raw::Prefix(value_key_.View().data(), sizeof(uint64_t))](size_t row,
                                                                                 Cell /*cell*/) {
    const bool is_word = numbers[row].places != kNotShort && FitsKeyWord(numbers[row]);
    return is_word ? OrderOf(KeyWord(numbers[row]), value) : kUnsure;
  });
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
