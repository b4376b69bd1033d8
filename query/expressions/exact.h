// Integers and decimals of up to 38 digits. A result that has more is a failure, and is never
// rounded unasked.
#pragma once

#include "formats/values/number.h"
#include "query/expressions/value.h"

namespace faro::expressions {

inline Value Checked(__int128_t units, uint32_t places) {
  return units < kTens[kMostDigits] && units > -kTens[kMostDigits] && places <= kMostDigits
             ? Value::Exact(units, places)
             : Value::Failure(kOverflow);
}

enum class Rounding : uint8_t { kHalfAway, kDown, kUp, kTowardZero };

// With just so many places, from -38. Fewer than none stand for zeros before the point.
Value Rescaled(const Value& number, int32_t places, Rounding rounding = Rounding::kHalfAway);

// The units of a number of one word at more places, if that is sure to fit 128 bits.
inline std::optional<__int128_t> QuickUnits(const Value& number, uint32_t places) {
  if (!number.FitsWord() || places - number.places > ShortNumber::kMostDigits) return std::nullopt;
  return __int128_t{number.Word()} * kPowersOfTen[places - number.places];
}

Value AddUnlike(const Value& a, const Value& b);
inline Value Added(const Value& a, const Value& b) {
  const uint32_t places = std::max(a.places, b.places);
  const auto first = QuickUnits(a, places);
  const auto second = QuickUnits(b, places);
  if (first && second) return Value::Exact(*first + *second, places);
  return AddUnlike(a, b);
}

inline Value Negated(const Value& number) { return Value::Exact(-number.Units(), number.places); }

Value MultiplyLong(const Value& a, const Value& b);
inline Value Multiplied(const Value& a, const Value& b) {
  if (a.FitsWord() && b.FitsWord() && a.places + b.places <= kMostDigits) [[likely]] {
    return Value::Exact(__int128_t{a.Word()} * b.Word(), a.places + b.places);
  }
  return MultiplyLong(a, b);
}

// The quotient is rounded toward zero. Both are null for a divisor of zero.
Value Quotient(const Value& a, const Value& b);
Value Remainder(const Value& a, const Value& b);

int CompareUnlike(const Value& a, const Value& b);
inline int CompareExact(const Value& a, const Value& b) {
  const uint32_t places = std::max(a.places, b.places);
  const auto first = a.places == places ? a.Units() : QuickUnits(a, places);
  const auto second = b.places == places ? b.Units() : QuickUnits(b, places);
  if (!first || !second) return CompareUnlike(a, b);
  return static_cast<int>(*first > *second) - static_cast<int>(*first < *second);
}

// Each gives the nearest.
double LongAsReal(const Value& number);
inline double AsReal(const Value& number) {
  constexpr int64_t kExactInReal = int64_t{1} << 53;
  if (number.FitsWord() && number.Word() < kExactInReal && number.Word() > -kExactInReal &&
      number.places <= ShortNumber::kMostDigits) [[likely]] {
    return static_cast<double>(number.Word()) / static_cast<double>(kPowersOfTen[number.places]);
  }
  return LongAsReal(number);
}
double AsReal(const Number& number);

Value ExactOf(const Number& number);

// It needs room for kMostDigits and three bytes.
char* PrintExact(char* out, const Value& number, char mark = '.');

}  // namespace faro::expressions
