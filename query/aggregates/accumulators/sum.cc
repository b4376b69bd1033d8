#include "query/aggregates/accumulators/sum.h"

namespace faro::query {
namespace {

constexpr uint32_t kManyDigits = 10;

bool IsFine(ShortNumber number) { return number.places > kManyDigits; }
bool IsLarge(ShortNumber number) {
  return number.places < 8 && std::abs(number.units) >= kPowersOfTen[kManyDigits + number.places];
}

void AddSumState(const Operand& sum, uint64_t count, ByteBuilder& state) {
  AddOperand(sum, state);
  state.AddPlain(count);
}

const bool kHasSumAccumulator =
    Register(AccumulatorKind{.name = "sum",
                             .make = MakeAccumulator<Sum, false>,
                             .make_sliding = MakeAccumulator<Sum, false>,
                             .ignores_order = true});
const bool kHasSquares = Register(AccumulatorKind{.name = "squares",
                                                  .make = MakeAccumulator<Sum, true>,
                                                  .make_sliding = MakeAccumulator<Sum, true>,
                                                  .ignores_order = true});

}  // namespace

void Sum::Read(RowBatch& batch) {
  numbers_ = of_squares_ ? nullptr : batch.Numbers(column_);
  if (numbers_ != nullptr) {
    const std::span numbers(numbers_, batch.Count());
    uint64_t all_units = 0;
    uint32_t most_places = 0;
    for (const ShortNumber& number : numbers) {
      all_units |= static_cast<uint64_t>(std::abs(number.units));
      most_places = std::max(most_places, number.places);
    }
    if (most_places <= kManyDigits && all_units < kPowersOfTen[kManyDigits]) return;
    for (size_t row = 0; row < numbers.size() && numbers_ != nullptr; ++row) {
      if (numbers[row].places == kNotShort ? !batch.RowAt(row)[column_].IsNull()
                                           : IsFine(numbers[row]) || IsLarge(numbers[row]))
        numbers_ = nullptr;
    }
    if (numbers_ != nullptr) return;
  }
  operands_ = of_squares_ ? batch.Squares(column_) : batch.Operands(column_);
}

inline Operand Sum::OperandAt(size_t row) const {
  if (numbers_ != nullptr)
    return numbers_[row].places != kNotShort ? Operand(numbers_[row]) : Operand();
  Operand operand;
  GetOperand(operands_[row].data(), operand);
  return operand;
}

void Sum::SaveRow(size_t row, ByteBuilder& state) {
  const Operand number = OperandAt(row);
  AddSumState(number, HasValue(number) ? 1 : 0, state);
}

[[gnu::flatten]] size_t Sum::CountFitting(RowNumbers rows, bool /*may_be_long*/) {
  if (numbers_ != nullptr) return rows.size();
  return CountUntil(rows, [&](size_t row) {
    const Operand operand = OperandAt(row);
    const auto* number = std::get_if<ShortNumber>(&operand);
    if (number == nullptr) return HasValue(operand);
    if ((IsFine(*number) && has_large_numbers_) || (IsLarge(*number) && has_fine_numbers_))
      return true;
    has_fine_numbers_ |= IsFine(*number);
    has_large_numbers_ |= IsLarge(*number);
    return false;
  });
}

[[gnu::flatten]] void Sum::Update(const GroupedRows& grouped) {
  const RowNumbers rows = grouped.rows;
  const auto add_each = [&, states = grouped.states.data(), offset = SlotOffset()](auto number_at) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const ShortNumber number = number_at(rows[i]);
      if (number.places == kNotShort) continue;
      Slot& slot = *reinterpret_cast<Slot*>(states[i] + offset);
      slot.sum.Add(number);
      ++slot.count;
    }
  };
  if (numbers_ != nullptr)
    return add_each([numbers = numbers_](size_t row) { return numbers[row]; });
  add_each([this](size_t row) {
    const Operand operand = OperandAt(row);
    return HasValue(operand) ? std::get<ShortNumber>(operand) : ShortNumber{0, kNotShort};
  });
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
