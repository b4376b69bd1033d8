// Between Arrow's types and Faro's.
#pragma once

#include "formats/arrow/program/conversation.h"
#include "formats/columns/types.h"

namespace faro::arrow_program {

using Type = std::shared_ptr<arrow::DataType>;

// Of its array, with its name. ArrowFieldOf gives it back.
CellType ColumnTypeOf(const arrow::Field& field);

std::shared_ptr<arrow::Field> ArrowFieldOf(const CellType& column);

// The one layout in which Faro takes and gives such values: offsets of 32 bits, and no views,
// dictionaries or extensions.
Type PlainTypeOf(const CellType& type);

// What lies under any extension or dictionary.
Type WithoutEncoding(Type type);

// Arrow has no type for Parquet's intervals, so a field of them has this key in its metadata.
inline constexpr const char* kIntervalKey = "faro.interval";

}  // namespace faro::arrow_program
