// Prints cells for a format of text, such as CSV.
#pragma once

#include "formats/table_format.h"

namespace faro {

// Gives `sink` binary cells as text, and a list of plain values with | between them. With no column
// of those, it is that sink itself.
std::unique_ptr<Sink> PrintingTo(std::unique_ptr<Sink> sink, const std::vector<CellType>& types);

}  // namespace faro
