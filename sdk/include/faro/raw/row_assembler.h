// Turns what a Writer wrote back into rows.
#pragma once

#include <faro/errors.h>
#include <faro/raw/bytes.h>

#include <functional>

namespace faro::raw {

// Rows come out in batches of one width. They have no texts, and are valid during the call.
class RowAssembler {
 public:
  using Visit = std::function<void(const Rows&)>;

  // `too_long` is thrown for a row of more than `most_bytes`.
  RowAssembler(size_t most_bytes, Error too_long, Visit visit)
      : most_bytes_(most_bytes), too_long_(std::move(too_long)), visit_(std::move(visit)) {}

  // Takes whole, padded pieces of cells, as faro/detail/abi.h describes them.
  void Put(std::string_view pieces) {
    const char* at = pieces.data();
    const char* const end = at + pieces.size();
    while (at != end) {
      if (!unended_.empty() || !TakeWholeRow(at, end)) TakePieces(at, end);
    }
    Deliver();
  }

  // Ends a last row that was left open.
  void Finish() {
    static constexpr std::array<char, kPadding + 1> kEnd{detail::kEndOfRow};
    if (!unended_.empty()) Put({kEnd.data(), 1});
  }

 private:
  static constexpr size_t kMostCells = 2048;  // Of a batch, so that it stays in the cache.

  // The usual row: it ends in these bytes, and each of its cells is one piece.
  bool TakeWholeRow(const char*& row, const char* end) {
    const size_t first = cells_.size();
    const char* at = row;
    while (at != end && (*at % 2 == 0 || (*at == detail::kKindOfCell && IsCellNext(at + 2, end))))
      cells_.push_back(GetCell(at));
    if (at == end || *at != detail::kEndOfRow) {
      cells_.resize(first);
      return false;
    }
    row = at + 1;
    EndRow(first);
    return true;
  }

  static bool IsCellNext(const char* at, const char* end) { return at != end && *at % 2 == 0; }

  // Any other row is copied together.
  void TakePieces(const char*& at, const char* end) {
    while (at != end && *at != detail::kEndOfRow) {
      if (*at == detail::kKindOfCell) {
        next_kind_ = static_cast<CellKind>(at[1]);
        at += 2;
        continue;
      }
      const uint32_t header = GetVarint(at);
      const size_t size = detail::SizeOfPiece(header);
      if (header % 2 == 0) {
        unended_.emplace_back(nullptr, size, std::exchange(next_kind_, CellKind::kUnknown));
      } else {
        // Whatever its first piece was, a cell of several is text.
        Cell& cell = unended_.back();
        cell = {nullptr, cell.size + size,
                cell.kind == CellKind::kUnknown ? cell.kind : CellKind::kText};
      }
      if (bytes_.Size() + size > most_bytes_) throw Error(too_long_);
      bytes_.Add({std::exchange(at, at + size), size});
    }
    if (at == end) return;
    ++at;
    const size_t first = cells_.size();
    const char* data = bytes_.View().data();
    for (const Cell& cell : unended_)
      cells_.emplace_back(std::exchange(data, data + cell.size), cell.size, cell.kind);
    EndRow(first);
    Deliver();
    unended_.clear();
    bytes_.Clear();
  }

  void EndRow(size_t first_cell) {
    if (const size_t width = cells_.size() - first_cell; width != width_) [[unlikely]] {
      if (count_ != 0) visit_({texts_.data(), cells_.data(), std::exchange(count_, 0), width_});
      cells_.erase(cells_.begin(), cells_.begin() + static_cast<ptrdiff_t>(first_cell));
      width_ = width;
    }
    if (++count_ == kBatchRecords || cells_.size() >= kMostCells) Deliver();
  }

  void Deliver() {
    if (count_ != 0) visit_({texts_.data(), cells_.data(), std::exchange(count_, 0), width_});
    cells_.clear();
  }

  size_t most_bytes_;
  Error too_long_;
  Visit visit_;
  std::array<Record, kBatchRecords> texts_{};
  std::vector<Cell> cells_;
  size_t count_ = 0;
  size_t width_ = 0;

  // The row that is being copied. Its cells have no addresses yet.
  std::vector<Cell> unended_;
  ByteBuilder bytes_;
  CellKind next_kind_ = CellKind::kUnknown;
};

}  // namespace faro::raw
