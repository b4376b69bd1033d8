// Reads a cell as its column's type.
#pragma once

#include <faro/errors.h>
#include <faro/raw/bytes.h>
#include <faro/raw/options.h>

#include <map>
#include <set>

#include "common/text/text.h"
#include "formats/columns/binary_numbers.h"
#include "formats/columns/value_text.h"
#include "formats/values/date.h"
#include "formats/values/missing.h"
#include "formats/values/short_numbers.h"

namespace faro {

using raw::Column;
using raw::ColumnType;
using raw::DateOrder;
using raw::DecimalMark;

inline constexpr char kEmptyCell = '\xFF';  // Its whole sort key.
inline constexpr char kHasText = 0x01;
inline constexpr std::array<char, 3> kOfOtherKind = {detail::kEscape, 3, detail::kTerminator};

// A number or a date under each of its two conventions: a decimal point or comma; day or month
// first.
struct Readings {
  std::optional<Number> first;
  std::optional<Number> second;

  bool Fits() const { return first || second; }
  bool Differ() const;
};

// The decimal mark that a column's cells may be taken to have, or 0.
inline char SureMark(const Column& column) {
  constexpr std::array kMarks = {'.', ',', '.', '\0'};  // In the order of DecimalMark.
  return kMarks[static_cast<size_t>(column.mark)];
}

inline bool IsReadAsText(ColumnType type) {
  return type != ColumnType::kNumber && type != ColumnType::kDate;
}

inline bool IsBinary(const Column& column) { return column.cell_type.form == CellForm::kBinary; }

// If not, even a plain cell of the column has to be read with care.
inline bool HasFastPath(const Column& column) {
  return column.time_formats.empty() && column.unit != "%" &&
         (column.input_zone.empty() || column.input_zone == "UTC");
}

// The fast path of CellReader::Read, for a padded cell. Returns false if it cannot tell.
inline bool ReadShort(const Column& column, std::string_view padded, ShortNumber& number) {
  if (!HasFastPath(column)) return false;
  if (IsBinary(column)) {
    const Cell cell = Cell::Of(padded);
    ReadShortBinaries(column.cell_type, &cell, 1, {&number, 1});
    return number.places != kNotShort;
  }
  return column.type == ColumnType::kDate ? IsoMomentParser()(padded, number)
                                          : ParseShortNumber(padded, SureMark(column), number);
}

// The same for cells that are `stride` apart. Where it cannot tell, the places are kNotShort.
void ReadShorts(const Column& column, const Cell* cells, size_t stride,
                std::span<ShortNumber> numbers);

bool IsMissing(const Column& column, Cell cell);

// The sort key of a text, ascending. It needs twice the text's size, and four bytes.
inline char* PutTextKey(char* out, Cell cell) {
  if (cell.IsNull()) return detail::Store(out, kEmptyCell);
  out = detail::PutEscaped<false>(detail::Store(out, kHasText), cell.View());
  if (cell.kind == CellKind::kUnknown || cell.size == 0) [[likely]] {
    return out;
  }
  // JSON's 7 is not its "7". An escape that no byte has goes before the terminator.
  return raw::Copy(out - 1, {kOfOtherKind.data(), kOfOtherKind.size()});
}

// Takes the type that is declared for a column's cells as the way to read them, if that answers the
// request. Returns whether nothing is left to infer.
bool ReadAsDeclared(const raw::ColumnRequest& request, Column& column);

// Its results are valid until its next call.
class CellReader {
 public:
  // `type` is kNumber or kDate, and the cell is trimmed. The column has the flags for dates.
  Readings ReadBothWays(ColumnType type, std::string_view cell, const Column& column = {});
  // Of the date that was last read.
  const DateNotes& Notes() const { return notes_; }

  // A date is its seconds since 1970, and an empty or missing cell is nothing. Throws BadRecord for
  // a value that does not fit. A sound one that only a flag can say how to read is a plain Error,
  // which
  // --skip-bad-records does not pass over.
  std::optional<Number> Read(const Column& column, std::string_view cell);

  // Adds bytes that order as the column does, with empty cells last in either direction. No
  // encoding is a prefix of another. Returns false for an empty cell. The cell is padded. Throws as
  // Read does.
  bool AddSortKey(const Column& column, bool descending, Cell cell, raw::ByteBuilder& key);

  // What a cell of times that is not missing says of its clock. Throws as Read does.
  enum class Clock : uint8_t { kDate, kLocal, kInstant };
  Clock ClockOf(const Column& column, std::string_view cell);

  // Puts the column in doubt, unless it is already. `describe` gives the message and the fix.
  void RaiseDoubt(const Column& column, auto describe) {
    if (doubted_.insert(column.cell).second) doubt_ = describe();
  }

  // A time with no zone is read as UTC, but whoever asks for another zone may have meant that one.
  void DoubtLocalTime(const Column& column, const std::string& zone);

  // What a value since the last call has put in doubt, and how to settle it. Each comes once.
  std::optional<std::pair<std::string, std::string>> TakeDoubt() {
    return std::exchange(doubt_, std::nullopt);
  }

 private:
  std::optional<Number> ReadOneWay(const Column& column, std::string_view text);
  Number ReadCarefully(const Column& column, std::string_view text);
  void CheckYear(const Column& column);
  void CheckUnit(const Column& column, std::string_view text);
  std::optional<Number> ReadDeclared(const Column& column, std::string_view text);
  Number InInputZone(const Column& column, const Number& seconds);
  uint32_t RankOf(const Column& column, std::string_view category);

  std::map<uint32_t, std::map<std::string, uint32_t, std::less<>>> ranks_;  // By the column's cell.
  ValueParser parser_;
  DateNotes notes_;
  std::optional<std::pair<std::string, std::string>> doubt_;
  std::set<uint32_t> doubted_;                  // These two go by the column's cell.
  std::map<uint32_t, std::string_view> units_;  // The first, where the plan saw none.

  std::string first_scratch_;
  std::string second_scratch_;
};

// As in `"n/a" in column amount`.
std::string Cite(const Column& column, std::string_view cell);

// Says that a value has two readings, and names the flag that chooses one.
std::string DescribeAmbiguity(const Column& column, std::string_view cell);

}  // namespace faro
