#include "worker/memory_watch.h"

#include <fmt/format.h>

#include <fstream>
#include <limits>

#include "common/errors/stated_limits.h"

namespace faro {
namespace {

// The number after a name at the start of a line, or 0.
uint64_t FigureIn(const std::string& file, std::string_view name) {
  std::ifstream lines(file);
  uint64_t figure = 0;
  for (std::string word; lines >> word;
       lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (word == name && lines >> figure) break;
  }
  return figure;
}

}  // namespace

uint64_t PeakMemoryOfTree(pid_t process) {
  uint64_t bytes = FigureIn(fmt::format("/proc/{}/status", process), "VmHWM:") * kKiB;
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
  for (pid_t child = 0; children >> child;) bytes += PeakMemoryOfTree(child);
  return bytes;
}

uint64_t OutOfMemoryKills() { return FigureIn("/proc/vmstat", "oom_kill"); }

}  // namespace faro
