// Lengths of time, or distances between numbers, in the first sort column.
#pragma once

#include "query/rows/decimal.h"

namespace faro::query {

struct Gap {
  std::string number;  // Exact seconds, or with no unit the number itself.
  bool is_time = false;
};

// Throws a usage Error.
Gap ParseGap(const std::string& text, std::string_view flag);

// Of a time that has a value, rounded down.
int64_t WholeSecondsOf(const Operand& time);

// A number that outlasts the record that it came from.
class KeptOperand {
 public:
  KeptOperand() = default;
  KeptOperand(const KeptOperand&) = delete;
  KeptOperand& operator=(const KeptOperand&) = delete;

  void Set(const Operand& operand) {
    operand_ = operand;
    if (auto* number = std::get_if<Number>(&operand_)) number->digits = digits_ = number->digits;
  }
  const Operand& Get() const { return operand_; }

 private:
  Operand operand_;
  std::string digits_;
};

class GapLimit {
 public:
  // It takes a Gap's number.
  explicit GapLimit(std::string_view number);

  void Set(int64_t seconds) { limit_.Set(ShortNumber{seconds}); }

  // Both have values.
  bool LiesBetween(const Operand& a, const Operand& b) {
    // Whole seconds and their fractions fit in two words.
    const auto* first = std::get_if<ShortNumber>(&a);
    const auto* second = std::get_if<ShortNumber>(&b);
    const auto* limit = std::get_if<ShortNumber>(&limit_.Get());
    if (first != nullptr && second != nullptr && limit != nullptr) [[likely]] {
      const uint32_t places = std::max({first->places, second->places, limit->places});
      const auto scaled = [&](const ShortNumber* number) {
        return __int128_t{number->units} * kPowersOfTen[places - number->places];
      };
      const __int128_t distance = scaled(first) - scaled(second);
      return (distance < 0 ? -distance : distance) > scaled(limit);
    }
    distance_.Clear();
    distance_.Add(a);
    distance_.Add(b, -1);
    return distance_.Exceeds(limit_.Get());
  }

 private:
  KeptOperand limit_;
  Decimal distance_;
};

class SessionCounter {
 public:
  explicit SessionCounter(std::string_view gap) : gap_(gap) {}

  void BeginGroup() {
    previous_.Set({});
    session_ = 1;
  }

  // The next row's session, from 1; or 0 if it has no time.
  uint64_t Next(const Operand& time) {
    if (!HasValue(time)) return 0;
    if (HasValue(previous_.Get()) && gap_.LiesBetween(time, previous_.Get())) ++session_;
    previous_.Set(time);
    return session_;
  }

 private:
  GapLimit gap_;
  KeptOperand previous_;
  uint64_t session_ = 1;
};

}  // namespace faro::query
