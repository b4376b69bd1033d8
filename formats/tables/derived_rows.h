// A file's rows, with their cells as a job asked for them.
#pragma once

#include "formats/table_format.h"
#include "formats/values/row_deriver.h"

namespace faro {

// The rows of a range that pass the tests. It reads no file or block that it can tell has none. The
// layout and the columns outlive the source.
std::unique_ptr<Source> OpenDerivedRows(RowRange range, const Layout& layout,
                                        const std::vector<ChosenColumn>& columns, uint64_t memory);

}  // namespace faro
