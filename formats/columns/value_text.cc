#include "formats/columns/value_text.h"

#include <faro/time.h>

#include <charconv>
#include <cmath>
#include <ranges>

#include "formats/values/number.h"

namespace faro {
namespace {

// The calendar repeats every 400 years, so a far date is a near one in another era.
constexpr int64_t kYearsInEra = 400;
constexpr int64_t kDaysInEra = 146'097;
constexpr std::string_view kInfinity = "infinity";
constexpr std::string_view kMinusInfinity = "-infinity";
constexpr std::string_view kHexDigits = "0123456789abcdef";

template <class Number>
std::optional<Number> WholeText(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The units of a decimal: 256 bits in two's complement, from the lowest word.
struct WideInteger {
  static WideInteger Load(const char* value, size_t size) {
    WideInteger wide;
    wide.words.fill(static_cast<int8_t>(value[size - 1]) < 0 ? UINT64_MAX : 0);
    std::memcpy(wide.words.data(), value, size);
    return wide;
  }

  bool IsNegative() const { return static_cast<int64_t>(words.back()) < 0; }
  bool IsZero() const { return words == decltype(words){}; }

  void MultiplyAdd(uint64_t factor, uint64_t carry) {
    for (uint64_t& word : words) {
      const __uint128_t sum = __uint128_t{word} * factor + carry;
      word = static_cast<uint64_t>(sum);
      carry = static_cast<uint64_t>(sum >> 64);
    }
  }

  void Negate() {
    for (uint64_t& word : words) word = ~word;
    MultiplyAdd(1, 1);
  }

  // Divides it by ten, and returns the digit that falls off.
  char TakeDigit() {
    if (words[1] == 0 && words[2] == 0 && words[3] == 0)
      return static_cast<char>('0' + std::exchange(words[0], words[0] / 10) % 10);
    __uint128_t rest = 0;
    for (uint64_t& word : std::views::reverse(words)) {
      rest = rest << 64 | word;
      word = static_cast<uint64_t>(rest / 10);
      rest %= 10;
    }
    return static_cast<char>('0' + rest);
  }

  std::array<uint64_t, 4> words{};
};

char* PutDecimal(char* out, const char* value, size_t size, size_t places) {
  WideInteger units = WideInteger::Load(value, size);
  if (units.IsNegative()) {
    *out++ = '-';
    units.Negate();
  }
  char* end = out;
  for (size_t digits = 0; digits <= places || !units.IsZero(); ++digits) {
    if (digits == places && places != 0) *end++ = '.';
    *end++ = units.TakeDigit();
  }
  std::reverse(out, end);
  return end;
}

// With at most `most_digits`, and none lost.
bool ParseDecimal(std::string_view text, int places, size_t most_digits, size_t size, char* value) {
  std::string scratch;
  const std::optional<Number> number = ParseNumber(text, '.', scratch);
  if (!number) return false;
  std::string_view digits = number->digits;
  int64_t zeros = digits.empty() ? 0 : int64_t{number->exponent} + places;
  for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.remove_suffix(1);
  if (zeros < 0 || digits.size() + static_cast<size_t>(zeros) > most_digits) return false;
  WideInteger units;
  for (const char digit : digits) units.MultiplyAdd(10, static_cast<uint64_t>(digit - '0'));
  for (; zeros > 0; --zeros) units.MultiplyAdd(10, 0);
  if (number->negative) units.Negate();
  std::memcpy(value, units.words.data(), size);
  return WideInteger::Load(value, size).words == units.words;
}

// IEEE 754's 16 bits: a sign, five of exponent and ten of fraction.
float OfHalf(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                     : exponent == 0
                         ? std::ldexp(static_cast<float>(fraction), -24)
                         : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

uint16_t ToHalf(double real) {
  constexpr int kInfinite = 31 << 10;
  int bits = std::isnan(real) ? kInfinite + 512 : kInfinite;
  if (std::isfinite(real)) {
    const int exponent = real == 0 ? -14 : std::clamp(std::ilogb(real), -14, 16);
    const double steps =
        std::min(std::nearbyint(std::ldexp(std::abs(real), 10 - exponent)), 2048.0);
    bits = std::min(((exponent + 14) << 10) + static_cast<int>(steps), kInfinite);
  }
  return static_cast<uint16_t>(bits | (std::signbit(real) ? 1 << 15 : 0));
}

// As Python writes it. A whole number keeps a point, so that it stays a real in JSON.
char* PutReal(char* out, auto real) {
  if (std::isnan(real)) return raw::Copy(out, "NaN");
  const bool is_plain = real == 0 || (std::abs(real) >= 1e-4 && std::abs(real) < 1e16);
  char* const end =
      std::to_chars(out, out + kLongestValueText, real,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  return is_plain && std::find(out, end, '.') == end ? raw::Copy(end, ".0") : end;
}

char* PutTwoDigits(char* out, int64_t number) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

char* PutDate(char* out, int64_t day) {
  using namespace std::chrono;
  const int64_t era = FloorDivide(day, kDaysInEra);
  const year_month_day near{sys_days(days(day - era * kDaysInEra))};
  const int64_t year = int{near.year()} + era * kYearsInEra;
  if (year < 0) *out++ = '-';
  const int64_t centuries = std::abs(year) / 100;
  out = centuries < 100 ? PutTwoDigits(out, centuries) : raw::FormatNumber(out, centuries);
  out = detail::Store(PutTwoDigits(out, std::abs(year) % 100), '-');
  out = detail::Store(PutTwoDigits(out, unsigned{near.month()}), '-');
  return PutTwoDigits(out, unsigned{near.day()});
}

char* PutClock(char* out, int64_t seconds, int64_t fraction, size_t places) {
  out = detail::Store(PutTwoDigits(out, seconds / 3600), ':');
  out = PutTwoDigits(detail::Store(PutTwoDigits(out, seconds / 60 % 60), ':'), seconds % 60);
  if (fraction == 0) return out;
  char* end = raw::FormatNumber(out, kPowersOfTen[places] + fraction);
  *out = '.';
  while (end[-1] == '0') --end;
  return end;
}

char* PutTime(char* out, const CellType& type, int64_t ticks) {
  const int64_t scale = kPowersOfTen[type.places];
  int64_t seconds = FloorDivide(ticks, scale);
  const int64_t fraction = (ticks % scale + scale) % scale;
  if (type.kind != CellKind::kTimeOfDay) {
    out = detail::Store(PutDate(out, FloorDivide(seconds, kSecondsInDay)), ' ');
  }
  seconds = seconds == kSecondsInDay && type.kind == CellKind::kTimeOfDay
                ? seconds
                : (seconds % kSecondsInDay + kSecondsInDay) % kSecondsInDay;
  out = PutClock(out, seconds, fraction, type.places);
  return type.kind == CellKind::kZonedTime ? detail::Store(out, 'Z') : out;
}

// With as few places as will do, and at least one.
char* PutSeconds(char* out, const char* ticks, size_t size, size_t places) {
  char* end = PutDecimal(out, ticks, size, places);
  if (places == 0) return raw::Copy(end, ".0");
  while (end[-1] == '0' && end[-2] != '.') --end;
  return end;
}

// As ISO 8601 has it: P14M3DT1.5S.
char* PutInterval(char* out, const char* value) {
  out = raw::FormatNumber(detail::Store(out, 'P'), detail::Load<int32_t>(value));
  out = raw::FormatNumber(detail::Store(out, 'M'), detail::Load<int32_t>(value + 4));
  return detail::Store(PutSeconds(raw::Copy(out, "DT"), value + 8, 4, 3), 'S');
}

bool ParseInterval(std::string_view text, char* value) {
  const size_t months = text.find('M');
  const size_t days = text.find("DT");
  return text.starts_with('P') && text.ends_with('S') && months < days &&
         days != std::string_view::npos &&
         ParseDecimal(text.substr(1, months - 1), 0, 10, 4, value) &&
         ParseDecimal(text.substr(months + 1, days - months - 1), 0, 10, 4, value + 4) &&
         ParseDecimal(text.substr(days + 2, text.size() - days - 3), 3, 10, 4, value + 8);
}

char* PutUuid(char* out, const char* bytes) {
  for (size_t i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    for (const int shift : {4, 0}) *out++ = kHexDigits[static_cast<size_t>(bytes[i] >> shift & 15)];
  }
  return out;
}

bool ParseUuid(std::string_view text, char* value) {
  for (size_t i = 0; i < 16; ++i, text.remove_prefix(2)) {
    if (text.starts_with('-')) text.remove_prefix(1);
    const std::optional<uint8_t> byte = WholeText<uint8_t>(text.substr(0, 2), 16);
    if (!byte || text.size() < 2) return false;
    value[i] = static_cast<char>(*byte);
  }
  return text.empty();
}

// Whether it fitted.
bool StoreInteger(std::optional<int64_t> number, size_t size, char* value) {
  detail::Store(value, number.value_or(0));
  return number && LoadInteger(value, size, false) == *number;
}

bool ParseInteger(const CellType& type, std::string_view text, char* value) {
  if (!type.is_unsigned) return StoreInteger(WholeText<int64_t>(text), type.size, value);
  const std::optional<uint64_t> number = WholeText<uint64_t>(text);
  detail::Store(value, number.value_or(0));
  return number && LoadInteger(value, type.size, true) == *number;
}

bool ParseReal(std::string_view text, size_t size, char* value) {
  if (size == sizeof(float)) {
    const std::optional<float> real = WholeText<float>(text);
    detail::Store(value, real.value_or(0));
    return real.has_value();
  }
  const std::optional<double> real = WholeText<double>(text);
  size == sizeof(double) ? detail::Store(value, real.value_or(0))
                         : detail::Store(value, ToHalf(real.value_or(0)));
  return real.has_value();
}

}  // namespace

bool IsInfiniteTime(const CellType& type, const char* value) {
  if (type.kind == CellKind::kDate)
    return std::abs(int64_t{detail::Load<int32_t>(value)}) == INT32_MAX;
  const auto ticks = detail::Load<int64_t>(value);
  return IsTimestamp(type.kind) && (ticks == INT64_MAX || ticks == -INT64_MAX);
}

char* PrintValue(char* out, const CellType& type, const char* value) {
  const size_t size = ValueSize(type);
  if (HasDate(type.kind) && IsInfiniteTime(type, value))
    return raw::Copy(out, LoadInteger(value, size, false) < 0 ? kMinusInfinity : kInfinity);
  switch (type.kind) {
    case CellKind::kInteger:
      return type.is_unsigned
                 ? raw::FormatNumber(out, static_cast<uint64_t>(LoadInteger(value, size, true)))
                 : raw::FormatNumber(out, static_cast<int64_t>(LoadInteger(value, size, false)));
    case CellKind::kReal:
      return size == sizeof(double)  ? PutReal(out, detail::Load<double>(value))
             : size == sizeof(float) ? PutReal(out, detail::Load<float>(value))
                                     : PutReal(out, OfHalf(detail::Load<uint16_t>(value)));
    case CellKind::kDecimal:
      return PutDecimal(out, value, size, std::min(type.places, kMostPrecision));
    case CellKind::kDate:
      return PutDate(out, detail::Load<int32_t>(value));
    case CellKind::kDuration:
      return PutSeconds(out, value, size, type.places);
    case CellKind::kInterval:
      return PutInterval(out, value);
    case CellKind::kUuid:
      return PutUuid(out, value);
    default:
      return PutTime(out, type, static_cast<int64_t>(LoadInteger(value, size, false)));
  }
}

std::optional<int64_t> ValueParser::Ticks(std::string_view text, uint32_t places) {
  __int128_t from_era = 0;
  ShortNumber seconds;
  if (!moments_(text, seconds)) {
    const size_t dash = std::min(text.find('-', 1), text.size());
    const std::optional<int32_t> year = WholeText<int32_t>(text.substr(0, dash));
    if (!year || text.size() > kLongestValueText) return std::nullopt;
    constexpr int64_t kNearEra = 1800;  // Its years all have nanoseconds that fit 64 bits.
    const int64_t era = FloorDivide(*year - kNearEra, kYearsInEra);
    std::array<char, kLongestValueText + 2 * raw::kPadding> near{};
    char* const end =
        raw::Copy(raw::FormatNumber(near.data(), *year - era * kYearsInEra), text.substr(dash));
    if (!moments_({near.data(), end}, seconds)) return std::nullopt;
    from_era = __int128_t{era} * kDaysInEra * kSecondsInDay * kPowersOfTen[places];
  }
  if (seconds.places > places) return std::nullopt;
  const __int128_t ticks =
      from_era + __int128_t{seconds.units} * kPowersOfTen[places - seconds.places];
  return ticks == static_cast<int64_t>(ticks) ? std::optional(static_cast<int64_t>(ticks))
                                              : std::nullopt;
}

bool ValueParser::Parse(const CellType& type, std::string_view text, char* value) {
  if (HasDate(type.kind) && (text == kInfinity || text == kMinusInfinity)) {
    const int64_t most = type.kind == CellKind::kDate ? INT32_MAX : INT64_MAX;
    return StoreInteger(text == kInfinity ? most : -most, type.size, value);
  }
  switch (type.kind) {
    case CellKind::kInteger:
      return ParseInteger(type, text, value);
    case CellKind::kReal:
      return ParseReal(text, type.size, value);
    case CellKind::kDecimal:
      return ParseDecimal(text, type.places, type.precision, type.size, value);
    case CellKind::kDate: {
      const std::optional<int64_t> seconds = Ticks(text, 0);
      return seconds && StoreInteger(FloorDivide(*seconds, kSecondsInDay), type.size, value);
    }
    case CellKind::kTimeOfDay: {
      const bool is_midnight = text == "24:00:00";
      std::string moment = is_midnight ? "1970-01-02" : "1970-01-01 " + std::string(text);
      moment.reserve(moment.size() + raw::kPadding);
      return StoreInteger(Ticks(moment, type.places), type.size, value);
    }
    case CellKind::kDuration:
      return ParseDecimal(text, type.places, 19, type.size, value);
    case CellKind::kInterval:
      return ParseInterval(text, value);
    case CellKind::kUuid:
      return ParseUuid(text, value);
    default:
      return StoreInteger(Ticks(text, type.places), type.size, value);
  }
}

}  // namespace faro
