// Arithmetic on dates, times and intervals.
#pragma once

#include "formats/values/time_bucket.h"
#include "query/expressions/value.h"

namespace faro::expressions {

inline constexpr int64_t kNanosInSecond = 1'000'000'000;
inline constexpr int64_t kNanosInDay = kSecondsInDay * kNanosInSecond;
inline constexpr const char* kOutOfRange = "is out of range";

inline __int128_t NanosOf(Moment moment) {
  return __int128_t{moment.seconds} * kNanosInSecond + moment.nanos;
}
// As SQL compares intervals, with 30 days to a month.
inline __int128_t NanosOf(Length length) {
  return (__int128_t{length.months} * 30 + length.days) * kNanosInDay + length.nanos;
}

// These fail if they are out of range. Times go to the year 290,000, as microseconds do in 64 bits.
Value MomentAt(__int128_t nanos);
Value LengthOf(__int128_t months, __int128_t days, __int128_t nanos);
// In whole days and the rest.
inline Value LengthOf(__int128_t nanos) {
  return LengthOf(0, nanos / kNanosInDay, nanos % kNanosInDay);
}

// Whose clocks a time is read by. One with no zone is its own local time.
class Clocks {
 public:
  explicit Clocks(const std::string& zone)
      : zone_(ZoneNamed(zone)), is_utc_(zone_ == cctz::utc_time_zone()) {}

  Moment ToLocal(Moment instant) const;
  Moment FromLocal(Moment local) const;
  cctz::civil_second CivilOf(Moment instant) const {
    return cctz::civil_second() + ToLocal(instant).seconds;
  }
  const cctz::time_zone& Zone() const { return zone_; }

  // Months and days go by these clocks, so a day after noon is noon.
  Value Shifted(Moment moment, Length length) const;

 private:
  cctz::time_zone zone_;
  bool is_utc_;
};

// As in "1 day 2 hours", "-3 months" or "01:30:00". A bare number counts seconds.
std::optional<Value> ParseLength(std::string_view text);
// As in "1 year 2 months 3 days 04:05:06".
std::string LengthAsText(Length length);

}  // namespace faro::expressions
