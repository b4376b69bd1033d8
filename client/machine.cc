#include "client/machine.h"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <fstream>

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

}  // namespace

Allowance AllowanceOf(std::string_view membership, const fs::path& root) {
  Allowance allowance;
  const size_t line = membership.find("0::/");
  if (line == std::string_view::npos) return allowance;
  fs::path group = membership.substr(line + 4, membership.find('\n', line) - line - 4);
  for (bool is_root = false; !is_root; group = group.parent_path()) {
    is_root = group.empty();
    // With no limit, each has "max".
    if (uint64_t quota = 0, period = 0;
        std::ifstream(root / group / "cpu.max") >> quota >> period && period != 0)
      allowance.cores =
          std::min(allowance.cores.value_or(UINT64_MAX), (quota + period - 1) / period);
    if (uint64_t bytes = 0; std::ifstream(root / group / "memory.max") >> bytes)
      allowance.memory = std::min(allowance.memory.value_or(UINT64_MAX), bytes);
  }
  return allowance;
}

proto::ClusterSize SizeWithin(uint64_t cores, const Allowance& allowance,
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
          : std::clamp<uint64_t>(std::min({cores, allowance.cores.value_or(cores), fitting}), 1,
                                 kMaxWorkers);
  proto::ClusterSize size;
  size.set_workers(static_cast<uint32_t>(workers));
  size.set_memory(
      (std::clamp(budget / workers, kLeastMemory + kBesideMemory, kDefaultMemory + kBesideMemory) -
       kBesideMemory) /
      kMiB * kMiB);
  return size;
}

proto::ClusterSize DefaultSize(const proto::ClusterSize& given) {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::string membership;
  std::getline(std::ifstream("/proc/self/cgroup"), membership, '\0');
  proto::ClusterSize size = SizeWithin(static_cast<uint64_t>(CPU_COUNT(&cores)),
                                       AllowanceOf(membership, "/sys/fs/cgroup"), given);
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
