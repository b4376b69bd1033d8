// How many tasks a step gets if its user does not say. The engine and the simulator share these.
#pragma once

#include <faro/detail/abi.h>

#include <algorithm>
#include <bit>

#include "common/errors/stated_limits.h"
#include "proto/timeline.pb.h"

namespace faro {

// A reducer merges at most so many runs at once, since each may hold a file open.
inline constexpr size_t kMostMergedRuns = 256;
inline constexpr size_t kLeastBufferOfRun = 128 * kKiB;
// Reducers merge anyway, so a map merges its own spills only to leave no more than this.
inline constexpr size_t kMostSpillsOfMap = 16;

// For the rules that leave it to the engine. `size` is that of the step's input.
inline int DefaultReducers(const proto::StepRules& rules, uint64_t size, uint64_t workers) {
  // A power of two shares out evenly among the usual numbers of cores.
  uint64_t reducers =
      size < 16 * kMiB ? 1 : std::clamp<uint64_t>(std::bit_ceil(size / (32 * kMiB)), 2, 64);
  if (rules.reducers() == proto::StepRules::BY_SIZE_FOR_ONE_FILE) {
    // Nobody sees the parts, so there may as well be enough for many cores.
    reducers = std::max(reducers, std::bit_floor(std::min<uint64_t>(size / (8 * kMiB), 64)));
  } else if (rules.reducers() == proto::StepRules::BY_WORKERS) {
    // Each worker gets several, so that they all finish at about the same time.
    reducers = std::min(size / (4 * kMiB), (rules.collects() ? 2 : 8) * workers);
    if (reducers > workers) reducers -= reducers % workers;
  }
  return static_cast<int>(
      std::clamp<uint64_t>(std::max(reducers, size / kGiB), 1, detail::kMaxReducers));
}

}  // namespace faro
