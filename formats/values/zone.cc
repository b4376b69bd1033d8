#include "formats/values/zone.h"

#include <array>

#include "formats/values/time_zone.h"

namespace faro {
namespace {

constexpr auto kZoneNames = std::to_array<ZoneName>({
    {"UTC", 0, "Europe"},
    {"UT", 0, "Europe"},
    {"GMT", 0, "Europe"},
    {"WET", 0, "Europe"},
    {"WEST", 60, "Europe"},
    {"BST", 60, "Europe", true},
    {"CET", 60, "Europe"},
    {"CEST", 120, "Europe"},
    {"EET", 120, "Europe"},
    {"EEST", 180, "Europe"},
    {"MSK", 180, "Europe"},
    {"NST", -210, "North America"},
    {"NDT", -150, "North America"},
    {"AST", -240, "North America", true},
    {"ADT", -180, "North America"},
    {"EST", -300, "North America"},
    {"EDT", -240, "North America"},
    {"CST", -360, "North America", true},
    {"CDT", -300, "North America"},
    {"MST", -420, "North America"},
    {"MDT", -360, "North America"},
    {"PST", -480, "North America"},
    {"PDT", -420, "North America"},
    {"AKST", -540, "North America"},
    {"AKDT", -480, "North America"},
    {"HST", -600, "North America"},
    {"BRT", -180, "South America"},
    {"ART", -180, "South America"},
    {"WAT", 60, "Africa"},
    {"CAT", 120, "Africa"},
    {"SAST", 120, "Africa"},
    {"EAT", 180, "Africa"},
    {"IST", 330, "India", true},
    {"PKT", 300, "Asia"},
    {"WIB", 420, "Asia"},
    {"HKT", 480, "Asia"},
    {"SGT", 480, "Asia"},
    {"JST", 540, "Asia"},
    {"KST", 540, "Asia"},
    {"AWST", 480, "Oceania"},
    {"ACST", 570, "Oceania"},
    {"ACDT", 630, "Oceania"},
    {"AEST", 600, "Oceania"},
    {"AEDT", 660, "Oceania"},
    {"NZST", 720, "Oceania"},
    {"NZDT", 780, "Oceania"},
});

// With no point, a name cannot lead out of the database's folder.
bool IsInPlaceName(char byte) {
  return IsLetter(byte) || byte == '/' || byte == '_' || byte == '-';
}

// Only the names in Etc have digits, as Etc/GMT+5 does.
std::string_view TakePlaceName(Scanner& in) {
  if (!in.rest.starts_with("Etc/")) return in.TakeAll(IsInPlaceName);
  return in.TakeAll([](char byte) { return IsInPlaceName(byte) || IsDigit(byte) || byte == '+'; });
}

void PassOverName(Scanner& in) {
  Scanner after = in;
  after.SkipAny(" ");
  for (const std::string_view brackets : {"[]", "()"}) {
    const size_t end = after.rest.find(brackets[1]);
    if (after.rest.starts_with(brackets[0]) && end != std::string_view::npos)
      in.rest = after.rest.substr(end + 1);
  }
  const std::string_view name = TakePlaceName(after);
  if (name.find('/') != std::string_view::npos ||
      std::ranges::count(kZoneNames, name, &ZoneName::name) != 0)
    in = after;
}

}  // namespace

bool Zone::TakeOffset(Scanner& in) {
  Scanner after = in;
  const bool west = after.Take('-');
  if (!west && !after.Take('+')) return false;
  const auto hours = after.TakeNumber(1, 2);
  const auto minutes =
      after.Take(':') || !after.Leading(IsDigit).empty() ? after.TakeNumber(2, 2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return false;
  seconds_east_ = (west ? -1 : 1) * (3600 * *hours + 60 * *minutes);
  in = after;
  return true;
}

void Zone::Take(Scanner& in) {
  in.SkipAny(" ");
  const bool is_utc = in.TakeWord("z") || in.TakeWord("utc") || in.TakeWord("gmt");
  if (TakeOffset(in) || is_utc) {
    if (seconds_east_ == 0) abbreviation_ = kZoneNames.data();
    PassOverName(in);
    return;
  }
  Scanner after = in;
  const bool has_brackets = after.Take('[');
  const std::string_view name = TakePlaceName(after);
  if (name.empty() || !IsLetter(name[0]) || (has_brackets && !after.Take(']'))) return;
  const auto* const known = std::ranges::find(kZoneNames, name, &ZoneName::name);
  if (cctz::time_zone zone; known != kZoneNames.end()) {
    abbreviation_ = known;
    seconds_east_ = 60 * known->minutes_east;
  } else if (name.find('/') != std::string_view::npos && name.size() < 40 &&
             cctz::load_time_zone(std::string(name), &zone)) {
    place_ = name;
  } else {
    return;
  }
  in = after;
}

int64_t Zone::ToUtc(int64_t local) const {
  cctz::time_zone zone;
  if (place_.empty() || !cctz::load_time_zone(place_, &zone)) return local - seconds_east_;
  return FromLocalTime(local, zone);
}

}  // namespace faro
