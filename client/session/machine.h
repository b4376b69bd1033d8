// What this machine, or the container that Faro is in, has room for.
#pragma once

#include "common/files/file.h"
#include "proto/cluster.pb.h"

namespace faro {

// The least limits of a process's cgroup and of those above it.
struct Allowance {
  std::optional<uint64_t> cores;  // Rounded up.
  std::optional<uint64_t> memory;
};

// `membership` is as /proc/self/cgroup has it, and `root` is where cgroups are mounted.
Allowance AllowanceOf(std::string_view membership, const fs::path& root);

struct Machine {
  uint64_t cores = 0;
  uint64_t memory = 0;
};

// The workers and the memory that fit, around those of `given` that are set.
proto::ClusterSize SizeWithin(const Machine& machine, const Allowance& allowance,
                              const proto::ClusterSize& given);

// The same for this process, with a scratch folder that is on a disk.
proto::ClusterSize DefaultSize(const proto::ClusterSize& given);

// Raises the limit on open files if the cluster needs that, and throws Error if it cannot.
void ExpectDescriptorsFor(uint32_t workers);

}  // namespace faro
