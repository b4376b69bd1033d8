// Answers a plan's questions about its tables, and makes the TablePlan.
#pragma once

#include <deque>

#include "formats/tables/inference.h"

namespace faro {

// raw::Table gives the contracts. Everything here throws Error.
class TablePlanner {
 public:
  // Output that is printed is text, unless the user says otherwise.
  TablePlanner(std::vector<TableFile> files, bool output_is_printed, TablePlan& plan);

  raw::TableInfo Open(const raw::TableChoice& choice, const TableOptions& options);
  std::optional<uint32_t> Find(uint32_t table, std::string_view column) {
    return tables_.at(table).table.Find(column);
  }
  std::tuple<uint32_t, raw::TableInfo> Require(uint32_t table, std::string_view column,
                                               std::string_view purpose);
  std::tuple<std::vector<uint32_t>, raw::TableInfo> WholeRow(uint32_t table, raw::RowShape shape);
  std::vector<raw::Column> Infer(uint32_t table, const std::vector<raw::ColumnRequest>& requests);
  std::vector<raw::Column> Choose(uint32_t table, const std::vector<raw::ColumnRequest>& requests,
                                  std::vector<raw::Column> settled, bool whole);

  // A note for each table says what was detected. With `is_all`, the job will open no more.
  Findings Conclude(bool is_all) const;
  std::vector<std::string> ChosenLabels() const;

 private:
  struct Opened {
    Table table;
    TableOptions options;
    raw::TableChoice choice;
    std::vector<size_t> files;  // With those that have no rows.
    bool is_inferred = false;
    bool is_chosen = false;
    Findings findings;
  };

  raw::OutputOptions LikeInput(const Opened& opened) const;
  raw::TableInfo InfoOf(uint32_t number) const;
  std::string NoteOn(const Opened& opened) const;
  void PlaceGuesses(const std::vector<raw::ColumnRequest>& chosen);
  void AddFile(const Table::File& file, const Layout& layout);

  std::vector<TableFile> files_;
  std::vector<bool> is_opened_;  // For each file.
  bool output_is_printed_;
  TablePlan& plan_;
  std::deque<Opened> tables_;
};

}  // namespace faro
