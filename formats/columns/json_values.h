// Cells as JSON, and JSON as a tree. A list, a struct or a map is JSON for as long as it is a cell.
#pragma once

#include <faro/raw/bytes.h>

#include "formats/columns/types.h"

namespace faro {

// Numbers stay as they are written, and NaN and Infinity count as numbers.
struct JsonValue {
  enum class Kind : uint8_t { kNull, kString, kScalar, kArray, kObject };

  // Null unless an object has a member of that name.
  const JsonValue* Find(std::string_view name) const;
  Cell AsCell() const { return kind == Kind::kString ? Cell::OfText(text) : Cell::Of(text); }

  Kind kind = Kind::kNull;
  // Padded: a string's content, or any other value but null as it is written.
  std::string_view text;
  std::string_view key;  // In an object.
  std::vector<JsonValue> members;
};

// Of a padded array or object. The result borrows from that, and is valid until the thread's next
// call. Throws Error.
JsonValue ParseJson(std::string_view padded);

// The text of a cell that is to be parsed as its type: trimmed, and with a decimal point. It is
// nothing if the cell is null or a word such as NA, and may borrow from `scratch`.
std::optional<std::string_view> PlainText(const CellType& type, Cell cell,
                                          raw::ByteBuilder& scratch);

void AddJsonString(std::string_view padded, raw::ByteBuilder& json);

// A value that JSON lacks becomes a string: a time, NaN, or bytes, with \xff for any that is not
// printable ASCII.
void AddJsonValue(const CellType& type, Cell cell, raw::ByteBuilder& json);

// The inverse of that for bytes.
void AddUnescapedBytes(std::string_view text, raw::ByteBuilder& bytes);

// An element of a list as CSV has it, where | stands between them: with \ before | and \.
void AddListElement(std::string_view text, raw::ByteBuilder& list);

}  // namespace faro
