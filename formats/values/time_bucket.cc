#include "formats/values/time_bucket.h"

namespace faro {
namespace {

constexpr size_t kCachedPeriods = 4096;
constexpr int64_t kSecondsInHour = 3600;

cctz::time_point<cctz::seconds> AtSecond(int64_t seconds) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(seconds));
}

int64_t FirstSecondOf(int64_t local, const cctz::time_zone& zone) {
  return cctz::convert(cctz::civil_second() + local, zone).time_since_epoch().count();
}

}  // namespace

int64_t AddMonths(int64_t seconds, int64_t months) {
  if (months == 0) return seconds;
  const cctz::civil_day day(cctz::civil_second() + seconds);
  const cctz::civil_month month = cctz::civil_month(day) + months;
  const cctz::civil_day moved =
      std::min(cctz::civil_day(month) + (day.day() - 1), cctz::civil_day(month + 1) - 1);
  return seconds + (moved - day) * kSecondsInDay;
}

int64_t StartOfMonths(int64_t seconds, int64_t width) {
  constexpr cctz::civil_month kFirst(2000);
  const int64_t months = cctz::civil_month(cctz::civil_second() + seconds) - kFirst;
  return cctz::civil_second(kFirst + FloorDivide(months, width) * width) - cctz::civil_second();
}

int64_t Period::Months() const {
  return int64_t{count} * (unit == raw::TimeUnit::kYear    ? 12
                           : unit == raw::TimeUnit::kMonth ? 1
                                                           : 0);
}

int64_t Period::Seconds() const {
  // In the order of raw::TimeUnit.
  constexpr std::array<int64_t, 8> kSeconds = {
      0, 1, 60, kSecondsInHour, kSecondsInDay, 7 * kSecondsInDay};
  return count * kSeconds.at(static_cast<size_t>(unit));
}

bool Period::NestsIn(Period outer) const {
  if (!*this || !outer) return !*this;
  if (Months() != 0) return outer.Months() != 0 && outer.Months() % Months() == 0;
  return (outer.Months() != 0 ? kSecondsInDay : outer.Seconds()) % Seconds() == 0;
}

TimeBucket::TimeBucket(Period period, const std::string& zone)
    : period_(period),
      zone_(ZoneNamed(zone)),
      shows_offset_(!zone.empty()),
      stride_(period.IsOfDays() ? kSecondsInDay : period.Seconds()),
      cache_(kCachedPeriods) {}

const TimeBucket::Bucket& TimeBucket::Around(int64_t seconds) {
  Bucket& known = cache_[static_cast<uint64_t>((seconds + offset_) / stride_) % kCachedPeriods];
  if (seconds < known.begin || seconds >= known.end) known = LookUp(seconds);
  return known;
}

std::string_view TimeBucket::OfDate(int64_t midnight_in_utc) {
  return Of(FirstSecondOf(midnight_in_utc, zone_));
}

TimeBucket::Bucket TimeBucket::LookUp(int64_t seconds) {
  offset_ = zone_.lookup(AtSecond(seconds)).offset;
  const int64_t local = seconds + offset_;
  const int64_t width = period_.Seconds();
  const int64_t start = width == 0
                            ? StartOfMonths(local, period_.Months())
                            : kFirstMonday + FloorDivide(local - kFirstMonday, width) * width;
  const int64_t end = AddMonths(start, period_.Months()) + width;
  // A short bucket keeps to its offset, so the hour that comes twice in autumn is two.
  const bool is_short = width != 0 && kSecondsInHour % width == 0;
  Bucket bucket{is_short ? start - offset_ : FirstSecondOf(start, zone_),
                is_short ? end - offset_ : FirstSecondOf(end, zone_)};
  if (bucket.end <= seconds) bucket.end = end - offset_;  // Its clocks were put back past its end.
  if (period_.IsOfDays()) {
    bucket.text = cctz::format("%E4Y-%m-%d", AtSecond(start), cctz::utc_time_zone());
  } else {
    const int64_t shown = is_short ? seconds : bucket.begin;
    const int64_t shown_local = bucket.begin + zone_.lookup(AtSecond(shown)).offset;
    bucket.text =
        cctz::format("%E4Y-%m-%dT%H:%M:%S", AtSecond(shown_local), cctz::utc_time_zone()) +
        (shows_offset_ ? cctz::format("%Ez", AtSecond(shown), zone_) : "");
  }
  return bucket;
}

}  // namespace faro
