// A job's profile as a file of JSON, which docs/simulate.md describes. Everything here throws
// Error.
#pragma once

#include "master/simulation/profile.h"

namespace faro {

// Refuses a field that is unknown, missing or out of range, by its place.
simulation::Profile ReadProfile(const std::string& path);

// Refuses a path that has any file but a profile, or whose folder cannot be written.
void ExpectRoomForProfile(const std::string& path);
void WriteProfile(const simulation::Profile& profile, const std::string& path);

}  // namespace faro
