// A raw::CellTest, bound to its column.
#pragma once

#include "formats/values/cell_reader.h"
#include "formats/values/pattern.h"

namespace faro {

class Condition {
 public:
  // Throws a usage Error if the value is not of the column's type, or is no pattern.
  // A time that names no zone is in `zone`, if that is not empty.
  Condition(const raw::CellTest& test, Column column, std::string zone);

  // The cell is padded. Throws as CellReader::Read does, but only for a test of order: a cell that
  // does not fit its type is plainly unequal.
  bool Holds(Cell cell, CellReader& reader);

  // The fast path, for cells that are `stride` apart: clears the flags of those for which it surely
  // does not hold. Returns whether it surely holds for all the others.
  bool RuleOut(const Cell* cells, size_t stride, std::span<uint8_t> may_hold) const;

  // Whether it could hold in a block of rows with these bounds, which are in the column's order.
  bool MayHoldBetween(Cell least, Cell most);

 private:
  void ReadValue();
  bool Accepts(int order) const;
  // As the cell compares with the value, or nothing if it is missing.
  std::optional<int> Compare(Cell cell, CellReader& reader);
  bool Equals(Cell cell, CellReader& reader);
  // `order_of(row, cell)` gives what Compare does for a cell that is not null, or else kUnsure.
  bool RuleOutBy(const Cell* cells, size_t stride, std::span<uint8_t> may_hold,
                 auto order_of) const;

  raw::CellTest test_;
  Column column_;
  std::optional<Pattern> pattern_;
  std::string zone_;
  raw::ByteBuilder text_;  // The value, padded, if it is compared as text.
  raw::ByteBuilder value_key_;
  std::optional<double> real_;  // The value, if a double has just its digits.
  // For cells with a time, if the value has none and `zone_` is set.
  raw::ByteBuilder instant_key_;
  raw::ByteBuilder key_;
};

}  // namespace faro
