// The fast path for rows: many at once, and only the cells that the job wants.
#pragma once

#include "formats/csv/csv_reader.h"
#include "formats/csv/separators.h"

namespace faro {

// It takes only rows of which there is nothing to say. One that may be blank, flawed, of another
// width a comment or the header again is left to the reader, which so decides all that is in doubt.
class RowIndex {
 public:
  // Both outlive it.
  RowIndex(CsvReader& reader, const Layout& layout);

  // Moves the reader past some of the rows that it has buffered and that start before `end`, and
  // returns how many. It gives their texts, and a row of `cells` for each, as the reader would.
  size_t Take(uint64_t end, std::span<raw::Record> texts, raw::Cell* cells);
  // False only if none of the rows that it last gave has a cell in quotes.
  bool MayHaveQuotes() const { return found_->has_quotes; }

 private:
  void Build();
  bool NeedsCare(std::string_view row, const uint16_t* separators) const;
  template <bool kHasQuotes>
  void CutCells(raw::Records texts, const uint16_t* separators, raw::Cell* cells);
  raw::Cell WithSingleQuotes(raw::Cell cell);

  CsvReader& reader_;
  const Layout& layout_;
  std::unique_ptr<Separators> found_ = std::make_unique_for_overwrite<Separators>();
  // By a row's first byte: whether it could be blank, a comment or the header.
  std::array<bool, 256> is_suspect_{};
  const char* text_ = nullptr;  // Where their offsets count from.
  size_t next_line_ = 0;
  size_t next_separator_ = 0;
  detail::PaddedBuffer unescaped_;
};

}  // namespace faro
