// What a map task reads, whatever its format.
#pragma once

#include <faro/raw/records.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "common/errors/error.h"

namespace faro {

inline constexpr uint64_t kEndOfFile = UINT64_MAX;

// The lines or rows of a file that start from `begin` and before `end`. So however a file is cut,
// its ranges hold each exactly once. Offsets are after decompression.
struct FileRange {
  std::string path;
  uint64_t begin = 0;
  uint64_t end = kEndOfFile;
};

// In a file that is not text, a record's offset is made up: from where its block is stored, and how
// far into the decoded block it is. Such offsets keep the records' order, and may end a range.
inline constexpr uint64_t kInBlock = uint64_t{1} << 63;
inline constexpr int kBitsInBlock = 20;
constexpr uint64_t OffsetOfBlock(uint64_t stored) { return kInBlock | stored << kBitsInBlock; }
constexpr bool IsInBlock(uint64_t offset) { return offset >= kInBlock && offset != kEndOfFile; }
// About where in the file such an offset, or any other, is.
constexpr uint64_t StoredOffsetOf(uint64_t offset) {
  return IsInBlock(offset) ? (offset - kInBlock) >> kBitsInBlock : offset;
}

// Whether a range of a plan's sample is one of many small ones. Few of those would hold the start
// of a block, so a format of blocks gives some records from near it.
inline bool IsGlimpse(const FileRange& range) { return range.end - range.begin <= (64 << 10); }

// A guess about the input that may be wrong. It is a warning, and under --strict an error.
struct InferenceWarning {
  std::string message;  // It names the column, if there is one.
  std::string fix;      // The flags that settle it.
  std::string path;     // Of a row that shows it, if any does.
  uint64_t offset = 0;
};

// The input disproves what the plan has assumed of it. The job has to start again, with no guesses.
struct WrongGuess : Error {
  explicit WrongGuess(const std::string& message) : Error(FatalError(message)) {}
};

// A row that is not to be mapped.
struct BadRow {
  raw::Record text;
  Error error;
  bool skippable = true;
};

// Valid until its source is read again. Lines and records are rows with no cells.
struct SourceBatch {
  raw::Rows rows{};
  std::optional<BadRow> then;  // What comes after those rows.
  std::vector<InferenceWarning> doubts;
  size_t filtered = 0;  // Rows that were read, and that failed a test.

  bool Empty() const { return rows.count == 0 && filtered == 0 && !then && doubts.empty(); }
  raw::Records Texts() const { return {rows.texts, rows.count}; }
};

// So that a batch's cells stay in the cache.
inline size_t RowsPerBatch(size_t width) {
  constexpr size_t kBatchCells = 2048;
  return std::clamp<size_t>(kBatchCells / (width + 1), 1, raw::kBatchRecords);
}

// How far a source has read.
struct ReadPosition {
  const char* buffer = nullptr;  // The texts of the last batch lie in it,
  uint64_t buffer_offset = 0;    // and it starts here in the file.
  uint64_t next_offset = 0;      // Of the line or row after them.
  uint64_t stored_offset = 0;    // In the file as it is stored.

  uint64_t OffsetOf(const char* text) const {
    return buffer_offset + static_cast<uint64_t>(text - buffer);
  }
};

class Source {
 public:
  virtual ~Source() = default;

  // Returns an empty batch at the end. Damaged or truncated data throws Error.
  virtual SourceBatch Next() = 0;

  virtual ReadPosition Position() const = 0;
};

class NoRows final : public Source {
 public:
  SourceBatch Next() override { return {}; }
  ReadPosition Position() const override { return {}; }
};

}  // namespace faro
