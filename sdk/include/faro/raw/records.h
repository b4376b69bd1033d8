// Records, and the streams and sinks that carry them. The structs cross the C interface as they
// are.
#pragma once

#include <faro/raw/cell_types.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace faro::raw {

// This many bytes after any record, line or cell may be read, so that loops can work a word at a
// time. Bytes of which that is true are called padded.
inline constexpr size_t kPadding = 64;
inline constexpr size_t kBatchRecords = 512;
inline constexpr uint32_t kVariableSize = UINT32_MAX;

// A key's bytes, directly followed by a value's. An input line is a record with no value.
struct Record {
  const char* data;
  uint32_t key_size;
  uint32_t value_size;

  std::string_view KeyBytes() const { return {data, key_size}; }
  std::string_view ValueBytes() const { return {data + key_size, value_size}; }
  size_t Size() const { return size_t{key_size} + value_size; }
};

using Records = std::span<const Record>;

// Of a column whose cells come from a dictionary: rows with the same code have the same cell.
struct Codes {
  const uint32_t* of_rows = nullptr;  // Null if the column has none.
  size_t count = 0;                   // Each code is less.
  uint64_t dictionary = 0;            // No other that the task meets has this number.
};

// Rows of a table, each with a cell for every column that the job asked for.
struct Rows {
  const Record* texts;  // Each row as the file has it.
  const Cell* cells;    // Row by row.
  size_t count;
  size_t width;
  const Codes* codes = nullptr;  // For each column, or null.

  std::span<const Cell> operator[](size_t row) const { return {cells + row * width, width}; }
};

class RecordStream {
 public:
  virtual ~RecordStream() = default;

  // Returns the next records, or none at the end and ever after. They borrow the stream's buffers
  // until the next call. Damaged or truncated data throws: it never looks like an early end.
  virtual Records Next() = 0;
};

class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // Copies the records, which are padded. `partitions` has one for each, or is null where the sink
  // knows it.
  virtual void Put(Records records, const uint16_t* partitions) = 0;
};

}  // namespace faro::raw

namespace faro::detail {
using namespace raw;
}
