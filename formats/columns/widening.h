// One type for the values of two: of one column in two files, or in two batches.
#pragma once

#include <optional>

#include "formats/columns/types.h"

namespace faro {

// The narrowest kind that holds the values of both. kUnknown holds none, and kText all.
CellKind WiderKind(CellKind a, CellKind b);

// Nothing if only text holds both, as for a number and a date. Where the two differ in layout, the
// result's cells are text.
std::optional<CellType> WiderType(const CellType& a, const CellType& b);

// For messages, as in "decimal(9, 2)" or "list of text".
std::string NameOfType(const CellType& type);

}  // namespace faro
