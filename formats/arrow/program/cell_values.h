// The text of cells as Arrow's values.
#pragma once

#include "formats/arrow/program/column_types.h"

namespace faro::arrow_program {

// Each is padded, or has no data for a null. It takes all that AddCellTexts gives, and throws Error
// for a text that the type cannot hold exactly, but for a real.
std::shared_ptr<arrow::Array> MakeValues(const arrow::Field& field,
                                         std::span<const std::string_view> cells);

}  // namespace faro::arrow_program
