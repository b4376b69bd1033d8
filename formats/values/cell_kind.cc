#include "formats/values/cell_kind.h"

#include "formats/columns/json_tokens.h"

namespace faro {
namespace {

bool IsCode(std::string_view number) {
  if (StartsLikeCode(number)) return true;
  // Programs write 1e5, 1.2E3 and 12e+3, but not these.
  const size_t letter = number.find_first_not_of("0123456789");
  return letter < number.size() - 1 && IsDigit(number[letter + 1]) &&
         (number[letter] == 'E' || (number[letter] == 'e' && letter > 1));
}

CellKind KindOfIsoTime(std::string_view padded) {
  ShortNumber seconds;
  return IsoMomentParser()(padded, seconds) ? KindOfMoment(padded) : CellKind::kText;
}

// Text, if it is not plain.
CellKind PlainKind(std::string_view padded, char mark) {
  if (ShortNumber number; ParseShortNumber(padded, mark, number)) {
    if (HasLeadingZero(padded.substr(padded[0] == '-' ? 1 : 0))) return CellKind::kText;
    return number.places == 0 ? CellKind::kInteger : CellKind::kReal;
  }
  if (ParseTruth(padded)) return CellKind::kBool;
  if (const CellKind kind = KindOfIsoTime(padded); kind != CellKind::kText) return kind;
  if (mark == ',' && padded.find('.') != std::string_view::npos) return CellKind::kText;
  std::string text(padded);
  std::ranges::replace(text, mark, '.');
  if (!json::IsNumber(text)) return CellKind::kText;
  return text.find_first_of(".eE") == std::string::npos ? CellKind::kInteger : CellKind::kReal;
}

}  // namespace

CellKind KindOfCell(CellReader& reader, const Column& column, Cell cell, bool only_plain) {
  using enum CellKind;
  if (cell.IsNull()) return kUnknown;
  const CellType& cells = column.cell_type;
  const std::string_view text = Trim(cell.View());
  if (cells.form == CellForm::kJson) {
    if ((cell.kind != kUnknown ? cell.kind : cells.kind) == kText)
      return only_plain || text.size() != cell.size ? kText : KindOfIsoTime(text);
    if (text.starts_with('[') || text.starts_with('{')) return kJson;
    if (IsMissingWord(text)) return kUnknown;
    return text.ends_with("Infinity") ? kReal : PlainKind(text, '.');
  }
  if (text.empty() || IsMissingWord(text)) return kUnknown;
  const bool is_read = !only_plain && !IsReadAsText(column.type);
  if (column.type != ColumnType::kDate && !IsDeclared(cells) && IsCode(text)) return kText;
  const CellKind plain = PlainKind(text, column.mark == DecimalMark::kComma ? ',' : '.');
  const bool is_as_read = column.type == ColumnType::kDate
                              ? HasDate(plain)
                              : IsNumeric(plain) && column.mark != DecimalMark::kUnsettled;
  if (!is_read || (is_as_read && HasFastPath(column)) || plain == kBool) return plain;

  const Number number = reader.Read(column, text).value_or(Number());
  if (column.type == ColumnType::kNumber) return number.exponent == 0 ? kInteger : kReal;
  const DateNotes& notes = reader.Notes();
  return !notes.has_day ? kText : notes.has_zone ? kZonedTime : notes.has_time ? kTime : kDate;
}

}  // namespace faro
