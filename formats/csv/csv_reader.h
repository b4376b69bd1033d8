// Reads the rows of a delimited file, from any offset at which one starts.
#pragma once

#include <faro/detail/bytes.h>

#include <functional>
#include <span>
#include <vector>

#include "formats/table_format.h"

namespace faro {

// As RFC 4180, with any line ending. A quote is special only at the start of a cell. A row whose
// quotes are wrong is taken to end with its first line, so one stray quote costs one row.
class CsvReader {
 public:
  // Reads the next bytes, and returns 0 at the end of the file.
  using Input = std::function<size_t(std::span<char> buffer)>;

  enum class Flaw : uint8_t { kNone, kUnclosedQuote, kTextAfterQuote, kTooLong, kTooWide };

  // Gives the file again, from an offset.
  using Reopen = std::function<Input(uint64_t offset)>;

  // With `reopen` it can tell a sound row that is too long from one whose quote is stray.
  CsvReader(Input input, uint64_t offset, Dialect dialect, size_t longest_row, Reopen reopen = {});

  // Moves to the next row, blank or not. Returns false at the end. Nothing follows kTooLong.
  bool Next();

  // The same, but it leaves earlier rows valid, and returns false if it would have to read.
  bool NextInBuffer();

  // Passes over the rows that start before `offset`, much faster than Next would.
  void SkipTo(uint64_t offset);

  // Where the next row starts.
  uint64_t Offset() const { return buffer_offset_ + next_; }

  const char* Buffer() const { return buffer_.Data(); }
  size_t BufferCapacity() const { return buffer_.Capacity(); }
  uint64_t BufferOffset() const { return buffer_offset_; }

  // For a RowIndex: the padded bytes from the next row on, and a way past whole rows of them.
  std::string_view Unread() const { return {Begin(), End()}; }
  void Pass(size_t bytes) { next_ += bytes; }

  // The texts are padded, and valid until Next or SkipTo.
  std::span<const std::string_view> Cells() const { return cells_; }
  std::string_view Text() const { return text_; }  // Without its ending.

  Flaw RowFlaw() const { return flaw_; }

  // Whether it is a comment, or every cell holds nothing but spaces. Quotes around the first cell
  // and not the last say that such a row is meant.
  bool IsBlank() const;

 private:
  bool ParsePlain();
  bool ParseQuoted();
  const char* ReadQuotedCell(const char* at, char*& unescaped);
  bool EndRow(const char* ending);
  bool EndFlawed(Flaw flaw);
  Flaw FlawOfLongRow() const;
  void AddCell(std::string_view cell) {
    if (cells_.size() <= most_cells_) cells_.push_back(cell);
  }
  void Fill();

  const char* Begin() const { return buffer_.Data() + next_; }
  const char* End() const { return buffer_.Data() + filled_; }

  Input input_;
  Dialect dialect_;
  size_t longest_row_;
  size_t most_cells_;
  Reopen reopen_;
  detail::PaddedBuffer buffer_{0};
  uint64_t buffer_offset_;
  size_t next_ = 0;
  size_t filled_ = 0;
  bool at_end_ = false;

  std::vector<std::string_view> cells_;
  detail::PaddedBuffer unescaped_;
  std::string_view text_;
  bool has_quotes_ = false;
  Flaw flaw_ = Flaw::kNone;
};

// For a CsvReader of that file.
CsvReader::Reopen Reopener(std::string path, uint64_t memory);

// What is wrong with a row, and how to mend it.
std::string DescribeFlaw(CsvReader::Flaw flaw, std::string_view row);

// Whether a row starts as comments do, and as data such as #1 or #ff0000 does not.
inline bool LooksLikeComment(std::string_view row) {
  return row == "#" || row.starts_with("# ") || row.starts_with("##");
}

}  // namespace faro
