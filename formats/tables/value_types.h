// Gives columns of text the narrowest type that holds their values, for Column::value_type.
#pragma once

#include "formats/tables/inference.h"

namespace faro {

inline constexpr uint64_t kRowsForGuess = 20'000;

// For the columns whose requests ask for it, once the way to read each is settled. It reads on for
// as long as an exact type is in question, which for a column of numbers is to the table's end.
// With `guesses` it stops after kRowsForGuess, and adds the types that are still in question there.
void InferValueTypes(const Table& table, const TableOptions& options,
                     std::vector<ChosenColumn>& columns, Findings& findings,
                     std::vector<TypeGuess>* guesses);

}  // namespace faro
