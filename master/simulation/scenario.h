// The job's size, the cluster that it is to run on, and what goes wrong there.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "proto/job.pb.h"

namespace faro::simulation {

using Micros = std::chrono::microseconds;

inline constexpr uint32_t kMostWorkers = 10'000;
inline constexpr uint64_t kMostMaps = 1 << 20;  // Of all steps.

// As a rate: it never holds anything up.
inline constexpr double kUnlimited = 1e30;

struct Slowness {
  double share;  // Of the workers.
  double factor;
};

// Workers that are killed, or with a `length` are cut off from the network.
struct Outage {
  uint32_t workers;
  Micros start;
  std::optional<Micros> length;
};

struct Scenario {
  // For its faults, its reducers, its split size, its backups and its limits on time.
  proto::JobSpec spec;
  uint64_t input_bytes = 0;
  uint64_t seed = 0;

  uint32_t workers = 1;
  uint64_t memory = 0;
  double cpu_speed = 1;  // Against the machine that was measured.
  // In bytes a second: of each worker, and of the whole network.
  double disk = kUnlimited;
  double link = kUnlimited;
  double backbone = kUnlimited;
  Micros startup{0};
  Micros heartbeat{0};

  std::vector<Slowness> slow;
  std::vector<Outage> outages;
};

}  // namespace faro::simulation
