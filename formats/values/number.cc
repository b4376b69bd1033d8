#include "formats/values/number.h"

#include <faro/detail/ordered_codec.h>

#include <array>
#include <charconv>

#include "common/text/text.h"
#include "formats/values/scanner.h"

namespace faro {
namespace {

constexpr int32_t kLargestExponent = 999'999'999;

// Each way to write a currency, with the one that messages use. Codes that are also words, such as
// ALL and TOP, are left out.
struct Currency {
  std::string_view written;
  std::string_view name = written;
};
constexpr auto kCurrencies = std::to_array<Currency>(
    {{"US$", "USD"}, {"R$", "BRL"}, {"£"},         {"¥"},         {"€"},         {"$"},
     {"₹"},          {"₩"},         {"₽"},         {"₺"},         {"zł", "PLN"}, {"Kč", "CZK"},
     {"kr"},         {"\xA3", "£"}, {"\xA5", "¥"}, {"\x80", "€"}, {"EUR", "€"},  {"GBP", "£"},
     {"INR", "₹"},   {"KRW", "₩"},  {"USD"},       {"JPY"},       {"CHF"},       {"CAD"},
     {"AUD"},        {"NZD"},       {"CNY"},       {"HKD"},       {"SGD"},       {"SEK"},
     {"NOK"},        {"DKK"},       {"PLN"},       {"CZK"},       {"HUF"},       {"RON"},
     {"RUB"},        {"TRY"},       {"BRL"},       {"MXN"},       {"ARS"},       {"CLP"},
     {"COP"},        {"ZAR"},       {"AED"},       {"SAR"},       {"ILS"},       {"THB"},
     {"IDR"},        {"MYR"},       {"TWD"},       {"VND"},       {"UAH"},       {"NGN"},
     {"KES"},        {"EGP"}});
constexpr std::array<std::string_view, 7> kOtherSeparators = {
    " ", "'", "’", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xA0"};

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool TakeLast(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string_view TakeDigits(std::string_view& text) {
  const auto count = static_cast<size_t>(std::ranges::find_if_not(text, IsDigit) - text.begin());
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Returns its name, or nothing. A code that touches whole digits, as in SAR12, is an ID.
std::string_view TakeCurrency(std::string_view& text) {
  if (text.empty() || (IsDigit(text.front()) && IsDigit(text.back()))) return {};
  for (const auto& [written, name] : kCurrencies) {
    const bool is_code = IsLetter(written.front()) && IsLetter(written.back());
    std::string_view rest = text;
    if (!Take(rest, written) && !TakeLast(rest, written)) continue;
    if (is_code && rest.find_first_of(" .,\xA0") == std::string_view::npos) return {};
    text = rest;
    return name;
  }
  return {};
}

// Takes what stands around the digits. Returns false if there are two signs.
bool TakeDecoration(std::string_view& text, Number& number) {
  if (!text.empty() && IsDigit(text.front()) && IsDigit(text.back())) return true;
  int signs = 0;
  const auto take_sign = [&] {
    const bool minus = Take(text, "-") || Take(text, "−");
    signs += minus || Take(text, "+") ? 1 : 0;
    number.negative = number.negative || minus;
  };
  if (text.starts_with('(') && TakeLast(text, ")")) {
    text.remove_prefix(1);
    number.negative = true;
    ++signs;
  }
  // A spreadsheet's guard against formulas.
  if (text.starts_with("'-") || text.starts_with("'+")) text.remove_prefix(1);
  take_sign();
  text = Trim(text);
  if (TakeLast(text, "%")) {
    number.exponent = -2;
  } else {
    TakeCurrency(text);
  }
  text = Trim(text);
  take_sign();
  if (TakeLast(text, "-")) {
    number.negative = true;
    ++signs;
  }
  return signs <= 1;
}

// Groups are of three digits, or in the Indian way of two before the last.
bool TakeWholePart(std::string_view& text, char decimal_mark, std::string& digits) {
  digits = TakeDigits(text);
  if (text.empty() || text[0] == decimal_mark) return true;
  std::string_view separator = decimal_mark == '.' ? "," : ".";
  for (const std::string_view other : kOtherSeparators) {
    if (text.starts_with(other)) separator = other;
  }
  if (!text.starts_with(separator)) return true;
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return false;
  size_t last_group = 0;
  while (Take(text, separator)) {
    const std::string_view group = TakeDigits(text);
    const bool may_be_indian = separator == "," && last_group != 3;
    if (group.size() != 3 && (group.size() != 2 || !may_be_indian)) return false;
    last_group = group.size();
    digits += group;
  }
  return last_group == 3;
}

bool TakeExponent(std::string_view& text, int32_t& exponent) {
  if (!Take(text, "e") && !Take(text, "E")) return true;
  const bool negative = Take(text, "-");
  if (!negative) Take(text, "+");
  const std::string_view digits = TakeDigits(text);
  int32_t magnitude = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude);
  if (result.ec != std::errc() || magnitude > kLargestExponent) return false;
  exponent += negative ? -magnitude : magnitude;
  return true;
}

std::string_view WithoutLeadingZeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::optional<Number> ParseNumber(std::string_view text, char decimal_mark, std::string& scratch) {
  if (!text.empty() && std::ranges::all_of(text, IsDigit)) return Number{WithoutLeadingZeros(text)};
  Number number;
  if (!TakeDecoration(text, number)) return {};
  if (text == "inf" || text == "Inf" || text == "Infinity")
    return Number{"1", kLargestExponent + 1, number.negative};
  if (!TakeWholePart(text, decimal_mark, scratch)) return {};
  if (Take(text, {&decimal_mark, 1})) {
    const std::string_view fraction = TakeDigits(text);
    scratch += fraction;
    number.exponent -= static_cast<int32_t>(fraction.size());
  }
  if (scratch.empty() || !TakeExponent(text, number.exponent) || !text.empty()) return {};
  number.digits = WithoutLeadingZeros(scratch);
  return number;
}

std::string_view UnitOf(std::string_view number) {
  number.remove_prefix(std::min(number.find_first_not_of("'(+- "), number.size()));
  Take(number, "−");
  TakeLast(number, ")");
  number = Trim(number);
  return number.ends_with('%') ? "%" : TakeCurrency(number);
}

Number SecondsAsNumber(int64_t seconds, std::string_view fraction, std::string& scratch) {
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  const bool negative = seconds < 0;
  const bool borrows = negative && !fraction.empty();  // -2 s and .25 make -1.75 s.
  scratch = std::to_string(negative ? -seconds - (borrows ? 1 : 0) : seconds);
  for (const char digit : fraction)
    scratch += borrows ? static_cast<char>('9' - digit + '0') : digit;
  if (borrows) ++scratch.back();
  return {WithoutLeadingZeros(scratch), -static_cast<int32_t>(fraction.size()), negative};
}

std::optional<ShortNumber> Shorten(const Number& number) {
  constexpr auto kMost = static_cast<int64_t>(ShortNumber::kMostDigits);
  const int32_t zeros = std::max(number.exponent, 0);
  if (std::ssize(number.digits) + zeros > kMost || number.exponent < -kMost) return std::nullopt;
  int64_t units = 0;
  for (const char digit : number.digits) units = 10 * units + (digit - '0');
  units *= kPowersOfTen[static_cast<size_t>(zeros)];
  return ShortNumber{number.negative ? -units : units,
                     static_cast<uint32_t>(zeros - number.exponent)};
}

Number Lengthen(ShortNumber number, std::string& digits) {
  digits = number.units == 0 ? "" : std::to_string(number.units);
  return {std::string_view(digits).substr(number.units < 0 ? 1 : 0),
          -static_cast<int32_t>(number.places), number.units < 0};
}

// A byte for the magnitude, which for the very large and small is followed by four more. Then seven
// for the first sixteen digits and a bit that says whether more follow, two to a byte. A negative
// number is the inverse of its absolute value.
char* EncodeNumber(char* out, const Number& number, bool descending) {
  std::string_view digits = number.digits;
  const int flip = (number.negative && !digits.empty()) != descending ? 0xFF : 0;
  const auto put = [&](auto byte) {
    *out++ = static_cast<char>(static_cast<uint8_t>(byte) ^ flip);
  };
  const int32_t magnitude = static_cast<int32_t>(digits.size()) + number.exponent;
  const int32_t rank = std::clamp(magnitude, kLeastMagnitude - 1, kMostMagnitude + 1);
  put(digits.empty() ? kZeroRank : kZeroRank + 2 + rank - kLeastMagnitude);
  if (!digits.empty() && (rank < kLeastMagnitude || rank > kMostMagnitude)) {
    out = detail::PutOrdered<false, false>(out, flip == 0 ? magnitude : ~magnitude);
  }

  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  const std::string_view first = digits.substr(0, kDigitsInKeyWord);
  digits.remove_prefix(first.size());
  int64_t word = 0;
  for (const char digit : first) word = 10 * word + (digit - '0');
  word = 2 * word * kPowersOfTen[kDigitsInKeyWord - first.size()] + (digits.empty() ? 0 : 1);
  for (int shift = 48; shift >= 0; shift -= 8) put(word >> shift);
  if (digits.empty()) return out;
  for (; digits.size() >= 2; digits.remove_prefix(2))
    put(1 + 10 * (digits[0] - '0') + (digits[1] - '0'));
  if (!digits.empty()) put(1 + 10 * (digits[0] - '0'));
  put(0);
  return out;
}

Number DecodeNumber(const char*& at, bool descending, std::string& digits) {
  const int flip = static_cast<uint8_t>(*at) < kZeroRank ? 0xFF : 0;
  const auto take = [&](size_t bytes) {
    uint64_t bits = 0;
    for (; bytes > 0; --bytes)
      bits = bits << 8 | static_cast<uint64_t>(static_cast<uint8_t>(*at++) ^ flip);
    return bits;
  };
  const auto rank = static_cast<int32_t>(take(1));
  int32_t magnitude = rank - kZeroRank - 2 + kLeastMagnitude;
  if (rank != kZeroRank && (magnitude < kLeastMagnitude || magnitude > kMostMagnitude)) {
    magnitude = static_cast<int32_t>(take(4) ^ detail::kSignBit<int32_t>);
  }
  const uint64_t word = take(7);
  if (rank == kZeroRank) return {};
  digits = std::to_string(word / 2);
  for (uint64_t pair = 0; word % 2 != 0 && (pair = take(1)) != 0;) {
    digits += {static_cast<char>('0' + (pair - 1) / 10), static_cast<char>('0' + (pair - 1) % 10)};
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return {digits, magnitude - static_cast<int32_t>(digits.size()), (flip != 0) != descending};
}

}  // namespace faro
