// The period that a time falls in: its day or its month, or one of any other width.
#pragma once

#include <faro/raw/options.h>

#include "formats/values/time_zone.h"

namespace faro {

// As for DuckDB's time_bucket, periods are counted from Monday 2000-01-03, or those of months from
// that January.
inline constexpr int64_t kFirstMonday = 946'857'600;

// These two take and give seconds since 1970, by the same clocks. A day that the later month lacks
// becomes its last.
int64_t AddMonths(int64_t seconds, int64_t months);
int64_t StartOfMonths(int64_t seconds, int64_t width);

// The width of a bucket, or none.
struct Period {
  static Period Of(const raw::ColumnRequest& request) {
    return {request.bucket, request.bucket_width};
  }

  explicit operator bool() const { return unit != raw::TimeUnit::kNone; }
  // One of these is 0.
  int64_t Months() const;
  int64_t Seconds() const;
  bool IsOfDays() const { return Seconds() % kSecondsInDay == 0; }
  // Whether each of its periods lies within one of the other's. That holds for none too.
  bool NestsIn(Period outer) const;

  bool operator==(const Period&) const = default;

  raw::TimeUnit unit = raw::TimeUnit::kNone;
  uint32_t count = 1;
};

class TimeBucket {
 public:
  struct Bucket {
    int64_t begin = 0;
    int64_t end = 0;
    // Its start by the zone's clocks, as ISO 8601 has it: a date, or a time, with its offset if
    // there is a zone.
    std::string text;
  };

  // An empty zone is UTC. Throws a usage Error for one that is not in the tz database.
  TimeBucket(Period period, const std::string& zone);

  bool HasZone() const { return shows_offset_; }

  // Each is valid until the next call.
  const Bucket& Around(int64_t seconds);
  std::string_view Of(int64_t seconds) { return Around(seconds).text; }
  // For a date with no time, which is that day wherever it is read.
  std::string_view OfDate(int64_t midnight_in_utc);

 private:
  Bucket LookUp(int64_t seconds);

  Period period_;
  cctz::time_zone zone_;
  bool shows_offset_;
  int64_t stride_;      // Seconds to each place in the cache.
  int64_t offset_ = 0;  // The zone's last. It only chooses places in the cache.
  std::vector<Bucket> cache_;
};

}  // namespace faro
