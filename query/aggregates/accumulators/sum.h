// The accumulators "sum" and "squares": the exact sum of a column's numbers, or of their squares.
#pragma once

#include "query/aggregates/accumulator.h"

namespace faro::query {

// A state is the sum as an operand, and how many numbers went into it.
class Sum final : public Accumulator {
 public:
  Sum(const AccumulatorContext& context, bool of_squares)
      : column_(context.measure.column), of_squares_(of_squares) {}

  void Read(RowBatch& batch) override;
  void SaveRow(size_t row, ByteBuilder& state) override;

  size_t SlotSize() const override { return sizeof(Slot); }
  size_t CountFitting(RowNumbers rows, bool may_be_long) override;
  void Update(const GroupedRows& rows) override;
  void Save(char* state, ByteBuilder& saved) override;

  const char* Merge(const char* state) override { return Add(state, 1); }
  const char* Retract(const char* state) override { return Add(state, -1); }
  void SaveMerged(ByteBuilder& state) override;
  void Clear() override;

  Decimal& Total() { return total_; }
  uint64_t Count() const { return count_; }

 private:
  struct Slot {
    ShortSum sum;
    uint32_t count;
  };

  const char* Add(const char* state, int sign);
  Operand OperandAt(size_t row) const;

  const Column& column_;
  bool of_squares_;
  // A batch has one or the other. Its numbers serve if each is missing, or neither large nor fine.
  const ShortNumber* numbers_ = nullptr;
  Pieces operands_ = nullptr;
  // Sums of 2^32 numbers fit in a ShortSum, unless some of them are large and some have many
  // places.
  bool has_large_numbers_ = false;
  bool has_fine_numbers_ = false;
  std::string digits_;
  Decimal total_;
  uint64_t count_ = 0;
};

}  // namespace faro::query
