// Settles from the data what a job left open about a column: its type, and its conventions.
#pragma once

#include "formats/tables/table.h"

namespace faro {

inline constexpr uint64_t kRowsForTypes = 5'000;

struct Findings {
  std::vector<std::string> notes;  // As in "price as numbers".
  std::vector<InferenceWarning> doubts;
  bool has_seen_rows = false;
  bool follows_pattern = false;  // Whether any column is read by --time-format.
};

// A column is read as most of its first values are. This reads on for as long as a column has shown
// no value, or only such as have two readings, and throws Error if the data never settles which.
void InferReadings(const Table& table, TableOptions options, std::vector<ChosenColumn>& columns,
                   Findings& findings);

}  // namespace faro
