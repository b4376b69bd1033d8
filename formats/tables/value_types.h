// Gives columns of text the narrowest type that holds their values, for Column::value_type.
#pragma once

#include "formats/tables/inference.h"

namespace faro {

// For the columns whose requests ask for it, once the way to read each is settled. It reads on for
// as long as an exact type is in question, which for a column of numbers is to the table's end.
void InferValueTypes(const Table& table, const TableOptions& options,
                     std::vector<ChosenColumn>& columns, Findings& findings);

}  // namespace faro
