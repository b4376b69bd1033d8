// Builds a user's job file, and keeps the result for the next run.
#pragma once

#include <functional>

#include "common/files/file.h"

namespace faro {

// Returns the shared object, from the cache if neither the source, a header that it includes, the
// flags nor the compiler has changed. Otherwise it calls `on_compile` first. Throws Error.
fs::path CompileJob(const fs::path& source, const std::string& flags,
                    const std::function<void()>& on_compile);

}  // namespace faro
