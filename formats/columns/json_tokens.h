// The parts of JSON's grammar that both reading and writing need.
#pragma once

#include <faro/detail/bytes.h>

#include "formats/values/number.h"

namespace faro::json {

inline constexpr std::string_view kSpacing = " \t\r\n";

inline std::string_view WithoutLastSpacing(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kSpacing) + 1);
}

// Where the number that starts at `at` ends, or null if none does. A byte that is no part of a
// number must follow somewhere.
inline const char* EndOfNumber(const char* at) {
  const auto after_digits = [](const char* digit) {
    const char* const start = digit;
    while (IsDigit(*digit)) ++digit;
    return digit != start ? digit : nullptr;
  };
  if (*at == '-') ++at;
  at = *at == '0' ? at + 1 : after_digits(at);
  if (at != nullptr && *at == '.') at = after_digits(at + 1);
  if (at == nullptr || (*at != 'e' && *at != 'E')) return at;
  return after_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
}

inline bool IsNumber(std::string_view text) {
  const std::string ended(text);
  return EndOfNumber(ended.c_str()) == ended.c_str() + ended.size();
}

// The first quote, backslash or control byte of a padded range, or else at least its end.
inline const char* FindSpecial(const char* at, const char* end) {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  constexpr Bytes kZeros{};
  for (; at < end; at += sizeof(Bytes)) {
    const auto bytes = detail::Load<Bytes>(at);
    const auto is_plain = (bytes != '"') & (bytes != '\\') & (bytes >= ' ');
    const uint32_t special = detail::Same16(reinterpret_cast<const char*>(&is_plain),
                                            reinterpret_cast<const char*>(&kZeros));
    if (special != 0) return at + std::countr_zero(special);
  }
  return at;
}

}  // namespace faro::json
