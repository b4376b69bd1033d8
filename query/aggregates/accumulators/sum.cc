#include "query/aggregates/accumulators/sum.h"

namespace faro::query {
namespace {

void AddSumState(const Operand& sum, uint64_t count, ByteBuilder& state) {
  AddOperand(sum, state);
  state.AddPlain(count);
}

const bool kHasSumAccumulator =
    Register(AccumulatorKind{"sum", MakeAccumulator<Sum, false>, MakeAccumulator<Sum, false>});
const bool kHasSquares =
    Register(AccumulatorKind{"squares", MakeAccumulator<Sum, true>, MakeAccumulator<Sum, true>});

}  // namespace

void Sum::Read(RowBatch& batch) {
  operands_ = of_squares_ ? batch.Squares(column_) : batch.Operands(column_);
}

void Sum::SaveRow(size_t row, ByteBuilder& state) {
  Operand number;
  GetOperand(operands_[row].data(), number);
  AddSumState(number, HasValue(number) ? 1 : 0, state);
}

[[gnu::flatten]] size_t Sum::CountFitting(RowNumbers rows, bool /*may_be_long*/) {
  return CountUntil(rows, [&, operands = operands_](size_t row) {
    constexpr uint32_t kMany = 10;
    Operand operand;
    GetOperand(operands[row].data(), operand);
    const auto* number = std::get_if<ShortNumber>(&operand);
    if (number == nullptr) return HasValue(operand);
    const bool is_fine = number->places > kMany;
    const bool is_large =
        number->places < 8 && std::abs(number->units) >= kPowersOfTen[kMany + number->places];
    if (!is_fine && !is_large) [[likely]] {
      return false;
    }
    if ((is_fine && has_large_numbers_) || (is_large && has_fine_numbers_)) return true;
    has_fine_numbers_ |= is_fine;
    has_large_numbers_ |= is_large;
    return false;
  });
}

[[gnu::flatten]] void Sum::Update(const GroupedRows& rows) {
  for (size_t i = 0; i < rows.rows.size(); ++i) {
    Operand operand;
    GetOperand(operands_[rows.rows[i]].data(), operand);
    if (const auto* number = std::get_if<ShortNumber>(&operand)) {
      Slot& slot = SlotIn<Slot>(rows.states[i]);
      slot.sum.Add(*number);
      ++slot.count;
    }
  }
}

void Sum::Save(char* state, ByteBuilder& saved) {
  const Slot& slot = SlotIn<Slot>(state);
  AddSumState(slot.sum.AsOperand(digits_), slot.count, saved);
}

const char* Sum::Add(const char* state, int sign) {
  Operand sum;
  uint64_t count = 0;
  state = raw::GetPlain(GetOperand(state, sum), count);
  total_.Add(sum, sign);
  count_ = sign > 0 ? count_ + count : count_ - count;
  return state;
}

void Sum::SaveMerged(ByteBuilder& state) { AddSumState(total_.AsOperand(), count_, state); }

void Sum::Clear() {
  total_.Clear();
  count_ = 0;
}

}  // namespace faro::query
