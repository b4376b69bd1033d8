// Shows keys and pieces of input to people.
#pragma once

#include <faro/detail/numbers.h>

namespace faro::detail {

// `text` in double quotes, cut short if it is long, and with control bytes escaped.
inline std::string Quote(std::string_view text, size_t limit = 80) {
  const bool cut = text.size() > limit;
  while (cut && limit > 0 && (text[limit] & 0xc0) == 0x80) --limit;  // Between UTF-8 characters.
  std::string quoted = "\"";
  for (const char byte : text.substr(0, limit)) {
    const auto code = static_cast<uint8_t>(byte);
    if (byte == '\t') {
      quoted += "\\t";
    } else if (code < 0x20 || code == 0x7f) {
      quoted += {'\\', 'x', "01234567"[code >> 4], "0123456789abcdef"[code & 15]};
    } else {
      if (byte == '"' || byte == '\\') quoted += '\\';
      quoted += byte;
    }
  }
  return quoted + (cut ? "\"..." : "\"");
}

// A key or value by its fields, as in (1995, "Oslo").
template <class T>
std::string Describe(const T& value) {
  if constexpr (String<T>) {
    return Quote(value);
  } else if constexpr (std::same_as<T, char>) {
    return Quote({&value, 1});
  } else if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    return Describe(+static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (Scalar<T>) {
    char text[kMaxNumberWidth];
    return {text, FormatNumber(text, value)};
  } else if constexpr (Optional<T>) {
    return value ? Describe(*value) : "none";
  } else {
    std::string list;
    const auto add = [&](const auto& element, auto...) {
      list += list.empty() ? "" : ", ";
      list += Describe(element);
    };
    if constexpr (Vector<T> || OrderedMap<T>) {
      for (const auto& element : value) add(element);
      return '[' + std::move(list) + ']';
    } else {
      ForEachField(value, add);
      return '(' + std::move(list) + ')';
    }
  }
}

}  // namespace faro::detail
