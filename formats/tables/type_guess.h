// Types that a plan took from a table's first rows, and that its maps check as they read the rest.
#pragma once

#include "formats/tables/type_counts.h"

namespace faro {

struct TypeGuess {
  ChosenColumn guessed;  // Its `cell` is that of the rows that the maps read.
  TypeEvidence evidence;
};

// Passes rows on as they are, or throws WrongGuess. The guesses outlive it.
std::unique_ptr<Source> CheckGuesses(std::unique_ptr<Source> rows,
                                     std::span<const TypeGuess> guesses);

}  // namespace faro
