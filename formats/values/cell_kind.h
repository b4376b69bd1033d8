// The one rule by which a cell of text gets a kind, for files with types and for Python alike.
#pragma once

#include "formats/values/cell_reader.h"

namespace faro {

// The narrowest kind that gives a padded cell back as it is meant, or kUnknown if it is missing.
//
// | Cell | Kind |
// |---|---|
// | 12, -1.5, true, 2024-03-01, 2024-03-01T12:00:00Z | Their own: these are plain |
// | 007, +47, 12E3 | Text, since they are codes |
// | $5, 1,234.5, 4/3/2024 | As the column reads them; or with `only_plain`, text |
// | A string in JSON | Text, or unless `only_plain` a plain date or time |
// | An array or an object in JSON | kJson |
//
// Throws as CellReader::Read does.
CellKind KindOfCell(CellReader& reader, const Column& column, Cell cell, bool only_plain);

// Of a text that IsoMomentParser accepts.
inline CellKind KindOfMoment(std::string_view text) {
  constexpr size_t kDateSize = 10;
  if (text.size() == kDateSize) return CellKind::kDate;
  const auto starts_zone = [](char byte) { return byte == 'Z' || byte == '+' || byte == '-'; };
  return std::ranges::any_of(text.substr(std::max(kDateSize, text.size() - sizeof "+01:00")),
                             starts_zone)
             ? CellKind::kZonedTime
             : CellKind::kTime;
}

}  // namespace faro
