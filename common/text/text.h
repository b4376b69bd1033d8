// Sizes, numbers and names as people write and read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace faro {

inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

// "4096", "64K", "1.5G" or "256MiB", in any letter case. Units are powers of 1024.
std::optional<uint64_t> ParseSize(std::string_view text);

// "90" (seconds), "500ms", "30s", "10m" or "2h".
std::optional<std::chrono::milliseconds> ParseDuration(std::string_view text);

std::string FormatSize(uint64_t bytes);      // "1.5 MiB"
std::string FormatCount(int64_t count);      // "1,234,567"
std::string FormatSeconds(uint64_t millis);  // "1.25 s"

// "1 file", "2 files".
std::string Plural(uint64_t count, std::string_view noun);

// `word`, quoted if need be so that a POSIX shell reads it back as one word.
std::string ShellQuote(std::string_view word);

// `text` with control bytes other than tab and newline escaped, so it cannot drive a terminal.
std::string Printable(std::string_view text);

// One line of `text`, cut short past `limit` bytes, with all that is not a visible character of
// UTF-8 or a space escaped.
std::string Legible(std::string_view text, size_t limit);

// The place, at or just before `at`, at which UTF-8 can be cut.
size_t StartOfCharacter(std::string_view text, size_t at);

// At most `count` lines and 2 KiB from the end of `text`, without its last newline.
std::string LastLines(std::string_view text, size_t count);

// Without the spaces, tabs and no-break spaces around it.
std::string_view Trim(std::string_view cell);

// A name with no regard to letter case, spacing or line breaks.
std::string Fold(std::string_view name);

// "first", "second", and from the eleventh "11th".
std::string Ordinal(size_t number);

// The candidate that `word` is probably a misspelling of, if any.
std::optional<std::string> NearestWord(std::string_view word,
                                       std::span<const std::string> candidates);

}  // namespace faro
