// The minute, hour, day, week, month or year that a time falls in.
#pragma once

#include <faro/raw/options.h>

#include <array>

#include "formats/values/time_zone.h"

namespace faro {

class TimeBucket {
 public:
  // An empty zone is UTC. Throws a usage Error for one that is not in the tz database.
  TimeBucket(raw::TimeUnit unit, const std::string& zone);

  bool HasZone() const { return shows_offset_; }

  // The period's start by the zone's clocks, as ISO 8601 has it: a date, or a time, with its offset
  // if there is a zone. Weeks start on Monday. It is valid until the next call.
  std::string_view Of(int64_t seconds);

  // For a date with no time, which is that day wherever it is read.
  std::string_view OfDate(int64_t midnight_in_utc);

 private:
  // A minute, an hour or a day that has been looked up.
  struct Known {
    int64_t begin = 0;
    int64_t end = 0;
    std::string text;
  };

  Known LookUp(int64_t seconds);

  raw::TimeUnit unit_;
  cctz::time_zone zone_;
  bool shows_offset_;
  int64_t length_;      // The usual one of a Known.
  int64_t offset_ = 0;  // The zone's last. It only chooses places in the cache.
  std::vector<Known> cache_;
};

}  // namespace faro
