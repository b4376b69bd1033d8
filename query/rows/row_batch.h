// Reads a batch of rows a column at a time, so that each loop has one type and little else to do.
#pragma once

#include <exception>
#include <map>
#include <memory_resource>

#include "formats/values/short_numbers.h"
#include "query/rows/records.h"

namespace faro::query {

// Some padded bytes for each row of the batch, valid until the next.
using Pieces = const std::string_view*;

// Copies a piece to padded memory. Most are short, and a wide copy would cross more cache lines.
inline char* AddPiece(char* out, std::string_view piece) {
  if (piece.size() > 32) return raw::Copy(out, piece);
  std::memcpy(out, piece.data(), 32);
  return out + piece.size();
}

inline Cell CellOfKey(const KeyColumn& key, Cell cell) {
  return key.ignores_kinds && cell.size != 0 ? Cell::Of(cell.View()) : cell;
}

class RowBatch {
 public:
  explicit RowBatch(raw::Host host) : host_(host) {
    empty_pieces_.fill({first_memory_.Data(), first_memory_.Data()});
  }

  void Begin(const raw::Rows& rows);
  int TaskNumber() const { return host_.TaskNumber(); }
  // Reads the keys by which the rows of a group are ordered.
  void SortBy(const std::vector<KeyColumn>& keys) { sort_keys_ = Keys(keys); }
  Pieces SortKeys() const { return sort_keys_; }

  size_t Count() const { return rows_.count; }
  Row RowAt(size_t row) const { return {rows_[row].data()}; }
  const raw::Record& TextAt(size_t row) const { return rows_.texts[row]; }

  raw::Codes CodesOf(const Column& column) const {
    return rows_.codes != nullptr ? rows_.codes[column.cell] : raw::Codes();
  }

  // As ReadShorts has them. It makes no row bad.
  const ShortNumber* Numbers(const Column& column);

  // A cell that does not fit its type makes its row bad, and its piece anything.
  Pieces Keys(const KeyColumn& key);
  Pieces Keys(const std::vector<KeyColumn>& keys);             // One after another.
  Pieces Operands(const Column& column);                       // As AddOperand writes them.
  Pieces Squares(const Column& column);                        // Likewise.
  Pieces BagEntries(const Measure& measure, bool with_cells);  // Empty for a missing value.

  // Bytes that tell the cells of a text apart: their own, unless they have to say their kind.
  Pieces GroupBytes(const KeyColumn& key);
  static Cell CellOfGroup(const KeyColumn& key, std::string_view bytes);

  // For a column of which few keys are wanted. A size orders as its cell does, to within a share of
  // kErrorOfSizes, or else is NaN.
  static constexpr double kErrorOfSizes = 1e-12;
  const double* Sizes(const Column& column);
  // Of a row that is sound, ascending. It is valid until the next call.
  std::string_view KeyAt(const Column& column, size_t row);

  // Once the columns are read: fails or skips each bad row, in order, and returns the others.
  std::span<const uint16_t> SoundRows();
  // No cell is longer.
  size_t CellSizeBound() const;

 private:
  // What the fast path made of a column of numbers or dates, which keys and operands may share.
  struct Parsed {
    uint32_t cell;
    const ShortNumber* numbers;
    const double* sizes = nullptr;
  };

  template <class T>
  T* Allocate(size_t count) {
    return static_cast<T*>(
        memory_.allocate(count * sizeof(T) + raw::kPadding, alignof(std::max_align_t)));
  }

  Pieces TextKeys(const KeyColumn& key);
  Pieces LooseKeys(const Column& column);

  // The piece that `add` builds in `scratch_`. What it throws is kept for SoundRows.
  template <class Add>
  std::string_view Carefully(size_t row, Add add);

  raw::Host host_;
  raw::Rows rows_{};
  Pieces sort_keys_ = nullptr;
  raw::PaddedBuffer first_memory_{size_t{1} << 20};
  std::pmr::monotonic_buffer_resource memory_{first_memory_.Data(), first_memory_.Capacity()};
  std::vector<Parsed> parsed_;
  std::map<size_t, std::exception_ptr> failures_;  // The first of each row.
  std::array<uint16_t, raw::kBatchRecords> sound_{};
  std::array<std::string_view, raw::kBatchRecords> empty_pieces_;
  CellReader cells_;
  ByteBuilder scratch_;
  Decimal square_;
};

}  // namespace faro::query
