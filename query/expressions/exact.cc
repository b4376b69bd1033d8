#include "query/expressions/exact.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace faro::expressions {
namespace {

__int128_t SizeOf(__int128_t units) { return units < 0 ? -units : units; }

// Calls `operate(units of a, units of b, places)` once both have the same places.
Value Aligned(const Value& a, const Value& b, auto operate) {
  const uint32_t places = std::max(a.places, b.places);
  const Value first = Rescaled(a, static_cast<int32_t>(places));
  const Value second = Rescaled(b, static_cast<int32_t>(places));
  if (!first.IsPresent() || !second.IsPresent()) return Value::Failure(kOverflow);
  return operate(first.Units(), second.Units(), places);
}

}  // namespace

Value Rescaled(const Value& number, int32_t places, Rounding rounding) {
  const int32_t added = places - static_cast<int32_t>(number.places);
  if (added == 0) return number;
  const auto shift = static_cast<uint32_t>(std::abs(added));
  const __int128_t units = number.Units();
  if (added > 0) {
    if (places > static_cast<int32_t>(kMostDigits) || SizeOf(units) >= kTens[kMostDigits - shift])
      return Value::Failure(kOverflow);
    return Value::Exact(units * kTens[shift], static_cast<uint32_t>(places));
  }
  const bool drops_all = shift > kMostDigits;
  __int128_t kept = drops_all ? 0 : units / kTens[shift];
  const __int128_t rest = drops_all ? units : units - kept * kTens[shift];
  if (rounding == Rounding::kHalfAway && !drops_all && SizeOf(rest) >= kTens[shift] / 2)
    kept += rest < 0 ? -1 : 1;
  if (rounding == Rounding::kDown && rest < 0) --kept;
  if (rounding == Rounding::kUp && rest > 0) ++kept;
  if (places >= 0) return Value::Exact(kept, static_cast<uint32_t>(places));
  return Multiplied(Value::Exact(kept), Value::Exact(kTens[static_cast<size_t>(-places)]));
}

Value AddUnlike(const Value& a, const Value& b) {
  return Aligned(a, b, [](__int128_t first, __int128_t second, uint32_t places) {
    __int128_t sum = 0;
    return __builtin_add_overflow(first, second, &sum) ? Value::Failure(kOverflow)
                                                       : Checked(sum, places);
  });
}

Value MultiplyLong(const Value& a, const Value& b) {
  if (b.Units() != 0 && SizeOf(a.Units()) > kTens[kMostDigits] / SizeOf(b.Units()))
    return Value::Failure(kOverflow);
  return Checked(a.Units() * b.Units(), a.places + b.places);
}

Value Quotient(const Value& a, const Value& b) {
  return Aligned(a, b, [](__int128_t first, __int128_t second, uint32_t /*places*/) {
    return second == 0 ? Value::Null() : Value::Exact(first / second);
  });
}

Value Remainder(const Value& a, const Value& b) {
  return Aligned(a, b, [](__int128_t first, __int128_t second, uint32_t places) {
    return second == 0 ? Value::Null() : Value::Exact(first % second, places);
  });
}

int CompareUnlike(const Value& a, const Value& b) {
  if (a.places > b.places) return -CompareExact(b, a);
  // If it overflows, it is the larger in size.
  const Value finer = Rescaled(a, static_cast<int32_t>(b.places));
  return finer.IsPresent() ? CompareExact(finer, b) : a.Units() < 0 ? -1 : 1;
}

double LongAsReal(const Value& number) {
  std::array<char, 2 * kMostDigits> text{};
  double real = 0;
  std::from_chars(text.data(), PrintExact(text.data(), number), real);
  return real;
}

double AsReal(const Number& number) {
  const std::string text = fmt::format("0{}e{}", number.digits, number.exponent);
  double size = number.exponent > 0 ? HUGE_VAL : 0;  // If it is out of range.
  std::from_chars(text.data(), text.data() + text.size(), size);
  return number.negative ? -size : size;
}

Value ExactOf(const Number& number) {
  const auto zeros = static_cast<size_t>(number.digits.empty() ? 0 : std::max(number.exponent, 0));
  if (number.digits.size() + zeros > kMostDigits) return Value::Failure(kOverflow);
  __int128_t units = 0;
  for (const char digit : number.digits) units = 10 * units + (digit - '0');
  units *= kTens[zeros];
  return Checked(number.negative ? -units : units,
                 static_cast<uint32_t>(std::max(-number.exponent, 0)));
}

char* PrintExact(char* out, const Value& number, char mark) {
  if (number.places == 0 && number.FitsWord()) return raw::FormatNumber(out, number.Word());
  if (number.Units() < 0) *out++ = '-';
  std::array<char, kMostDigits + 2> digits;
  char* const end = digits.data() + digits.size();
  char* at = end;
  const auto put_digits = [&](auto size) {
    for (uint32_t count = 0; count <= number.places || size != 0; ++count, size /= 10) {
      if (count == number.places && count != 0) *--at = mark;
      *--at = static_cast<char>('0' + size % 10);
    }
  };
  number.FitsWord() ? put_digits(static_cast<uint64_t>(SizeOf(number.Units())))
                    : put_digits(SizeOf(number.Units()));
  return std::copy(at, end, out);
}

}  // namespace faro::expressions
