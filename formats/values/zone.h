// Time zones as programs write them after a time.
#pragma once

#include "formats/values/scanner.h"

namespace faro {

struct ZoneName {
  std::string_view name;
  int minutes_east;
  std::string_view region;
  bool has_other_meanings = false;
};

// UTC until it has taken something.
class Zone {
 public:
  // Takes Z, +01:00, GMT+1, EST or Europe/Oslo, if one is next. After an offset it passes over a
  // name, as in +01:00[Europe/Oslo].
  void Take(Scanner& in);

  // Seconds since 1970, from those that a clock in the zone shows.
  int64_t ToUtc(int64_t local) const;
  // Null unless it was an abbreviation.
  const ZoneName* Abbreviation() const { return abbreviation_; }

  bool WasGiven() const {
    return seconds_east_ != 0 || abbreviation_ != nullptr || !place_.empty();
  }

 private:
  bool TakeOffset(Scanner& in);

  int seconds_east_ = 0;
  const ZoneName* abbreviation_ = nullptr;
  std::string place_;  // A name in the tz database.
};

}  // namespace faro
