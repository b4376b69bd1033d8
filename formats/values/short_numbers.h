// The fast path for a column of plain decimals, sixteen bytes at a time.
#pragma once

#include <span>

#include "formats/values/short_number.h"

namespace faro {

// As the places of a number, this says that the general reader has to decide.
inline constexpr uint32_t kNotShort = UINT32_MAX;

// As ParseShortNumber, for padded cells that are `stride` apart.
void ParseShortNumbers(const raw::Cell* cells, size_t stride, char mark,
                       std::span<ShortNumber> numbers);

// The same as IsoMomentParser.
void ParseIsoMoments(const raw::Cell* cells, size_t stride, std::span<ShortNumber> seconds);

}  // namespace faro
