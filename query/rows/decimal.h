// Exact decimal arithmetic: in two machine words while that will do, and then at any length.
#pragma once

#include <faro/raw/bytes.h>

#include <memory>
#include <variant>

#include "formats/values/number.h"

namespace faro::query {

// A number that is to be added or subtracted, or none for an empty cell.
using Operand = std::variant<std::monostate, ShortNumber, Number>;

inline bool HasValue(const Operand& operand) { return operand.index() != 0; }

inline Operand Shortest(const Number& number) {
  const std::optional<ShortNumber> shorter = Shorten(number);
  return shorter ? Operand(*shorter) : number;
}

inline constexpr size_t kShortOperandSize = 9;

inline char* PutShortOperand(char* out, ShortNumber number) {
  *out = static_cast<char>(2 + number.places);
  std::memcpy(out + 1, &number.units, sizeof number.units);
  return out + kShortOperandSize;
}

inline void AddOperand(const Operand& operand, raw::ByteBuilder& bytes) {
  if (const auto* number = std::get_if<ShortNumber>(&operand)) {
    bytes.Extend(PutShortOperand(bytes.Room(kShortOperandSize), *number));
    return;
  }
  bytes.AddPlain(uint8_t{HasValue(operand)});
  if (HasValue(operand)) bytes.AddPlain(std::get<Number>(operand));
}

// Reads those bytes, and returns their end.
inline const char* GetOperand(const char* bytes, Operand& operand) {
  const auto kind = static_cast<uint8_t>(*bytes++);
  if (kind >= 2)
    return raw::GetPlain(bytes, operand.emplace<ShortNumber>(ShortNumber{0, kind - 2U}).units);
  if (kind == 1) return raw::GetPlain(bytes, operand.emplace<Number>());
  operand = {};
  return bytes;
}

// units / 10^places. Zeros are a valid one.
struct [[gnu::packed]] ShortSum {
  __int128_t units = 0;
  uint32_t places = 0;

  bool CanAdd(ShortNumber number) const {
    return (units < 0 ? -units : units) >> (number.places > places ? 63 : 125) == 0;
  }

  void Add(ShortNumber number, int sign = 1) {
    if (number.places == places && sign == 1) {
      units += number.units;
      return;
    }
    const uint32_t most = std::max(number.places, uint32_t{places});
    units = units * kPowersOfTen[most - places] +
            __int128_t{number.units} * (sign * kPowersOfTen[most - number.places]);
    places = most;
  }

  // The result may borrow from `digits`.
  Operand AsOperand(std::string& digits) const;
};

// It keeps as many decimal places as the numbers that went into it had.
class Decimal {
 public:
  // Written out in full, a number beyond this would be as long as its exponent.
  static constexpr int32_t kLargestExponent = 1000;

  Decimal();
  Decimal(Decimal&&) noexcept;
  Decimal& operator=(Decimal&&) noexcept;
  ~Decimal();

  void Clear() {
    short_ = {};
    is_long_ = false;
  }

  void Set(const Operand& operand) {
    Clear();
    Add(operand);
  }

  // `sign` is 1 or -1.
  void Add(const Operand& operand, int sign = 1) {
    const auto* number = std::get_if<ShortNumber>(&operand);
    if (number != nullptr && !is_long_ && short_.CanAdd(*number)) [[likely]] {
      short_.Add(*number, sign);
    } else if (HasValue(operand)) {
      AddLong(operand, sign);
    }
  }

  // Rounds half away from zero, to twelve more places, and drops the zeros that end them.
  void DivideBy(uint64_t count);

  // The same for the square root of its share of a × b, with twelve more places than half its own.
  void TakeRootOfShare(uint64_t a, uint64_t b);

  // The factor has a value.
  void Multiply(const Operand& factor);
  void DropEndingZeros();

  // Whether its absolute value is over `limit`, which is not negative.
  bool Exceeds(const Operand& limit);

  // These borrow from this object until its next use.
  Operand AsOperand();
  std::string_view Format(char decimal_mark);

 private:
  struct Long;

  bool FitsWord() const { return !is_long_ && short_.units == static_cast<int64_t>(short_.units); }
  Long& Lengthened();
  void AddLong(const Operand& operand, int sign);

  ShortSum short_;
  bool is_long_ = false;
  std::unique_ptr<Long> long_;
  std::string text_;
};

}  // namespace faro::query
