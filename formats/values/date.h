// Dates and times as people write them.
#pragma once

#include <span>

#include "formats/values/zone.h"

namespace faro {

// The first of the hundred years that two digits stand for, as POSIX has it.
inline constexpr int kUsualCentury = 1969;

inline int FullYear(int two_digits, int century) {
  return century + (two_digits - century % 100 + 100) % 100;
}

// What a reading took on trust.
struct DateNotes {
  int guessed_year = 0;          // If it had two digits.
  bool year_may_be_day = false;  // As in Mar-24.
  int clock_parts = 0;           // Of a time or a length with no date.
  const ZoneName* zone = nullptr;
  bool has_day = false;
  bool has_time = false;
  bool has_zone = false;
};

// Reads a trimmed cell as exact seconds since 1970, which borrow from `scratch`. It takes ISO 8601,
// English month names, numeric dates in the given order, a month and a year, a time of day before
// or after any of those or alone, a zone, and lengths of time. With no zone it is UTC.
std::optional<Number> ParseDate(std::string_view text, bool day_first, std::string& scratch,
                                int century = kUsualCentury, DateNotes* notes = nullptr);

inline constexpr std::string_view kUnixSeconds = "%s";
inline constexpr std::string_view kUnixMilliseconds = "%Q";

// The same by the first of the patterns that fits, which are as for strptime, with %f for a
// fraction.
std::optional<Number> ParseDateAs(std::span<const std::string> patterns, std::string_view text,
                                  std::string& scratch, int century, DateNotes& notes);

// Throws a usage Error for a pattern that ParseDateAs cannot follow.
void CheckTimeFormat(std::string_view pattern);

}  // namespace faro
