// The first rows of a file under one dialect, and how well they make a table.
#pragma once

#include "formats/csv/csv_reader.h"

namespace faro {

bool IsNumberOrDate(std::string_view cell);

class Reading {
 public:
  Reading(CsvReader reader, Dialect dialect, const TableOptions& options, uint64_t skip_rows);

  bool Empty() const { return rows_.empty(); }
  char Delimiter() const { return dialect_.delimiter; }
  bool HasColumns() const { return width_ > 1; }
  // As in "a, b, c".
  bool SpaceFollowsEachDelimiter() const;
  // Whether a row has a backslash before a quote.
  bool MayEscapeQuotes() const;
  // How many rows are not of the table's width.
  size_t Misfits() const { return rows_.size() - regular_rows_; }

  // Passes over title rows. A row that holds more of the expected names than the likeliest one is
  // taken instead, if what stands above it could be titles.
  void FindHeader(const std::set<std::string>& expected);
  // Whether it makes a table only by taking bare lines for titles, with nothing to show that they
  // are. One column whose cells hold its delimiter looks the same.
  bool IsFarFetched() const;
  // Greater is better.
  std::tuple<size_t, bool, bool, bool, size_t, bool> Rank() const;
  Shape AsShape(const TableFile& file) const;

 private:
  struct Row {
    std::vector<std::string> cells;  // None if its quotes are wrong.
    size_t extent = 0;               // Up to the last cell that holds something.
    bool after_blank = false;
    uint64_t begin = 0;
    uint64_t end = 0;
    std::string text;
  };

  void Add(const CsvReader& reader, Row row);
  void Measure();
  bool IsFull(const Row& row) const { return row.cells.size() == width_ && row.extent == extent_; }
  bool LooksLikeTitle(size_t index) const;
  bool HeadsValues(size_t index) const;
  bool HasWordOverValue() const;
  bool HasRowNames() const;
  std::span<const Row> Data() const { return std::span(rows_).subspan(header_ + 1); }
  void AddHeader(Shape& shape) const;
  std::vector<std::string_view> WordsOverValues() const;
  void PassOverUnits(const TableFile& file, Shape& shape) const;
  void AddDoubts(const TableFile& file, Shape& shape) const;

  Dialect dialect_;
  const TableOptions* options_;
  std::vector<Row> rows_;
  size_t comments_ = 0;  // That are not among them.
  CsvReader::Flaw first_flaw_ = CsvReader::Flaw::kUnclosedQuote;
  size_t width_ = 1;
  size_t regular_rows_ = 0;  // Those of that width.
  size_t extent_ = 0;        // The greatest of theirs.
  size_t header_ = 0;
  size_t matches_ = 0;
  bool is_guessed_ = false;  // Whether the header was looked for, and holds no expected name.
};

}  // namespace faro
