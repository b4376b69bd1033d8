#include "jobs/group/python/values.h"

#include <faro/time.h>
#include <fmt/format.h>

#include <cmath>

#include "common/errors/error.h"
#include "formats/values/kinds.h"
#include "formats/values/typed_cell.h"

namespace faro::group {
namespace {

using Form = raw::ColumnRequest::Form;
using raw::CellKind;

constexpr size_t kSizeToSeconds = 19;  // Of 2024-03-01 13:05:00.
constexpr uint32_t kPlacesOfMicros = 6;
constexpr size_t kSizeToMicros = kSizeToSeconds + 1 + kPlacesOfMicros;

// As in a code or a telephone number, which would not be written again as it was.
bool HasPrefix(std::string_view number) {
  return number[0] == '+' || (number[0] == '0' && number.size() > 1 && IsDigit(number[1]));
}

bool IsInfinite(std::string_view number) { return Fold(number).find("inf") != std::string::npos; }

// Python 3.9 reads no fraction but of three or six digits.
void PadFraction(ByteBuilder& time) {
  if (time.Size() > kSizeToSeconds) time.Add({"000000", kSizeToMicros - time.Size()});
}

}  // namespace

CellKind KindOfCell(CellReader& cells, const Column& column, std::string_view cell) {
  if (ShortNumber number; column.type == ColumnType::kNumber &&
                          column.cell_type.kind != CellKind::kText &&
                          ReadShort(column, cell, number))
    return HasPrefix(cell)      ? CellKind::kText
           : number.places == 0 ? CellKind::kInteger
                                : CellKind::kReal;
  const bool has_mark = column.cell_type.marked && raw::EndsInMark(cell);
  const CellKind stored = has_mark ? static_cast<CellKind>(cell.back()) : column.cell_type.kind;
  const std::string_view value = ValueOf(column, cell);
  const bool is_string = stored == CellKind::kText && column.type != ColumnType::kDate;
  if (cell.empty() || (!is_string && IsMissing(column, cell))) return CellKind::kUnknown;
  if (stored == CellKind::kBool ||
      (stored == CellKind::kJson && (value == "true" || value == "false")))
    return CellKind::kBool;
  if (is_string || IsReadAsText(column.type)) return CellKind::kText;

  const Number number = *cells.Read(column, cell);
  if (column.type == ColumnType::kNumber)
    return HasPrefix(value)       ? CellKind::kText
           : number.exponent == 0 ? CellKind::kInteger
                                  : CellKind::kReal;
  const DateNotes& notes = cells.Notes();
  return !notes.has_day   ? CellKind::kText
         : notes.has_zone ? CellKind::kZonedTime
         : notes.has_time ? CellKind::kTime
                          : CellKind::kDate;
}

ValueColumn::ValueColumn(const Passed& passed, bool for_arrow, raw::Host host)
    : passed_(passed),
      column_(passed.column),
      for_arrow_(for_arrow),
      is_words_(passed.kind >= CellKind::kInteger &&
                passed.kind <= (for_arrow ? CellKind::kZonedTime : CellKind::kDate)),
      host_(host) {
  if (!passed.ambiguity.empty()) {
    host_.Doubt("a column was taken as text, since " + passed.ambiguity,
                "if it is text, give --types " + ShellQuote(column_.name + "=str"));
  }
}

[[gnu::flatten]] void ValueColumn::Add(std::string_view padded, size_t row) {
  if (padded.empty()) {
    AddNull(row);
  } else if (!AddQuickly(padded)) {
    AddCarefully(padded, row);
  }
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
  buffers_.AddText({text.data(), size == kSizeToSeconds ? size : kSizeToMicros});
  return true;
}

[[gnu::always_inline]] inline bool ValueColumn::AddQuickly(std::string_view padded) {
  ShortNumber number;
  switch (passed_.kind) {
    case CellKind::kText:
      buffers_.AddText(TextOf(column_, padded));
      return true;
    case CellKind::kInteger:
      if (HasPrefix(padded) || !ReadShort(column_, padded, number) || number.places != 0)
        return false;
      buffers_.AddWord(static_cast<uint64_t>(number.units));
      return true;
    case CellKind::kReal:
      if (HasPrefix(padded) || !ReadShort(column_, padded, number)) return false;
      buffers_.AddWord(Read(Form::kReal, padded));
      return true;
    case CellKind::kTime:
      if (!for_arrow_ && passed_.is_sorted && HasFastPath(column_) && AddIsoTime(padded))
        return true;
      if (!HasFastPath(column_) || !moments_(padded, number) || number.places > kPlacesOfMicros)
        return false;
      if (for_arrow_) {
        buffers_.AddWord(
            static_cast<uint64_t>(number.units * kPowersOfTen[kPlacesOfMicros - number.places]));
        return true;
      }
      return AddIsoTime(padded);
    default:
      return false;
  }
}

[[gnu::noinline]] void ValueColumn::AddCarefully(std::string_view cell, size_t row) try {
  const CellKind kind = passed_.kind;
  const CellKind own = !passed_.is_given ? KindOfCell(cells_, column_, cell)
                       : IsMissing(column_, cell) || IsMissingWord(ValueOf(column_, cell))
                           ? CellKind::kUnknown
                           : kind;
  if (own == CellKind::kUnknown) {
    AddNull(row);
    return;
  }
  // A time with no zone is in UTC, so one with a zone can join it.
  const bool fits = WiderKind(kind, own) == kind ||
                    (kind == CellKind::kTime && own == CellKind::kZonedTime) ||
                    (kind == CellKind::kDecimal && own == CellKind::kReal);
  const bool is_long = kind == CellKind::kInteger && own == kind && !passed_.is_given &&
                       cells_.Read(column_, cell)->digits.size() > ShortNumber::kMostDigits;
  if (for_arrow_ || (fits && !is_long)) {
    AddAsOwnKind(cell);
  } else {
    AddOther(row, own, TextAs(own, cell));
  }
  if (const auto doubt = cells_.TakeDoubt()) host_.Doubt(doubt->first, doubt->second);
} catch (const Error& error) {
  if (for_arrow_) throw Error(error.what());
  const std::string_view text = TextOf(column_, cell);
  if (passed_.is_key && !passed_.is_given) {
    AddOther(row, CellKind::kText, text);
  } else {
    AddOther(row, CellKind::kUnknown, fmt::format("{}{}{}", error.what(), '\0', text));
  }
}

void ValueColumn::AddAsOwnKind(std::string_view cell) {
  const CellKind kind = passed_.kind;
  if (!is_words_) {
    buffers_.AddText(TextAs(kind, cell));
  } else if (kind == CellKind::kDate) {
    const Time time{
        std::chrono::microseconds(static_cast<int64_t>(Read(Form::kMicroseconds, cell)))};
    buffers_.AddWord(static_cast<uint64_t>(
        std::chrono::floor<std::chrono::days>(time).time_since_epoch().count()));
  } else if (kind == CellKind::kReal && IsInfinite(cell)) {
    buffers_.AddWord(std::bit_cast<uint64_t>(Trim(cell).starts_with('-') ? -HUGE_VAL : HUGE_VAL));
  } else {
    buffers_.AddWord(Read(kind == CellKind::kInteger ? Form::kInteger
                          : kind == CellKind::kReal  ? Form::kReal
                          : kind == CellKind::kBool  ? Form::kBool
                                                     : Form::kMicroseconds,
                          cell));
  }
}

[[gnu::noinline]] uint64_t ValueColumn::Read(Form form, std::string_view cell) {
  static const auto kRequests = [] {
    std::array<raw::ColumnRequest, static_cast<size_t>(Form::kBool) + 1> requests;
    for (size_t i = 0; i < requests.size(); ++i) requests[i].form = static_cast<Form>(i);
    return requests;
  }();
  return ReadTypedCell(cells_, kRequests[static_cast<size_t>(form)], column_, TextOf(column_, cell))
      .value_or(0);
}

std::string_view ValueColumn::TextAs(CellKind kind, std::string_view cell) {
  text_.Clear();
  if (kind == CellKind::kTime || kind == CellKind::kZonedTime) {
    const Time time{
        std::chrono::microseconds(static_cast<int64_t>(Read(Form::kMicroseconds, cell)))};
    text_.Extend(raw::FormatNumber(text_.Room(raw::kMaxNumberWidth), time) - 1);  // Without its Z.
    PadFraction(text_);
    if (kind == CellKind::kZonedTime) text_.Add("+00:00");
  } else if (kind == CellKind::kText || kind == CellKind::kBool || IsInfinite(cell)) {
    text_.Add(TextOf(column_, cell));
  } else {
    const Number number = *cells_.Read(column_, cell);
    text_.Add(fmt::format("{}0{}", number.negative ? "-" : "", number.digits));
    if (number.exponent != 0) text_.Add(fmt::format("e{}", number.exponent));
  }
  return text_.View();
}

[[gnu::noinline]] void ValueColumn::AddNull(size_t row) {
  buffers_.MarkNull(row);
  is_words_ ? buffers_.AddWord(0) : buffers_.AddText(text_.View().substr(0, 0));
}

void ValueColumn::AddOther(size_t row, CellKind kind, std::string_view text) {
  if (kind == CellKind::kText && !std::exchange(has_doubted_, true)) {
    host_.Doubt(
        fmt::format("column {} is text in some rows, and not in its first ones", column_.name),
        fmt::format("give it one type, such as --types {}", ShellQuote(column_.name + "=str")));
  }
  others_.Add(batches::BytesOf(std::vector{static_cast<uint32_t>(row), static_cast<uint32_t>(kind),
                                           static_cast<uint32_t>(text.size())}));
  others_.Add(text);
  AddNull(row);
}

void ValueColumn::List(size_t rows, batches::Buffers& buffers) {
  buffers_.List(rows, buffers);
  buffers.push_back(others_.View());
}

void ValueColumn::Clear() {
  buffers_.Clear();
  others_.Clear();
}

}  // namespace faro::group
