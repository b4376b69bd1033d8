// What cells hold, for the formats that keep types. A cell is always text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace faro::raw {

enum class CellKind : uint8_t {
  kText,
  kJson,  // A JSON value other than a string.
  kInteger,
  kReal,
  kBool,
  kDate,  // These three are as ISO 8601 has them.
  kTime,
  kZonedTime,
  // No mark stands for these.
  kDecimal,
  kRow,  // A JSON object, whose members are those of the row.
  kUnknown,
};

// Of a column. It crosses the C interface as those of faro/raw/options.h do.
struct CellType {
  CellKind kind = CellKind::kUnknown;
  bool marked = false;  // Whether its cells may have marks.
  uint8_t places = 0;   // Of a decimal, or of a time's seconds.
  bool decimal_comma = false;
  std::string stored;  // The exact type that a file had, in its format's own terms.
  bool declared =
      false;  // Whether a file gave the column its kind, so that digits in text are text.

  bool operator==(const CellType&) const = default;
};

// An empty cell is null. So an empty text needs a mark: a last byte that is its kind. So does a
// cell of another kind than its column's, and one whose own last byte could be taken for a mark.
inline bool EndsInMark(std::string_view cell) {
  return !cell.empty() &&
         static_cast<uint8_t>(cell.back()) <= static_cast<uint8_t>(CellKind::kZonedTime);
}

// For a cell of a column that is marked.
inline std::string_view WithoutMark(std::string_view cell) {
  return cell.substr(0, cell.size() - (EndsInMark(cell) ? 1 : 0));
}

}  // namespace faro::raw
