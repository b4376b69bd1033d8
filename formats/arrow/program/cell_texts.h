// Arrow's values as the text of cells.
#pragma once

#include "formats/arrow/program/conversation.h"

namespace faro::arrow_program {

// Adds each value to `cells`, and stores where it ends in the uint32_t that has room from `ends`
// there. A null is empty. Times are as in 2024-03-01 13:05:00.25, with a Z if they have a zone, or
// outside the years 0 to 9999 their stored number. It stops early once `cells` is over `limit`. The
// array's type has a known kind.
void AddCellTexts(const arrow::Array& array, bool marked, size_t limit, raw::ByteBuilder& cells,
                  size_t ends);

}  // namespace faro::arrow_program
