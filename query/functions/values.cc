#include "query/functions/values.h"

#include <faro/time.h>
#include <fmt/format.h>

#include <cmath>

#include "common/errors/error.h"
#include "formats/columns/widening.h"
#include "formats/values/cell_kind.h"
#include "formats/values/typed_cell.h"

namespace faro::query {
namespace {

using Form = raw::ColumnRequest::Form;

constexpr size_t kSizeToSeconds = 19;  // Of 2024-03-01 13:05:00.
constexpr uint32_t kPlacesOfMicros = 6;
constexpr size_t kSizeToMicros = kSizeToSeconds + 1 + kPlacesOfMicros;

bool IsInfinite(std::string_view number) { return Fold(number).find("inf") != std::string::npos; }

// Python 3.9 reads no fraction but of three or six digits.
void PadFraction(ByteBuilder& time) {
  if (time.Size() > kSizeToSeconds) time.Add({"000000", kSizeToMicros - time.Size()});
}

// A sum is declared, and yet has whatever digits its terms had.
bool AreCellsDeclared(const Passed& passed) {
  const CellType& cells = passed.column.cell_type;
  const CellType& values = passed.column.value_type;
  if (cells.form == CellForm::kJson) return IsNested(values.kind);
  return IsDeclared(cells) && (cells.kind == values.kind || !passed.is_given) &&
         (cells.form == CellForm::kBinary || !IsNumeric(cells.kind));
}

ArrayBuilder ArrayFor(const Passed& passed, bool for_arrow) {
  CellType type = passed.column.value_type;
  if (AreCellsDeclared(passed)) return {type, ArrayBuilder::Layout::kArrow, passed.column.name};
  type.form = CellForm::kText;
  type.decimal_comma = false;
  const bool stays_text =
      !for_arrow &&
      (IsTimestamp(type.kind) || type.kind == CellKind::kDecimal || type.kind == CellKind::kJson);
  return {type, stays_text ? ArrayBuilder::Layout::kAsCells : ArrayBuilder::Layout::kArrow,
          passed.column.name};
}

}  // namespace

ValueColumn::ValueColumn(const Passed& passed, bool for_arrow, raw::Host host)
    : passed_(passed),
      column_(passed.column),
      kind_(column_.value_type.kind),
      for_arrow_(for_arrow),
      is_declared_(AreCellsDeclared(passed)),
      host_(host),
      array_(ArrayFor(passed, for_arrow)) {}

[[gnu::flatten]] void ValueColumn::Add(Cell cell) {
  if (is_declared_ || cell.IsNull()) {
    array_.Add(cell);
  } else if (!AddQuickly(cell)) {
    AddCarefully(cell);
  }
}

template <class Value>
void ValueColumn::AddValue(Value value) {
  std::array<char, raw::kPadding> padded;
  std::memcpy(padded.data(), &value, sizeof value);
  array_.AddValue(padded.data());
}

// For a cell that is known to be a time: takes it if Python can read it as it is written.
inline bool ValueColumn::AddIsoTime(std::string_view padded) {
  const size_t size = padded.size();
  if (size < kSizeToSeconds || size > kSizeToMicros || padded[4] != '-' || padded[7] != '-' ||
      padded[13] != ':' || padded[16] != ':' || padded[17] == '6' ||
      (padded[11] == '2' && padded[12] == '4'))
    return false;
  std::array<char, kSizeToMicros + raw::kPadding> text;
  std::memcpy(text.data(), padded.data(), kSizeToMicros);
  if (size != kSizeToSeconds) {
    if (padded[kSizeToSeconds] != '.' ||
        !std::ranges::all_of(padded.substr(kSizeToSeconds + 1), IsDigit))
      return false;
    std::memset(text.data() + size, '0', kPlacesOfMicros);
  }
  array_.AddText({text.data(), size == kSizeToSeconds ? size : kSizeToMicros});
  return true;
}

[[gnu::always_inline]] inline bool ValueColumn::AddQuickly(Cell cell) {
  if (IsBinary(column_)) return false;
  const std::string_view padded = cell.View();
  if (kind_ == CellKind::kText) {
    array_.AddText(padded);
    return true;
  }
  ShortNumber number;
  if (cell.kind != CellKind::kUnknown) return false;
  switch (kind_) {
    case CellKind::kInteger:
      if (StartsLikeCode(padded) || !ReadShort(column_, padded, number) || number.places != 0)
        return false;
      AddValue(number.units);
      return true;
    case CellKind::kReal:
      if (StartsLikeCode(padded) || !ReadShort(column_, padded, number)) return false;
      AddValue(Read(Form::kReal, padded));
      return true;
    case CellKind::kTime:
      if (!HasFastPath(column_)) return false;
      if (for_arrow_) return array_.AddParsed(padded);
      return (passed_.is_sorted || moments_(padded, number)) && AddIsoTime(padded);
    default:
      return false;
  }
}

[[gnu::noinline]] void ValueColumn::AddCarefully(Cell cell) try {
  const bool is_missing =
      IsMissing(column_, cell) || (!IsBinary(column_) && IsMissingWord(Trim(cell.View())));
  const CellKind own = !passed_.is_given ? KindOfCell(cells_, column_, cell, false)
                       : is_missing      ? CellKind::kUnknown
                                         : kind_;
  if (own == CellKind::kUnknown) return array_.AddNull();
  // A time with no zone is in UTC, so one with a zone can join it.
  const bool fits = WiderKind(kind_, own) == kind_ ||
                    (kind_ == CellKind::kTime && own == CellKind::kZonedTime) ||
                    (kind_ == CellKind::kDecimal && own == CellKind::kReal);
  const bool is_long =
      kind_ == CellKind::kInteger && own == kind_ && !passed_.is_given &&
      cells_.Read(column_, cell.View()).value_or(Number()).digits.size() > ShortNumber::kMostDigits;
  if (for_arrow_ || (fits && !is_long)) {
    AddAsOwnKind(cell.View());
  } else {
    AddOther(own, TextAs(own, cell.View()));
  }
  if (const auto doubt = cells_.TakeDoubt()) host_.Doubt(doubt->first, doubt->second);
} catch (const Error& error) {
  if (for_arrow_) throw Error(error.what());
  if (passed_.is_key && !passed_.is_given) {
    AddOther(CellKind::kText, cell.View());
  } else {
    AddOther(CellKind::kUnknown,
             fmt::format("{}{}{}", error.what(), '\0', TextAs(CellKind::kText, cell.View())));
  }
}

void ValueColumn::AddAsOwnKind(std::string_view cell) {
  if (Type().form != CellForm::kBinary || Type().kind == CellKind::kText)
    return array_.AddText(TextAs(kind_, cell));
  if (kind_ == CellKind::kDecimal) return array_.Add(Cell::Of(TextAs(kind_, cell)));
  if (kind_ == CellKind::kBool) return array_.AddBool(Read(Form::kBool, cell) != 0);
  if (kind_ == CellKind::kReal && IsInfinite(cell))
    return AddValue(Trim(cell).starts_with('-') ? -HUGE_VAL : HUGE_VAL);
  if (IsNumeric(kind_))
    return AddValue(Read(kind_ == CellKind::kInteger ? Form::kInteger : Form::kReal, cell));
  if (!IsBinary(column_) && HasFastPath(column_) && array_.AddParsed(cell)) return;
  const Time time{std::chrono::microseconds(static_cast<int64_t>(Read(Form::kMicroseconds, cell)))};
  AddValue(kind_ == CellKind::kDate
               ? int64_t{std::chrono::floor<std::chrono::days>(time).time_since_epoch().count()}
               : time.time_since_epoch().count() * kPowersOfTen[Type().places - kPlacesOfMicros]);
}

[[gnu::noinline]] uint64_t ValueColumn::Read(Form form, std::string_view cell) {
  static const auto kRequests = [] {
    std::array<raw::ColumnRequest, static_cast<size_t>(Form::kBool) + 1> requests;
    for (size_t i = 0; i < requests.size(); ++i) requests[i].form = static_cast<Form>(i);
    return requests;
  }();
  return ReadTypedCell(cells_, kRequests[static_cast<size_t>(form)], column_, cell).value_or(0);
}

std::string_view ValueColumn::TextAs(CellKind kind, std::string_view cell) {
  text_.Clear();
  if (kind == CellKind::kTime || kind == CellKind::kZonedTime) {
    const Time time{
        std::chrono::microseconds(static_cast<int64_t>(Read(Form::kMicroseconds, cell)))};
    text_.Extend(raw::FormatNumber(text_.Room(raw::kMaxNumberWidth), time) - 1);  // Without its Z.
    PadFraction(text_);
    if (kind == CellKind::kZonedTime) text_.Add("+00:00");
  } else if (!IsNumeric(kind) || IsInfinite(cell)) {
    char* const text = text_.Room(kLongestValueText + cell.size());
    text_.Extend(IsBinary(column_) ? PrintValue(text, column_.cell_type, cell.data())
                                   : raw::Copy(text, cell));
  } else {
    const Number number = cells_.Read(column_, cell).value_or(Number());
    text_.Add(fmt::format("{}0{}", number.negative ? "-" : "", number.digits));
    if (number.exponent != 0) text_.Add(fmt::format("e{}", number.exponent));
  }
  return text_.View();
}

void ValueColumn::AddOther(CellKind kind, std::string_view text) {
  if (kind == CellKind::kText && column_.cell_type.form != CellForm::kJson &&
      !std::exchange(has_doubted_, true)) {
    host_.Doubt(
        fmt::format("column {} is text in some rows, and not in its first ones", column_.name),
        fmt::format("give it one type, such as --types {}", ShellQuote(column_.name + "=str")));
  }
  array_.AddOther(kind, text);
}

}  // namespace faro::query
