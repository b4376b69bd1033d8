// Between values of different types, and between values and cells.
#pragma once

#include "formats/columns/json_values.h"
#include "query/expressions/calendar.h"
#include "query/expressions/types.h"

namespace faro::expressions {

// Seconds or any other number, as a cell reader gives it, as a value of a type with binary cells.
Value OfNumber(const Number& number, const CellType& type);

// A value's own text, or what CAST accepts. The clocks are for a time that names no zone.
Value OfText(std::string_view padded, const CellType& type, const Clocks& clocks, Arena& arena);
Value OfJson(const JsonValue& json, const CellType& type, Arena& arena);

bool CanCast(const CellType& from, const CellType& to);
// Of a value that is present. The clocks are those of whichever type has a zone.
Value Cast(const Value& value, const CellType& from, const CellType& to, const Clocks& clocks,
           Arena& arena);

// As CAST gives it, for a value that is present.
std::string_view AsText(const Value& value, const CellType& type, Arena& arena);

// In the type's own form. Returns nothing if that cannot hold the value.
std::optional<Cell> AsCell(const Value& value, const CellType& type, Arena& arena);

// Of two values of one type that are present. Nulls in a list are greater than all else.
int Compare(const Value& a, const Value& b, const CellType& type);

// With copies of all that it borrows.
Value Kept(const Value& value, const CellType& type, Arena& arena);

}  // namespace faro::expressions
