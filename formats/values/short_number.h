// The fast paths for cells: plain decimals and ISO times that fit a machine word. Whatever they
// accept, the general readers accept with the same value and the same decimal places.
#pragma once

#include <faro/detail/numbers.h>

#include <array>

namespace faro {

// units / 10^places.
struct ShortNumber {
  static constexpr size_t kMostDigits = 18;

  int64_t units = 0;
  uint32_t places = 0;  // At most kMostDigits.

  bool operator==(const ShortNumber&) const = default;
};

inline constexpr auto kPowersOfTen = [] {
  std::array<int64_t, ShortNumber::kMostDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

inline constexpr int64_t kSecondsInDay = 86'400;

// The divisor is positive.
constexpr int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// Appends a run of digits to `units`, which may wrap, and returns their count.
[[gnu::always_inline]] inline size_t AppendDigits(const char* padded, size_t available,
                                                  uint64_t& units) {
  for (size_t total = 0;;) {
    uint32_t value = 0;
    const size_t count = detail::ReadDigits(padded + total, available - total, value);
    units = units * static_cast<uint64_t>(kPowersOfTen[count]) + value;
    total += count;
    if (count < 8) return total;
  }
}

// ParseShortNumber for one to eight bytes with no sign, all in one word and with no branch.
[[gnu::always_inline]] inline bool ParseWord(const char* padded, size_t size, char mark,
                                             uint64_t& units, size_t& places) {
  // The text ends the word, behind zeros.
  uint64_t digits = (detail::Load<uint64_t>(padded) ^ detail::kZeroDigits) << (64 - 8 * size);
  const uint64_t others = ((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) >> 7;
  const uint64_t before = others - (others != 0 ? 1 : 0);
  const bool is_marked = (digits & others * 0xFF) == others * static_cast<uint8_t>(mark ^ '0') &&
                         (mark != 0 || others == 0);
  const bool is_within =
      (others & (before | uint64_t{1} << 56 | uint64_t{1} << (64 - 8 * size))) == 0;
  places = (others * 0x0706050403020100) >> 56;
  digits = (digits & ~before & ~(others * 0xFF)) | (digits & before) << 8;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  units = static_cast<uint32_t>(digits * 10'000 + (digits >> 32));
  return is_marked && is_within;
}

// [-]DIGITS[MARK DIGITS]. With a mark of 0, only a whole number.
[[gnu::always_inline]] inline bool ParseShortNumber(std::string_view padded, char mark,
                                                    ShortNumber& number) {
  if (padded.empty()) return false;
  const size_t sign = padded[0] == '-' ? 1 : 0;
  const char* const digits = padded.data() + sign;
  const size_t size = padded.size() - sign;
  uint64_t units = 0;
  size_t places = 0;
  const auto signed_number = [&] {
    return ShortNumber{static_cast<int64_t>((units ^ -sign) + sign), static_cast<uint32_t>(places)};
  };
  if (size - 1 < 8) {
    const bool is_number = ParseWord(digits, size, mark, units, places);
    number = signed_number();
    return is_number;
  }
  const size_t whole = AppendDigits(digits, size, units);
  if (whole != size) {
    if (digits[whole] != mark || mark == 0) return false;
    places = AppendDigits(digits + whole + 1, size - whole - 1, units);
    if (places == 0 || whole + 1 + places != size) return false;
  }
  number = signed_number();
  return whole != 0 && whole + places <= ShortNumber::kMostDigits;
}

// 2024-03-01, perhaps with a T or a space and 13:05:00, a fraction, and Z or +01:00. It gives
// seconds since 1970.
class IsoMomentParser {
 public:
  bool operator()(std::string_view padded, ShortNumber& seconds);

 private:
  // Neighbours are often of one month.
  uint64_t month_text_ = 0x2d31302d30373931;  // "1970-01-"
  int64_t days_before_month_ = 0;
  unsigned days_in_month_ = 31;
};

}  // namespace faro
