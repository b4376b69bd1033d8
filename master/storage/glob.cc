#include "master/storage/glob.h"

#include <dirent.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <glob.h>

#include <optional>
#include <utility>

#include "common/errors/error.h"
#include "common/files/file.h"

namespace faro {
namespace {

constexpr std::string_view kGlobCharacters = "*?[]{}\\";

struct Obstacle {
  std::string path;
  int error;
};

// The first that the current glob met. Its callbacks take no argument of ours.
thread_local std::optional<Obstacle> obstacle;

void NoteObstacle(const char* path) {
  const int error = errno;
  if (error != ENOENT && error != ENOTDIR && !obstacle) obstacle = {path, error};
  errno = error;
}

// glob's own error callback hears of a folder that cannot be listed, but not of one that cannot be
// entered, as for the pattern */name. These hear of both.
glob_t WatchingForObstacles() {
  glob_t glob{};
  glob.gl_opendir = [](const char* path) -> void* {
    DIR* const folder = ::opendir(path);
    if (folder == nullptr) NoteObstacle(path);
    return folder;
  };
  glob.gl_lstat = [](const char* path, struct stat* status) {
    const int result = ::lstat(path, status);
    if (result != 0) NoteObstacle(path);
    return result;
  };
  glob.gl_stat = ::stat;
  glob.gl_readdir = [](void* folder) { return ::readdir(static_cast<DIR*>(folder)); };
  glob.gl_closedir = [](void* folder) { ::closedir(static_cast<DIR*>(folder)); };
  return glob;
}

// The first pair of braces to close has none within it.
void ExpandBraces(const std::string& pattern, std::vector<std::string>& expanded) {
  const size_t close = pattern.find('}');
  const size_t open = pattern.rfind('{', close);
  if (close == std::string::npos || open == std::string::npos) {
    expanded.push_back(pattern);
    return;
  }
  for (size_t begin = open + 1, end = 0; begin <= close; begin = end + 1) {
    end = std::min(pattern.find(',', begin), close);
    ExpandBraces(
        pattern.substr(0, open) + pattern.substr(begin, end - begin) + pattern.substr(close + 1),
        expanded);
  }
}

}  // namespace

PathPattern::PathPattern(const std::string& pattern) { ExpandBraces(pattern, alternatives_); }

size_t PathPattern::MatchedSize(const std::string& path) const {
  for (size_t size = 0; size != path.size();) {
    size = std::min(path.find('/', size + 1), path.size());
    for (const std::string& pattern : alternatives_) {
      const std::string start = path.substr(0, size + (pattern.ends_with('/') ? 1 : 0));
      if (::fnmatch(pattern.c_str(), start.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0) return size;
    }
  }
  return 0;
}

std::string_view LiteralStart(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of(kGlobCharacters));
}

bool IsPattern(std::string_view text) {
  return text.find_first_of(kGlobCharacters) != std::string_view::npos;
}

std::vector<std::string> Glob(const std::string& folder, const std::string& pattern) {
  std::string whole;
  if (!pattern.starts_with('/')) {
    for (const char byte : folder + '/') {
      if (kGlobCharacters.find(byte) != std::string_view::npos) whole += '\\';
      whole += byte;
    }
  }
  glob_t found = WatchingForObstacles();
  ::glob((whole + pattern).c_str(), GLOB_BRACE | GLOB_NOSORT | GLOB_ALTDIRFUNC, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  if (const auto met = std::exchange(obstacle, std::nullopt)) {
    const std::string action =
        fmt::format("the input {} cannot look at {}", pattern, ShortPath(met->path, folder));
    throw FatalError(SystemError(met->error, action).what(),
                     "make it readable, or give a pattern that leaves it out");
  }
  return paths;
}

}  // namespace faro
