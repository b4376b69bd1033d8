// What a planning task has settled about a job's tables, for its maps to read them by.
#pragma once

#include "formats/table_format.h"
#include "formats/tables/type_guess.h"

namespace faro {

struct TablePlan {
  struct File {
    std::optional<uint32_t> table;
    uint32_t layout = 0;
    std::optional<uint64_t> first_row;  // None if there are no rows to read.
    uint64_t end_of_rows = kEndOfFile;
    std::string name;  // As RowRange::file_name.
  };

  std::vector<std::vector<ChosenColumn>> tables;
  std::vector<TypeGuess> guesses;   // Of the first table.
  bool guesses_row_starts = false;  // As RowRange has it.
  std::vector<Layout> layouts;
  std::vector<File> files;  // In input order. Empty if the job reads no table.
};

// The rows of a range of one of its files, with their cells in the forms that the job asked for.
// The plan outlives the source. Throws Error if the file is in no table.
std::unique_ptr<Source> OpenRows(const TablePlan& plan, size_t file, const FileRange& range,
                                 uint64_t memory);

// The same for a plan's sample, with `cells` as raw::InputOptions has them.
std::unique_ptr<Source> OpenSampleRows(const TablePlan& plan, size_t file, const FileRange& range,
                                       std::span<const uint32_t> cells, uint64_t memory);

// As TableFormat::confirm_start, for a range that was given to OpenRows.
void ConfirmRowStart(const TablePlan& plan, size_t file, const FileRange& range, uint64_t memory);

// A row from OpenRows, with tabs between its cells, for a format whose rows have no text.
std::string RowAsText(const TablePlan& plan, size_t file, std::span<const Cell> row);

}  // namespace faro
