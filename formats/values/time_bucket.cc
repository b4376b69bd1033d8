#include "formats/values/time_bucket.h"

namespace faro {
namespace {

constexpr size_t kCachedPeriods = 4096;

int64_t FirstSecondOf(const cctz::civil_second& local, const cctz::time_zone& zone) {
  return cctz::convert(local, zone).time_since_epoch().count();
}

std::string IsoText(const cctz::civil_second& local, const char* pattern) {
  return cctz::format(pattern, cctz::convert(local, cctz::utc_time_zone()), cctz::utc_time_zone());
}

}  // namespace

TimeBucket::TimeBucket(raw::TimeUnit unit, const std::string& zone)
    : unit_(unit),
      zone_(ZoneNamed(zone)),
      shows_offset_(!zone.empty()),
      length_(unit == raw::TimeUnit::kMinute ? 60
              : unit == raw::TimeUnit::kHour ? 3600
                                             : 86'400),
      cache_(kCachedPeriods) {}

std::string_view TimeBucket::Of(int64_t seconds) {
  Known& known = cache_[static_cast<uint64_t>((seconds + offset_) / length_) % kCachedPeriods];
  if (seconds < known.begin || seconds >= known.end) known = LookUp(seconds);
  return known.text;
}

std::string_view TimeBucket::OfDate(int64_t midnight_in_utc) {
  return Of(FirstSecondOf(cctz::civil_second() + midnight_in_utc, zone_));
}

TimeBucket::Known TimeBucket::LookUp(int64_t seconds) {
  const cctz::time_zone& zone = zone_;
  const cctz::time_point<cctz::seconds> time{cctz::seconds(seconds)};
  const cctz::time_zone::absolute_lookup local = zone.lookup(time);
  offset_ = local.offset;
  if (unit_ < raw::TimeUnit::kDay) {
    const int64_t past =
        local.cs.second() + (unit_ == raw::TimeUnit::kHour ? 60 * local.cs.minute() : 0);
    return {seconds - past, seconds - past + length_,
            IsoText(local.cs - past, "%E4Y-%m-%dT%H:%M:%S") +
                (shows_offset_ ? cctz::format("%Ez", time, zone) : "")};
  }
  const cctz::civil_day day(local.cs);
  cctz::civil_day start = day;
  if (unit_ == raw::TimeUnit::kWeek) start = cctz::prev_weekday(day + 1, cctz::weekday::monday);
  if (unit_ == raw::TimeUnit::kMonth) start = cctz::civil_month(day);
  if (unit_ == raw::TimeUnit::kYear) start = cctz::civil_year(day);
  return {FirstSecondOf(day, zone), FirstSecondOf(day + 1, zone), IsoText(start, "%E4Y-%m-%d")};
}

}  // namespace faro
