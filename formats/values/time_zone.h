// The clocks of a zone in the tz database, or of a fixed offset such as +09:00.
#pragma once

#include <cctz/time_zone.h>

#include "formats/values/number.h"

namespace faro {

// An empty name is UTC. Throws a usage Error for one that is no zone.
cctz::time_zone ZoneNamed(const std::string& name);

// Seconds since 1970, from those that the zone's clocks show. Of a time that they show twice, it is
// the first.
int64_t FromLocalTime(int64_t local, const cctz::time_zone& zone);
// The same with a fraction. The result borrows from `scratch`.
Number FromLocalTime(const Number& local, const std::string& zone, std::string& scratch);

// Rounded down.
int64_t WholeSeconds(ShortNumber seconds);
int64_t WholeSeconds(const Number& seconds);

}  // namespace faro
