// Times by the patterns of --time-format.
#include <cctz/time_zone.h>
#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/values/date.h"

namespace faro {
namespace {

// The letter of each directive.
std::string DirectivesOf(std::string_view pattern) {
  std::string letters;
  for (size_t at = pattern.find('%'); at != std::string_view::npos;
       at = pattern.find('%', at + 2)) {
    letters += at + 1 < pattern.size() ? pattern[at + 1] : '?';
  }
  return letters;
}

// cctz passes over a zone's name, so this takes one off the end of the text.
bool TakeLastZone(std::string_view& text, Zone& zone) {
  const size_t start = text.find_last_of(" 0123456789") + 1;
  Scanner in{text.substr(start)};
  zone.Take(in);
  text = Trim(text.substr(0, start));
  return in.rest.empty();
}

std::string ForCctz(std::string_view pattern) {
  std::string translated;
  for (size_t at = 0; at < pattern.size(); ++at) {
    translated += pattern[at];
    if (pattern[at] != '%') continue;
    const char letter = pattern[++at];
    translated += letter == 'f' ? "E*f" : letter == 'z' ? "Ez" : std::string(1, letter);
  }
  return translated;
}

}  // namespace

void CheckTimeFormat(std::string_view pattern) {
  if (pattern == kUnixMilliseconds) return;
  const std::string letters = DirectivesOf(pattern);
  const size_t unknown = letters.find_first_not_of("YymdebBhaAHIMSfpzZsFTRD%");
  const bool misplaces_zone = letters.find('Z') != std::string::npos &&
                              (letters.find('Z') != letters.size() - 1 || !pattern.ends_with("%Z"));
  if (!letters.empty() && unknown == std::string::npos && !misplaces_zone) return;
  throw UsageError(fmt::format("--time-format cannot follow {}", ShellQuote(pattern)),
                   "write it with %Y %y %m %b %d %a %H %I %p %M %S %f %z and %s, as in '%d/%b/%Y "
                   "%H:%M'; %Z may end it");
}

std::optional<Number> ParseDateAs(std::span<const std::string> patterns, std::string_view text,
                                  std::string& scratch, int century, DateNotes& notes) {
  constexpr int64_t kBillion = 1'000'000'000;
  constexpr int kMostDigitsOfSeconds = 11;
  constexpr int64_t kFurthest = 253'402'300'800;  // The year 10000.
  for (std::string_view pattern : patterns) {
    if (pattern == kUnixSeconds || pattern == kUnixMilliseconds) {
      if (text.find_first_not_of("-0123456789.") != std::string_view::npos) continue;
      std::optional<Number> seconds = ParseNumber(text, '.', scratch);
      if (!seconds) continue;
      seconds->exponent -= pattern == kUnixMilliseconds ? 3 : 0;
      if (std::ssize(seconds->digits) + seconds->exponent > kMostDigitsOfSeconds) continue;
      while (seconds->exponent < 0 && seconds->digits.ends_with('0')) {
        seconds->digits.remove_suffix(1);
        ++seconds->exponent;
      }
      notes = {.has_day = true, .has_time = true, .has_zone = true};
      return seconds;
    }
    std::string_view rest = text;
    Zone zone;
    if (pattern.ends_with("%Z")) {
      pattern = Trim(pattern.substr(0, pattern.size() - 2));
      if (!TakeLastZone(rest, zone)) continue;
    }
    // With no year it is a leap year, so that every day is one.
    const std::string letters = DirectivesOf(pattern);
    const bool lacks_year = letters.find_first_of("YysFD") == std::string::npos &&
                            letters.find_first_of("mdebBh") != std::string::npos;
    cctz::time_point<std::chrono::duration<__int128_t, std::nano>> moment;
    if (!cctz::parse((lacks_year ? "%Y|" : "") + ForCctz(pattern),
                     (lacks_year ? "1972|" : "") + std::string(rest), cctz::utc_time_zone(),
                     &moment))
      continue;
    const __int128_t nanoseconds = moment.time_since_epoch().count();
    const auto fraction = static_cast<int64_t>((nanoseconds % kBillion + kBillion) % kBillion);
    auto seconds = static_cast<int64_t>((nanoseconds - fraction) / kBillion);
    if (seconds >= kFurthest || seconds <= -kFurthest) continue;
    const auto has_any = [&](const char* some) {
      return letters.find_first_of(some) != std::string::npos;
    };
    notes = {.zone = zone.Abbreviation(),
             .has_day = has_any("YymbBdeDFs"),
             .has_time = has_any("HIMSTRs"),
             .has_zone = has_any("zZs")};
    if (has_any("yD")) {
      const cctz::civil_second read = cctz::civil_second() + seconds;
      notes.guessed_year = FullYear(static_cast<int>(read.year() % 100), century);
      seconds = cctz::civil_second(notes.guessed_year, read.month(), read.day(), read.hour(),
                                   read.minute(), read.second()) -
                cctz::civil_second();
    }
    return SecondsAsNumber(zone.ToUtc(seconds), std::to_string(kBillion + fraction).substr(1),
                           scratch);
  }
  return std::nullopt;
}

}  // namespace faro
