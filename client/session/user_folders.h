// Faro's folders in the user's home, by the XDG base directory rules.
#pragma once

#include <pwd.h>
#include <unistd.h>

#include "common/files/file.h"
#include "common/processes/process.h"

namespace faro {

inline fs::path UserFolder(const char* variable, const char* under_home) {
  const passwd* const user = Environment("HOME").empty() ? ::getpwuid(::geteuid()) : nullptr;
  const fs::path home = Environment("HOME", user != nullptr ? user->pw_dir : "/");
  return fs::absolute(Environment(variable, home / under_home)) / "faro";
}

inline fs::path UserStateFolder() { return UserFolder("XDG_STATE_HOME", ".local/state"); }
inline fs::path UserCacheFolder() { return UserFolder("XDG_CACHE_HOME", ".cache"); }

}  // namespace faro
