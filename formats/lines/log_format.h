// Lines that a regular expression takes apart, with a column for each of its named groups.
#pragma once

#include "formats/table_format.h"

namespace faro {

inline constexpr std::string_view kLogFormat = "pattern";

TableFormat LogFormat();

// Throws a usage Error for a pattern that is not valid, or that gives no column.
void CheckLogPattern(const std::string& pattern);

}  // namespace faro
