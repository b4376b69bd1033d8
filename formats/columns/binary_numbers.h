// Reads binary cells as the exact numbers that arithmetic and sort keys take. A time is its
// seconds, and a float the shortest decimal that stands for it, so that 0.1 and 0.2 add up to 0.3.
#pragma once

#include <span>

#include "formats/columns/types.h"
#include "formats/values/number.h"

namespace faro {

// For cells that are `stride` apart. One that is null or not short gets kNotShort as its places.
void ReadShortBinaries(const CellType& type, const Cell* cells, size_t stride,
                       std::span<ShortNumber> numbers);

// Any cell that is not null. NaN gives nothing. The result borrows from `scratch`.
std::optional<Number> ReadBinary(const CellType& type, std::string_view cell, std::string& scratch);

}  // namespace faro
