// The types of columns, which are Apache Arrow's, and the cells that hold their values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace faro::raw {

enum class CellKind : uint8_t {
  kUnknown,  // Nothing has settled it.
  kNull,     // The column can hold no value.
  kText,
  kBytes,
  kUuid,
  kBool,
  kInteger,
  kReal,
  kDecimal,
  kDate,
  kTime,       // A date and a time, with no zone.
  kZonedTime,  // An instant.
  kTimeOfDay,
  kDuration,
  kInterval,  // Months, days and milliseconds.
  kList,
  kStruct,
  kMap,
  kJson,  // Any JSON value other than a string.
  kRow,   // A JSON object, whose members are those of the row.
};

// How a column's cells hold its values.
enum class CellForm : uint8_t {
  // Text as its author typed it, to be read by a rule that the data settles. An empty cell is null.
  kAsWritten,
  // The text of JSON's values. A cell that is not of the column's kind says its own.
  kJson,
  // Text of a declared type: numbers in digits, times as ISO 8601 has them, and lists, structs and
  // maps as JSON.
  kText,
  // Numbers and times as Arrow has them in memory. A job gets these only if it asks for them.
  kBinary,
};

// Of a column. It crosses the C interface encoded, as the structs of faro/raw/options.h do.
struct CellType {
  CellKind kind = CellKind::kUnknown;
  CellForm form = CellForm::kAsWritten;
  uint8_t size = 0;  // The bytes of a binary value, or 0 for the kind's usual number.
  bool is_unsigned = false;
  uint8_t precision = 0;       // The digits of a decimal, or 0 for 38.
  uint8_t places = 0;          // Of a decimal, or of a time's seconds.
  bool decimal_comma = false;  // Of numbers in text.
  std::string zone;            // Of kZonedTime: a name or an offset, or empty for UTC.

  std::vector<std::string> categories;  // The values that a text may have, if it is limited.
  bool is_ordered = false;              // Whether it sorts in their order.

  // A list has one child. A map has one too, which is a struct of a key and a value.
  std::vector<CellType> children;
  std::string name;  // Of a child.

  // The schema that Arrow serialised for the column, if it came from there. It has the details that
  // change no value, such as the width of offsets.
  std::string arrow_field;

  bool operator==(const CellType&) const = default;  // NOLINT(misc-no-recursion)
};

// Borrowed bytes, as they cross the C interface.
struct Text {
  const char* data;
  size_t size;

  static Text Of(std::string_view text) { return {text.data(), text.size()}; }
  std::string_view View() const { return {data, size}; }
};

// One value of a row. Its bytes are padded, and borrowed.
struct Cell {
  Cell() = default;
  Cell(const char* bytes, size_t byte_count, CellKind own_kind = CellKind::kUnknown)
      : data(bytes), size(static_cast<uint32_t>(byte_count)), kind(own_kind) {}

  // Null if the text is empty.
  static Cell Of(std::string_view padded) { return {padded.data(), padded.size()}; }
  // Never null.
  static Cell OfText(std::string_view padded) {
    return {padded.data(), padded.size(), padded.empty() ? CellKind::kText : CellKind::kUnknown};
  }

  std::string_view View() const { return {data, size}; }
  operator Text() const { return {data, size}; }
  bool IsNull() const { return size == 0 && kind != CellKind::kText; }

  const char* data = nullptr;
  uint32_t size = 0;
  // Only where the column's type does not say enough: for an empty text, which is not null, and for
  // a value of another kind than its column's.
  CellKind kind = CellKind::kUnknown;
};

}  // namespace faro::raw
