// What the kernel tells of a task's memory, its own code's included.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace faro {

// The most that a process has held, added to that of each of its live descendants. In bytes.
uint64_t PeakMemoryOfTree(pid_t process);

// How many processes the kernel has killed for lack of memory, on the machine or in any container.
uint64_t OutOfMemoryKills();

}  // namespace faro
