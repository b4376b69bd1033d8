// The words that programs write for no value, and for true and false.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace faro {

// In any letter case, and only in a column of numbers or dates: in text, NA is Namibia.
inline bool IsMissingWord(std::string_view trimmed) {
  constexpr std::array<std::string_view, 8> kWords = {"na",  "n/a",  "#n/a", "nan",
                                                      "nat", "null", "none", "\\n"};
  const auto lower = [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
  };
  return trimmed.size() <= 4 && std::ranges::any_of(kWords, [&](std::string_view word) {
           return std::ranges::equal(trimmed, word, {}, lower);
         });
}

// As programs write a boolean.
inline std::optional<bool> ParseTruth(std::string_view trimmed) {
  if (trimmed == "true" || trimmed == "True" || trimmed == "TRUE") return true;
  if (trimmed == "false" || trimmed == "False" || trimmed == "FALSE") return false;
  return std::nullopt;
}

}  // namespace faro
