// Between Arrow's arrays and the buffers of a packet. No value is printed or parsed on the way.
#pragma once

#include <span>

#include "formats/arrow/program/column_types.h"
#include "formats/columns/packet.h"

namespace faro::arrow_program {

using Array = std::shared_ptr<arrow::Array>;

// Gathers the buffers of arrays, and keeps them alive.
class ArrayExporter {
 public:
  explicit ArrayExporter(arrow::MemoryPool* pool) : pool_(pool) {}

  void Add(Array array, const CellType& type);

  batches::Buffers buffers;

 private:
  arrow::MemoryPool* pool_;
  std::vector<Array> arrays_;
};

// Takes an array's buffers off the front. The result borrows from them. Throws Error for text that
// is not UTF-8.
Array ImportArray(const CellType& type, const arrow::Field& field, int64_t length,
                  std::span<const std::string_view>& buffers);

}  // namespace faro::arrow_program
