// Writes a task's output, as rows of cells. The engine gives them their format.
#pragma once

#include <faro/raw/cell_types.h>
#include <faro/raw/host.h>
#include <faro/raw/row_assembler.h>

namespace faro::raw {

// Where the output is lines, a row is its cells with tabs between them. A cell or a row may be
// larger than memory. Nothing is sure to be written before Flush.
class Writer {
 public:
  explicit Writer(Host host)
      : api_(ApiOf(host)),
        cells_(api_.writes_cells),
        types_(api_.writes_types),
        eager_(host.Traced()) {}
  // Its rows stay in the job, and go to `next` in place of the output.
  Writer(Host host, RowAssembler& next)
      : api_(ApiOf(host)), next_(&next), cells_(true), types_(true), eager_(host.Traced()) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  bool WritesTable() const { return cells_; }
  bool WritesTypes() const { return types_; }
  // In a table, whether anything has been added to the current cell.
  bool InCell() const { return in_cell_; }

  // At the start of a cell, gives it a kind of its own, as Cell::kind is.
  void SetKind(CellKind kind) {
    if (cells_) at_ = detail::Store(detail::Store(Room(2), detail::kKindOfCell), kind);
  }

  // At the start of a cell, makes it a copy of one that was read.
  void AddCell(Cell cell) {
    if (cell.kind != CellKind::kUnknown) [[unlikely]] {
      SetKind(cell.kind);
    }
    Add(cell.View());
  }

  // Adds to the current cell.
  void Add(std::string_view text) {
    if (text.size() > kLongestPiece) [[unlikely]] {
      AddInPieces(text);
      return;
    }
    char* at = Room(kMaxVarintSize + text.size());
    if (cells_) {
      if (text.empty()) return;
      at = PutVarint(at, detail::CellHeader(text.size(), std::exchange(in_cell_, true)));
    }
    at_ = Copy(at, text);
  }

  // Adds a number, a faro::Time or a faro::Date.
  template <class T>
  [[gnu::always_inline]] void AddNumber(T number) {
    static_assert(detail::CellHeader(kMaxNumberWidth, true) < 0x80, "a header of one byte");
    char* const start = Room(1 + kMaxNumberWidth) + (cells_ ? 1 : 0);
    char* const end = FormatNumber(start, number);
    if (cells_) {
      start[-1] = static_cast<char>(
          detail::CellHeader(static_cast<size_t>(end - start), std::exchange(in_cell_, true)));
    }
    at_ = end;
  }

  // At the start of a cell, adds what ByteBuilder::AddCell made. The last of those cells is then
  // the current one.
  void AddCells(std::string_view padded) {
    if (!cells_ || padded.size() > kLongestPiece) [[unlikely]] {
      AddCellByCell(padded);
      return;
    }
    at_ = CopyPadded(Room(padded.size()), padded.data(), padded.size());
    in_cell_ = !padded.empty();
  }

  // For a job that writes a format's bytes itself, with Add.
  void CountRows(uint64_t rows) { rows_ += rows; }

  void NextCell() { EndCell('\t'); }

  void EndRow() {
    EndCell('\n');
    if (cells_) *at_++ = detail::kEndOfRow;
    ++rows_;
    if (eager_) [[unlikely]] {
      Flush();
    }
  }

  // Sends what follows to a named output, or with no names to the main one. `names` is what
  // ByteBuilder::AddPlain made of one text, or of a column's name and its value for each folder.
  void Select(std::string_view names) {
    if (names == output_) return;
    Flush();
    output_ = names;
  }

  [[gnu::noinline]] void Flush() {
    const Text bytes{buffer_.Data(), static_cast<size_t>(at_ - buffer_.Data())};
    if (bytes.size == 0) return;
    at_ = buffer_.Data();
    const uint64_t rows = std::exchange(rows_, 0);
    if (next_ != nullptr) return next_->Put(bytes.View());
    detail::Check(output_.empty() ? api_.write(api_.self, bytes, rows)
                                  : api_.write_to(api_.self, Text::Of(output_), bytes, rows));
  }

 private:
  static constexpr size_t kBufferSize = size_t{256} << 10;
  static constexpr size_t kLongestPiece = kBufferSize / 2;

  char* Room(size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) [[unlikely]] {
      Flush();
    }
    return at_;
  }

  void EndCell(char in_lines) {
    char* const at = Room(2);
    if (!cells_) {
      at_ = detail::Store(at, in_lines);
    } else if (!std::exchange(in_cell_, false)) {
      at_ = PutVarint(at, detail::CellHeader(0, false));
    }
  }

  [[gnu::noinline]] void AddInPieces(std::string_view text) {
    for (size_t at = 0; at < text.size(); at += kLongestPiece) Add(text.substr(at, kLongestPiece));
  }

  [[gnu::noinline]] void AddCellByCell(std::string_view cells) {
    for (const char* at = cells.data(); at != cells.data() + cells.size();) {
      if (at != cells.data()) NextCell();
      AddCell(GetCell(at));
    }
  }

  const detail::HostApi& api_;
  RowAssembler* next_ = nullptr;
  const bool cells_;
  const bool types_;
  const bool eager_;
  bool in_cell_ = false;
  PaddedBuffer buffer_{kBufferSize};
  char* at_ = buffer_.Data();
  char* end_ = at_ + kBufferSize;
  uint64_t rows_ = 0;
  std::string output_;
};

}  // namespace faro::raw
