// Between the values of a fixed size that Arrow has in memory, and their text. Whatever is printed
// is parsed back to the same bytes.
#pragma once

#include <faro/raw/bytes.h>

#include "formats/columns/types.h"
#include "formats/values/short_number.h"

namespace faro {

inline constexpr size_t kLongestValueText = 128;
inline constexpr size_t kLargestValue = 32;

// Of 1, 2, 4 or 8 padded bytes.
inline __int128_t LoadInteger(const char* value, size_t size, bool is_unsigned) {
  const size_t spare = 64 - 8 * size;
  const uint64_t high = detail::Load<uint64_t>(value) << spare;
  if (is_unsigned) return high >> spare;
  return static_cast<int64_t>(high) >> spare;
}

// Whether a date or a time is the one that DuckDB and PostgreSQL write for plus or minus infinity.
bool IsInfiniteTime(const CellType& type, const char* value);

// Writes up to kLongestValueText bytes, and returns their end. A timestamp is in UTC, with a Z if
// it has a zone; a duration is its seconds.
char* PrintValue(char* out, const CellType& type, const char* value);

// Reads text of one type that ArrowLayoutOf has settled.
class ValueParser {
 public:
  // Writes ValueSize bytes in room for kLargestValue. Returns false if the type cannot hold the
  // padded text exactly, or for a float nearly.
  bool Parse(const CellType& type, std::string_view text, char* value);

 private:
  // In units of 10^-places seconds.
  std::optional<int64_t> Ticks(std::string_view text, uint32_t places);

  IsoMomentParser moments_;
};

}  // namespace faro
