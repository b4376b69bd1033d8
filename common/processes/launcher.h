// Starts a program with Boost.Process. Only Child calls it.
#pragma once

#include "common/processes/process.h"

namespace faro {

// Returns the child's ID once it runs the program. The caller has to wait for it. One thread at a
// time may call this. Throws Error, and then leaves no process.
pid_t Launch(const SpawnOptions& options);

}  // namespace faro
