#include "formats/values/time_zone.h"

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/values/zone.h"

namespace faro {

cctz::time_zone ZoneNamed(const std::string& name) {
  cctz::time_zone zone;
  if (name.empty() || name == "UTC") return zone;
  if (name[0] == '+' || name[0] == '-') {
    Scanner in{name};
    Zone offset;
    offset.Take(in);
    if (in.rest.empty()) return cctz::fixed_time_zone(cctz::seconds(-offset.ToUtc(0)));
  }
  // With a point or a leading slash, a name could lead out of the database's folder.
  if (name.starts_with('/') || name.find_first_of(".:") != std::string::npos ||
      !cctz::load_time_zone(name, &zone)) {
    throw UsageError(
        "there is no time zone named " + ShellQuote(name),
        "give a name in the tz database, such as Europe/Oslo, America/New_York or UTC");
  }
  return zone;
}

// A time that a change of the clocks skips is read by the offset before it, so that two such times
// stay apart.
int64_t FromLocalTime(int64_t local, const cctz::time_zone& zone) {
  return zone.lookup(cctz::civil_second() + local).pre.time_since_epoch().count();
}

Number FromLocalTime(const Number& local, const std::string& zone, std::string& scratch) {
  constexpr int32_t kMostPlaces = 9;
  const int32_t places = std::clamp(-local.exponent, 0, kMostPlaces);
  const int64_t whole = WholeSeconds(local);
  // The digits after the point are those of the time's size, and before 1970 they count backwards.
  int64_t fraction = 0;
  for (int64_t i = std::ssize(local.digits) + local.exponent, end = i + places; i < end; ++i)
    fraction = 10 * fraction + (i >= 0 ? local.digits[static_cast<size_t>(i)] - '0' : 0);
  const int64_t scale = kPowersOfTen[static_cast<size_t>(places)];
  if (local.negative && fraction != 0) fraction = scale - fraction;
  return SecondsAsNumber(FromLocalTime(whole, ZoneNamed(zone)),
                         std::to_string(scale + fraction).substr(1), scratch);
}

int64_t WholeSeconds(ShortNumber seconds) {
  if (seconds.places == 0) return seconds.units;
  const int64_t scale = kPowersOfTen[seconds.places];
  return seconds.units / scale - (seconds.units % scale < 0 ? 1 : 0);
}

int64_t WholeSeconds(const Number& seconds) {
  const int64_t whole_digits = std::ssize(seconds.digits) + seconds.exponent;
  int64_t whole = 0;
  for (int64_t i = 0; i < std::min<int64_t>(whole_digits, 15); ++i)
    whole = 10 * whole +
            (i < std::ssize(seconds.digits) ? seconds.digits[static_cast<size_t>(i)] - '0' : 0);
  const bool has_fraction =
      seconds.digits.find_first_not_of(
          '0', static_cast<size_t>(std::max<int64_t>(whole_digits, 0))) != std::string_view::npos;
  return seconds.negative ? -whole - (has_fraction ? 1 : 0) : whole;
}

}  // namespace faro
