// A type as the JSON in which Faro and its Python package describe arrays to each other.
// python/faro/_types.py is Python's end.
#pragma once

#include "formats/columns/types.h"

namespace faro {

std::string TypeAsJson(const CellType& type);

// Of a padded text. Throws Error.
CellType TypeFromJson(std::string_view json);

}  // namespace faro
