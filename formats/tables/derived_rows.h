// A file's rows, with their cells as a job asked for them.
#pragma once

#include "formats/table_format.h"
#include "formats/tables/type_guess.h"

namespace faro {

// The rows of a range that pass the tests. Unless there are guesses to check, it reads no file or
// block that it can tell has none. The layout, the columns and the guesses outlive the source.
std::unique_ptr<Source> OpenDerivedRows(RowRange range, const Layout& layout,
                                        const std::vector<ChosenColumn>& columns, uint64_t memory,
                                        std::span<const TypeGuess> guesses = {});

}  // namespace faro
