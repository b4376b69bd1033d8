// Numbers as people write them, read exactly.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/values/short_number.h"

namespace faro {

inline bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

// As 007 has, and 0.7 has not.
inline bool HasLeadingZero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && IsDigit(text[1]);
}

// As in a code or a telephone number, which as a number would not be written again as it was.
inline bool StartsLikeCode(std::string_view text) {
  return text.starts_with('+') || HasLeadingZero(text);
}

// digits × 10^exponent. The digits have no leading zero, so zero has none at all.
struct Number {
  std::string_view digits;
  int32_t exponent = 0;
  bool negative = false;
};

// Reads a trimmed cell whose decimal mark is '.' or ','. It may have the other mark, spaces or
// apostrophes between thousands, an exponent, a sign or accountants' brackets, and a currency or
// percent sign. Infinity is greater than any other. The result borrows from `text` or `scratch`.
std::optional<Number> ParseNumber(std::string_view text, char decimal_mark, std::string& scratch);

// The currency or percent sign of a text that is a number, in UTF-8; or empty.
std::string_view UnitOf(std::string_view number);

// That many seconds, and then the digits of a fraction. The result borrows from `scratch`.
Number SecondsAsNumber(int64_t seconds, std::string_view fraction, std::string& scratch);

// The same number with the same decimal places, if it is short.
std::optional<ShortNumber> Shorten(const Number& number);

// The result borrows from `digits`.
Number Lengthen(ShortNumber number, std::string& digits);

// Room for EncodeNumber.
inline size_t EncodedSize(const Number& number) { return number.digits.size() / 2 + 16; }

// Writes bytes that order as the numbers do, and that start with neither 0x00 nor 0xFF. Equal
// numbers get equal bytes, and no encoding is a prefix of another.
char* EncodeNumber(char* out, const Number& number, bool descending = false);

inline constexpr size_t kDigitsInKeyWord = 16;

inline bool FitsKeyWord(ShortNumber number) {
  return number.units < kPowersOfTen[kDigitsInKeyWord] &&
         number.units > -kPowersOfTen[kDigitsInKeyWord];
}

// For EncodeNumber's first byte.
inline constexpr int kZeroRank = 0x80;
inline constexpr int kLeastMagnitude = -30;
inline constexpr int kMostMagnitude = 60;

// EncodeNumber's eight bytes for a number that FitsKeyWord, ascending, as a big-endian word.
[[gnu::always_inline]] inline uint64_t KeyWord(ShortNumber number) {
  const auto sign = static_cast<uint64_t>(number.units >> 63);
  const uint64_t units = (static_cast<uint64_t>(number.units) ^ sign) - sign;
  size_t digits = static_cast<size_t>(std::bit_width(units | 1)) * 1233 >> 12;  // Times log10(2).
  digits += units >= static_cast<uint64_t>(kPowersOfTen[digits]) ? 1U : 0U;
  const uint64_t rank =
      units == 0 ? kZeroRank : kZeroRank + 2 - kLeastMagnitude + digits - number.places;
  return (rank << 56 | units * static_cast<uint64_t>(kPowersOfTen[kDigitsInKeyWord - digits])
                           << 1) ^
         sign;
}

// Reads those bytes back, and moves `at` past them. The result borrows from `digits`.
Number DecodeNumber(const char*& at, bool descending, std::string& digits);

}  // namespace faro
