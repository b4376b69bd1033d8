// Reads cells from an array in Arrow's layout, without Arrow.
#pragma once

#include <memory_resource>
#include <span>

#include "formats/columns/packet.h"
#include "formats/columns/types.h"

namespace faro {

// It borrows its type and its buffers, which are padded.
class ArrayReader {
 public:
  // Takes its buffers off the front. Throws Error unless they hold that many values of the type.
  ArrayReader(const CellType& type, size_t length, std::span<const std::string_view>& buffers);

  // Where some rows' cells go: `stride` apart, with any bytes that the array lacks in `memory`.
  struct Target {
    size_t RowAt(size_t index) const {
      return first_row + (chosen != nullptr ? chosen[index] : index);
    }

    // `cell_at` takes a row.
    void Fill(auto cell_at) const {
      Cell* cell = cells;
      const size_t step = stride;
      const size_t first = first_row;
      if (chosen != nullptr) {
        for (const uint16_t row : std::span(chosen, rows))
          Put(cell_at(first + row), std::exchange(cell, cell + step));
        return;
      }
#pragma GCC unroll 2
      for (size_t row = first, end = first + rows; row < end; ++row, cell += step)
        Put(cell_at(row), cell);
    }

    size_t first_row;
    size_t rows;
    Cell* cells;
    size_t stride;
    std::pmr::memory_resource& memory;
    const uint16_t* chosen = nullptr;  // If the rows are not neighbours: each, after `first_row`.

   private:
    // Member by member, since a wide copy of what was just built would stall.
    static void Put(Cell from, Cell* to) {
      to->data = from.data;
      to->size = from.size;
      to->kind = from.kind;
    }
  };

  // Gives the values, or those of a field that `path` names within structs. A cell is binary only
  // if the array is, and `form` is too.
  void Read(std::span<const std::string> path, CellForm form, const Target& target) const;

 private:
  bool IsNull(size_t row) const {
    return !validity_.empty() && (validity_[row / 8] >> row % 8 & 1) == 0;
  }
  size_t Offset(size_t row) const { return batches::ValueAt<uint32_t>(offsets_, row); }
  // Of a value that has no children and is not null. It is binary if the array is.
  Cell ValueAt(size_t row) const;
  void AddJson(size_t row, raw::ByteBuilder& json) const;
  void AddJsonKey(size_t row, raw::ByteBuilder& json) const;
  void ReadField(std::span<const std::string> path, CellForm form, const Target& target) const;
  void ClearNulls(const Target& target) const;
  void ReadOthers(const Target& target) const;

  const CellType& type_;
  size_t value_size_;
  bool has_offsets_;
  std::string_view validity_;
  std::string_view offsets_;
  std::string_view values_;
  std::string_view others_;
  std::vector<ArrayReader> children_;
};

}  // namespace faro
