#include "common/text/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <clocale>
#include <cmath>
#include <cwchar>
#include <cwctype>
#include <numeric>
#include <utility>
#include <vector>

namespace faro {
namespace {

char Lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }

struct Quantity {
  double number = 0;
  std::string unit;  // In lower case.
};

std::optional<Quantity> ParseQuantity(std::string_view text) {
  Quantity quantity;
  const char* const end = text.data() + text.size();
  const auto [stop, error] =
      std::from_chars(text.data(), end, quantity.number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(quantity.number) || quantity.number < 0) return {};
  std::transform(stop, end, std::back_inserter(quantity.unit), Lower);
  return quantity;
}

// Two neighbours that have changed places count as one slip.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 0; i < a.size(); ++i) {
    const std::vector<size_t> two_above = std::exchange(above, row);
    ++row[0];
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = above[j - 1] + (Lower(a[i]) == Lower(b[j - 1]) ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 0 && j > 1 && a[i] == b[j - 2] && a[i - 1] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

// The size of the character that starts the text, or 0 for a control character or bad UTF-8.
size_t VisibleSize(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size < 2 || size > std::min<size_t>(4, text.size())) return 0;
  uint32_t code = lead & 0x7fU >> size;
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (static_cast<uint8_t>(byte) & 0x3fU);
  }
  constexpr std::array<uint32_t, 3> kLeast = {0xa0, 0x800, 0x10000};
  const auto within = [code](uint32_t first, uint32_t last) {
    return code - first <= last - first;
  };
  const bool moves_text = within(0x2028, 0x202e) || within(0x2066, 0x2069) || code == 0xfeff;
  return within(kLeast[size - 2], 0x10ffff) && !within(0xd800, 0xdfff) && !moves_text ? size : 0;
}

}  // namespace

std::optional<uint64_t> ParseSize(std::string_view text) {
  const auto quantity = ParseQuantity(text);
  if (!quantity) return {};
  double bytes = quantity->number;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const std::string& unit = quantity->unit;
    if (unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib")) {
      return bytes < 0x1p62 ? std::optional(static_cast<uint64_t>(bytes)) : std::nullopt;
    }
    bytes *= 1024;
  }
  return {};
}

std::optional<std::chrono::milliseconds> ParseDuration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}}};
  const auto quantity = ParseQuantity(text);
  for (const auto& [unit, millis] : kUnits) {
    if (quantity && quantity->unit == unit && quantity->number * millis < 1e12) {
      return std::chrono::milliseconds(static_cast<int64_t>(std::ceil(quantity->number * millis)));
    }
  }
  return {};
}

std::string FormatSize(uint64_t bytes) {
  if (bytes < 1024) return Plural(bytes, "byte");
  double size = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; size >= 1023.95; ++unit) size /= 1024;  // What would round to 1024 moves up.
  return fmt::format("{:g} {}iB", std::round(size * 10) / 10, *unit);
}

std::string FormatCount(int64_t count) {
  std::string digits = std::to_string(count);
  const size_t first_digit = count < 0 ? 1 : 0;
  for (size_t at = digits.size(); at > first_digit + 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string FormatSeconds(uint64_t millis) {
  return fmt::format("{:.{}f} s", static_cast<double>(millis) / 1000, millis < 10'000 ? 2 : 1);
}

std::string Plural(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(static_cast<int64_t>(count)), noun,
                     count == 1 ? "" : "s");
}

std::string ShellQuote(std::string_view word) {
  const auto is_plain = [](char byte) {
    return (Lower(byte) >= 'a' && Lower(byte) <= 'z') || (byte >= '0' && byte <= '9') ||
           std::string_view("%+,-./:=@_").find(byte) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + "'";
}

std::string Printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<uint8_t>(byte);
    if ((code < 0x20 && byte != '\t' && byte != '\n') || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += byte;
    }
  }
  return shown;
}

size_t StartOfCharacter(std::string_view text, size_t at) {
  constexpr size_t kMostContinuations = 3;
  const size_t least = at - std::min(at, kMostContinuations);
  while (at > least && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

std::string LastLines(std::string_view text, size_t count) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  size_t start = text.size();
  while (start != std::string_view::npos && start != 0 && count-- != 0) {
    start = text.rfind('\n', start - 1);
  }
  text = text.substr(start == std::string_view::npos || text.empty() ? 0 : start + 1);
  return std::string(
      text.substr(StartOfCharacter(text, text.size() - std::min<size_t>(text.size(), 2048))));
}

std::string Legible(std::string_view text, size_t limit) {
  std::string shown;
  while (!text.empty() && shown.size() < limit) {
    const size_t size = VisibleSize(text);
    shown += size != 0 ? std::string(text.substr(0, size))
                       : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return text.empty() ? shown : shown + "...";
}

std::string_view Trim(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (;;) {
    if (cell.starts_with(' ') || cell.starts_with('\t')) {
      cell.remove_prefix(1);
    } else if (cell.ends_with(' ') || cell.ends_with('\t')) {
      cell.remove_suffix(1);
    } else if (cell.starts_with(kNoBreakSpace)) {
      cell.remove_prefix(kNoBreakSpace.size());
    } else if (cell.ends_with(kNoBreakSpace)) {
      cell.remove_suffix(kNoBreakSpace.size());
    } else {
      return cell;
    }
  }
}

std::string Fold(std::string_view name) {
  static const locale_t kUtf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(kUtf8);
  std::string folded;
  for (name = Trim(name); !name.empty();) {
    if (const size_t spaces = std::min(name.find_first_not_of(" \r\n"), name.size())) {
      name.remove_prefix(spaces);
      if (!folded.empty() && !name.empty()) folded += ' ';
      continue;
    }
    std::mbstate_t state{};
    wchar_t letter = 0;
    std::array<char, MB_LEN_MAX> bytes{name[0]};
    const size_t size = std::mbrtowc(&letter, name.data(), name.size(), &state);
    const bool is_character = size != 0 && size <= name.size();
    const auto lower = static_cast<wchar_t>(std::towlower(static_cast<wint_t>(letter)));
    folded.append(bytes.data(), is_character ? std::wcrtomb(bytes.data(), lower, &state) : 1);
    name.remove_prefix(is_character ? size : 1);
  }
  ::uselocale(before);
  return folded;
}

std::string Ordinal(size_t number) {
  static constexpr std::array kWords = {"first", "second",  "third",  "fourth", "fifth",
                                        "sixth", "seventh", "eighth", "ninth",  "tenth"};
  static constexpr std::array kEndings = {"th", "st", "nd", "rd"};
  if (number - 1 < kWords.size()) return kWords[number - 1];
  const bool regular = number % 10 > 3 || number / 10 % 10 == 1;
  return fmt::format("{}{}", number, kEndings[regular ? 0 : number % 10]);
}

std::optional<std::string> NearestWord(std::string_view word,
                                       std::span<const std::string> candidates) {
  std::optional<std::string> nearest;
  const size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  size_t least = std::clamp<size_t>(letters / 3, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (const size_t distance = EditDistance(word, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace faro
