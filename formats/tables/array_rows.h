// The source of a format whose rows come in blocks of arrays.
#pragma once

#include "formats/columns/array_reader.h"
#include "formats/table_format.h"

namespace faro {

class ArrayRows : public Source {
 public:
  SourceBatch Next() final;
  ReadPosition Position() const final;

 protected:
  // The fields outlive it. `end` is that of its range.
  ArrayRows(const std::vector<Layout::Field>& fields, uint64_t end);

  struct Block {
    uint64_t offset = 0;     // Where the block is stored.
    uint64_t first_row = 0;  // The number there of the arrays' first row.
    size_t begin = 0;        // The rows of the arrays that are to be read.
    size_t end = 0;
    std::vector<const ArrayReader*> arrays;  // For each field, or null if the file lacks it.
  };

  // Returns false at the end.
  virtual bool Fetch(Block& block) = 0;

 private:
  const std::vector<Layout::Field>& fields_;
  uint64_t end_;
  Block block_;
  size_t count_ = 0;  // Of the rows that were last given, from the block's `begin`.
  // A row has no text, but its address tells which it is.
  std::array<char, raw::kBatchRecords + raw::kPadding> addresses_{};
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace faro
