// Decimal text to numbers and back, with no locale and no allocation.
#pragma once

#include <faro/detail/bytes.h>
#include <faro/detail/parse_time.h>
#include <faro/detail/reflect.h>

#include <charconv>
#include <limits>

namespace faro::detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

inline constexpr uint64_t kZeroDigits = 0x3030303030303030;
inline constexpr size_t kMaxNumberWidth = 32;

// Reads a run of at most eight digits from padded text, without a branch per digit. Returns how
// many it read, which is 0 if there are none.
inline size_t ReadDigits(const char* padded, size_t available, uint32_t& value) {
  uint64_t digits = Load<uint64_t>(padded) ^ kZeroDigits;
  const uint64_t others = (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
  const size_t count = std::min(static_cast<size_t>(std::countr_zero(others)) / 8, available);
  if (count == 0) return 0;
  digits <<= 64 - 8 * count;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  value = static_cast<uint32_t>(digits * 10'000 + (digits >> 32));
  return count;
}

// The eight digits of a number below 100,000,000, as bytes from 0 to 9, first digit lowest.
inline uint64_t EightDigits(uint32_t number) {
  const uint64_t fours = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t high_twos = (fours * 10'486 >> 20) & 0x0000007f0000007f;
  const uint64_t twos = high_twos | (fours - 100 * high_twos) << 16;
  const uint64_t high_ones = (twos * 103 >> 10) & 0x000f000f000f000f;
  return high_ones | (twos - 10 * high_ones) << 8;
}

// The same for the four digits of a number below 10,000.
inline uint32_t FourDigits(uint32_t number) {
  const uint32_t high_two = number * 10'486 >> 20;
  const uint32_t twos = high_two | (number - 100 * high_two) << 16;
  const uint32_t high_ones = (twos * 103 >> 10) & 0x000f000f;
  return high_ones | (twos - 10 * high_ones) << 8;
}

template <class Digits>
char* PutDigits(char* out, uint64_t negative, Digits digits) {
  *out = '-';
  out += negative;
  const int zeros = std::countr_zero(digits | Digits{1} << 8 * (sizeof digits - 1)) / 8;
  Store(out, (digits | static_cast<Digits>(kZeroDigits)) >> 8 * zeros);
  return out + sizeof digits - zeros;
}

// With zeros before it, up to `width` digits of at most eight.
inline char* PutFixedWidth(char* out, int64_t number, int width) {
  Store(out, (EightDigits(static_cast<uint32_t>(number)) | kZeroDigits) >> 8 * (8 - width));
  return out + width;
}

// In ISO 8601.
template <Moment T>
char* FormatMoment(char* out, T moment) {
  const auto day = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(day);
  const int year = static_cast<int>(date.year());
  if (year < 0) *out++ = '-';
  out = Store(PutFixedWidth(out, std::abs(year), std::abs(year) > 9999 ? 5 : 4), '-');
  out = Store(PutFixedWidth(out, static_cast<unsigned>(date.month()), 2), '-');
  out = PutFixedWidth(out, static_cast<unsigned>(date.day()), 2);
  if constexpr (std::same_as<T, Time>) {
    const std::chrono::hh_mm_ss time(moment - day);
    out = PutFixedWidth(Store(out, 'T'), time.hours().count(), 2);
    out = PutFixedWidth(Store(out, ':'), time.minutes().count(), 2);
    out = PutFixedWidth(Store(out, ':'), time.seconds().count(), 2);
    if (const int64_t micros = time.subseconds().count()) {
      out = PutFixedWidth(Store(out, '.'), micros, 6);
      while (out[-1] == '0') --out;
    }
    *out++ = 'Z';
  }
  return out;
}

template <class T>
[[gnu::noinline]] char* FormatAnyNumber(char* out, T number) {
  if constexpr (Moment<T>) {
    return FormatMoment(out, number);
  } else {
    return std::to_chars(out, out + kMaxNumberWidth, number).ptr;
  }
}

// `out` has kMaxNumberWidth bytes of room. A real takes the fewest digits that read back exactly.
template <class T>
[[gnu::always_inline]] inline char* FormatNumber(char* out, T number) {
  if constexpr (Integer<T>) {
    auto magnitude = static_cast<uint64_t>(number);  // NOLINT(bugprone-signed-char-misuse)
    const uint64_t negative = std::is_signed_v<T> ? magnitude >> 63 : 0;
    magnitude = (magnitude ^ -negative) + negative;
    const auto low = static_cast<uint32_t>(magnitude);
    if (magnitude < 10'000) return PutDigits(out, negative, FourDigits(low));
    if (magnitude < 100'000'000) return PutDigits(out, negative, EightDigits(low));
  }
  return FormatAnyNumber(out, number);
}

// Reads all of `text` into `value`. Returns what is wrong with it, or an empty string.
template <class T>
std::string ParseText(std::string_view text, T& value) {
  if constexpr (String<T>) {
    value = text;
    return {};
  } else if constexpr (std::same_as<T, char>) {
    if (text.size() != 1) return "is not a single character";
    value = text[0];
    return {};
  } else if constexpr (std::same_as<T, bool>) {
    value = text == "true" || text == "1";
    return value || text == "false" || text == "0" ? "" : "is neither true nor false";
  } else if constexpr (std::same_as<T, Date>) {
    const std::optional<Date> date = TimeReader(text).WholeDate();
    value = date.value_or(Date());
    return date ? "" : "is not a date such as 2024-03-01";
  } else if constexpr (std::same_as<T, Time>) {
    const std::optional<Time> time = TimeReader(text).WholeTime();
    value = time.value_or(Time());
    return time ? "" : "is not a time such as 2024-03-01T13:05:00Z, to the microsecond";
  } else {
    static_assert(Integer<T> || Real<T>,
                  "Faro parses numbers, strings, char, bool, faro::Date and faro::Time");
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (stop == end && error == std::errc()) return {};
    const bool too_large = stop == end && error == std::errc::result_out_of_range;
    if constexpr (Real<T>) {
      return too_large ? "is out of range" : "is not a number";
    } else {
      if (!too_large) return std::is_signed_v<T> ? "is not an integer" : "is not an integer from 0";
      return "is out of range (" + std::to_string(std::numeric_limits<T>::min()) + " to " +
             std::to_string(std::numeric_limits<T>::max()) + ")";
    }
  }
}

}  // namespace faro::detail
