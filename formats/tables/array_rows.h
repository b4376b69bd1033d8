// The source of a format whose rows come in blocks of arrays.
#pragma once

#include "formats/columns/array_reader.h"
#include "formats/table_format.h"

namespace faro {

// It reads the columns that are tested first, and the others only in the rows that may pass. A
// dictionary's values are tested once each.
class ArrayRows : public Source {
 public:
  SourceBatch Next() final;
  ReadPosition Position() const final;

 protected:
  // The fields outlive it.
  ArrayRows(const std::vector<Layout::Field>& fields, const RowRange& range);

  struct Array {
    const ArrayReader* values = nullptr;  // Null if the file lacks the field.
    // If there are any, `values` is a dictionary, and each row has the place of its value there.
    const uint32_t* codes = nullptr;
    size_t new_dictionary_size = 0;  // 0 while the dictionary is that of the field's last codes.
  };

  struct Block {
    uint64_t offset = 0;     // Where the block is stored.
    uint64_t first_row = 0;  // The number there of the arrays' first row.
    size_t begin = 0;        // The rows of the arrays that are to be read.
    size_t end = 0;
    std::vector<Array> arrays;  // For each field.
  };

  // Returns false at the end.
  virtual bool Fetch(Block& block) = 0;

 private:
  struct Test {
    RowTest test;
    std::vector<uint8_t> by_code;  // Whether each value of the field's dictionary may pass.
  };

  void TakeDictionaries();
  void Choose(const Test& test);
  void Fill(size_t field, Cell* cells, size_t stride);

  const std::vector<Layout::Field>& fields_;
  uint64_t end_;
  std::vector<Test> tests_;
  std::vector<std::vector<Cell>> dictionaries_;  // For each field.
  std::vector<raw::Codes> codes_;
  Block block_;
  size_t count_ = 0;  // Of the rows that were last looked at, from the block's `begin`.
  // Those that may pass, in order. They count only if they are fewer.
  std::array<uint16_t, raw::kBatchRecords> chosen_{};
  size_t chosen_count_ = 0;
  // A row has no text, but its address tells which it is.
  std::array<char, raw::kBatchRecords + raw::kPadding> addresses_{};
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace faro
