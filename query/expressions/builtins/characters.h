// Text as characters of UTF-8. A byte that is not valid there stays with the one before it, or else
// counts as one.
#pragma once

#include "query/expressions/value.h"

namespace faro::expressions {

inline bool ContinuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

// Of a text that is not empty.
inline std::string_view FirstCharacter(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && ContinuesCharacter(text[size])) ++size;
  return text.substr(0, size);
}

inline int64_t CountCharacters(std::string_view text) {
  return text.empty()
             ? 0
             : std::ssize(text) - std::ranges::count_if(text.substr(1), ContinuesCharacter);
}

// From the place `begin` and before `end`, counted from 0. Either may lie outside the text.
inline std::string_view Characters(std::string_view text, int64_t begin, int64_t end) {
  const auto after = [](std::string_view rest, int64_t count) {
    for (; count > 0 && !rest.empty(); --count) rest.remove_prefix(FirstCharacter(rest).size());
    return rest;
  };
  text = after(text, begin);
  return text.substr(0, text.size() - after(text, end - std::max<int64_t>(begin, 0)).size());
}

// Passes each piece between separators to `visit`. With an empty separator those are characters.
void ForEachPiece(std::string_view text, std::string_view separator, auto visit) {
  for (;;) {
    const size_t size = !separator.empty() ? text.find(separator)
                        : text.empty()     ? 0
                                           : FirstCharacter(text).size();
    visit(text.substr(0, size));
    if (size >= text.size()) return;
    text.remove_prefix(size + separator.size());
  }
}

std::string_view WithCase(std::string_view text, bool is_upper, Arena& arena);

}  // namespace faro::expressions
