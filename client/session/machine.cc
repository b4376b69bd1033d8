#include "client/session/machine.h"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/processes/process.h"

namespace faro {
namespace {

bool IsInMemory(const char* folder) {
  struct statfs disk{};
  return ::statfs(folder, &disk) == 0 && (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC);
}

fs::path DefaultScratch() {
  const bool spares_memory =
      IsInMemory("/tmp") && !IsInMemory("/var/tmp") && ::access("/var/tmp", W_OK) == 0;
  return fs::absolute(Environment("TMPDIR", spares_memory ? "/var/tmp" : "/tmp"));
}

// The number in a cgroup's file. With no limit, it has "max" or -1, or there is no such file.
std::optional<uint64_t> LimitIn(const fs::path& file, int field = 0) {
  std::ifstream fields(file);
  int64_t number = 0;
  for (int i = 0; i <= field; ++i) fields >> number;
  return fields && number > 0 ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

void Lower(std::optional<uint64_t>& limit, std::optional<uint64_t> other) {
  if (other) limit = std::min(limit.value_or(UINT64_MAX), *other);
}

std::optional<uint64_t> CoresFor(std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  return quota && period ? std::optional((*quota + *period - 1) / *period) : std::nullopt;
}

// Each version of cgroups has its own names for the files.
void ApplyLimitsOf(const fs::path& group, Allowance& allowance) {
  Lower(allowance.cores, CoresFor(LimitIn(group / "cpu.max"), LimitIn(group / "cpu.max", 1)));
  Lower(allowance.cores,
        CoresFor(LimitIn(group / "cpu.cfs_quota_us"), LimitIn(group / "cpu.cfs_period_us")));
  Lower(allowance.memory, LimitIn(group / "memory.max"));
  Lower(allowance.memory, LimitIn(group / "memory.limit_in_bytes"));
}

}  // namespace

Allowance AllowanceOf(std::string_view membership, const fs::path& root) {
  Allowance allowance;
  std::istringstream lines{std::string(membership)};
  // Version 1 has a folder for each list of controllers, and version 2 an empty list.
  for (std::string id, controllers, path;
       std::getline(std::getline(std::getline(lines, id, ':'), controllers, ':'), path);) {
    // In a container the top folder may be its own group, whatever the path says.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      ApplyLimitsOf(root / controllers / group, allowance);
      if (group.empty()) break;
    }
  }
  return allowance;
}

proto::ClusterSize SizeWithin(const Machine& machine, const Allowance& allowance,
                              const proto::ClusterSize& given) {
  constexpr uint64_t kBesideMemory = 48 * kMiB;  // In each worker.
  constexpr uint64_t kLeastWorthAWorker = 64 * kMiB;
  // The rest is for the master, the client, and the programs that tasks start.
  const uint64_t budget = allowance.memory.value_or(UINT64_MAX) / 4 * 3;
  const uint64_t fitting =
      budget / ((given.memory() != 0 ? given.memory() : kLeastWorthAWorker) + kBesideMemory);
  const uint64_t workers =
      given.workers() != 0
          ? given.workers()
          : std::clamp<uint64_t>(
                std::min({machine.cores, allowance.cores.value_or(machine.cores), fitting}), 1,
                kMaxWorkers);
  // The page cache, which holds the spills, is the better use of the rest.
  const uint64_t share =
      std::min(machine.memory, allowance.memory.value_or(UINT64_MAX)) / 8 / workers;
  const uint64_t wanted = std::clamp(std::bit_floor(share), kDefaultMemory, kMostDefaultMemory);
  proto::ClusterSize size;
  size.set_workers(static_cast<uint32_t>(workers));
  size.set_memory(
      (std::clamp(budget / workers, kLeastMemory + kBesideMemory, wanted + kBesideMemory) -
       kBesideMemory) /
      kMiB * kMiB);
  return size;
}

proto::ClusterSize DefaultSize(const proto::ClusterSize& given) {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::string membership;
  std::getline(std::ifstream("/proc/self/cgroup"), membership, '\0');
  const Machine machine{static_cast<uint64_t>(CPU_COUNT(&cores)),
                        static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  proto::ClusterSize size = SizeWithin(machine, AllowanceOf(membership, "/sys/fs/cgroup"), given);
  size.set_scratch(DefaultScratch());
  return size;
}

void ExpectDescriptorsFor(uint32_t workers) {
  const rlim_t needed = 48 + 2 * rlim_t{workers};
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return;
  const rlim_t had = std::exchange(limit.rlim_cur, needed);
  if (::setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  throw FatalError(
      fmt::format("the cluster needs {} open files in a process, and the limit is {}", needed, had),
      "raise ulimit -n, or lower --workers");
}

}  // namespace faro
