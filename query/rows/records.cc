#include "query/rows/records.h"

namespace faro::query {

Operand ReadOperand(CellReader& cells, const Column& column, std::string_view cell) {
  if (ShortNumber number; ReadShort(column, cell, number)) return number;
  const std::optional<Number> number = cells.Read(column, cell);
  if (!number) return {};
  if (const auto shorter = Shorten(*number)) return *shorter;
  if (std::abs(number->exponent) > Decimal::kLargestExponent) {
    throw BadRecord(
        Cite(column, cell) +
        " is past the limit for arithmetic, of 1,000 decimal places or an exponent of 1,000");
  }
  return *number;
}

std::string_view RowStart::EncodeFolder(Row row) {
  bytes_.Clear();
  if (!plan_.folders.empty()) {
    folder_.Clear();
    for (size_t i = 0; i < plan_.folders.size(); ++i)
      folder_.AddPlain(
          std::tuple(std::string_view(plan_.folder_names[i]), row[plan_.folders[i]].View()));
    bytes_.AddPlain(folder_.View());
  }
  return bytes_.View();
}

std::string_view RowStart::Encode(Row row) {
  EncodeFolder(row);
  for (const uint32_t cell : plan_.written) bytes_.AddCell(row[cell]);
  return bytes_.View();
}

void RowStart::Write(std::string_view start, raw::Writer& out) {
  if (!plan_.folders.empty()) {
    std::string_view folder;
    start = {raw::GetPlain(start.data(), folder), start.data() + start.size()};
    out.Select(folder);
  }
  out.AddCells(start);
  has_cell_ = !plan_.written.empty();
}

}  // namespace faro::query
