#include "client/streaming/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors/error.h"
#include "common/files/file.h"
#include "common/files/object_url.h"

namespace faro::streaming {
namespace {

// The name of what `path` leads to, even if it ends in a slash or a dot.
std::string LastName(const std::string& path) {
  return (fs::absolute(path) / "").lexically_normal().parent_path().filename();
}

}  // namespace

std::string LocalPath(std::string_view option, std::string_view path) {
  if (path.empty()) throw UsageError(fmt::format("{} has an empty path", option));
  const size_t colon = path.find(":/");
  if (colon == std::string_view::npos || path.find('/') < colon) return std::string(path);
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (path.starts_with(prefix) && !path.substr(prefix.size()).starts_with('/'))
      return std::string(path.substr(prefix.size() - 1));
  }
  if (IsObjectUrl(path)) {
    throw UsageError(fmt::format("{} {}: only -input and -output can be on S3", option, path),
                     "copy it to this machine");
  }
  throw UsageError(
      fmt::format("{} {}: Faro lacks {}", option, path,
                  path.starts_with("file:") ? "other hosts"
                                            : fmt::format("the scheme {}:", path.substr(0, colon))),
      "give a local path, or run the job through Faro's `hadoop` command, which keeps hdfs: paths "
      "in a local folder");
}

std::string DataPath(std::string_view option, std::string_view path) {
  return IsObjectUrl(path) ? std::string(path) : LocalPath(option, path);
}

std::vector<std::string> InputPaths(std::string_view option, std::string_view list) {
  std::vector<std::string> paths;
  size_t begin = 0;
  int depth = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    if (list[at] == '{') ++depth;
    if (list[at] == '}' && depth > 0) --depth;
    if (list[at] != ',' || depth > 0) continue;
    paths.push_back(DataPath(option, list.substr(begin, at - begin)));
    begin = at + 1;
  }
  paths.push_back(DataPath(option, list.substr(begin)));
  for (const std::string& path : paths) {
    if (const std::string name = LastName(path); name.starts_with('_') || name.starts_with('.')) {
      throw FatalError(
          fmt::format(
              "{} {} matches nothing: as in Hadoop, names that start with _ or . are hidden",
              option, path),
          "rename it; or if a shell expanded a pattern to it, put the pattern in quotes");
    }
  }
  return paths;
}

void AddShipped(std::string_view option, std::string_view entry, bool archive,
                std::vector<Shipped>& shipped) {
  const size_t hash = std::min(entry.find('#'), entry.size());
  const std::string given = LocalPath(option, entry.substr(0, hash));
  std::error_code error;
  if (!fs::exists(given, error)) {
    throw FatalError(
        fmt::format("{} {}: {}", option, given, error ? error.message() : "there is no such file"),
        fmt::format("check the path; a relative one starts from {}", fs::current_path().string()));
  }
  const std::string path = fs::canonical(given);
  const std::string name =
      hash + 1 < entry.size() ? std::string(entry.substr(hash + 1)) : LastName(given);
  if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) {
    throw UsageError(
        fmt::format("{} {}: that is not a plain name for the tasks' folder", option, entry),
        "write PATH#NAME, with no / in NAME");
  }
  const auto same = std::ranges::find(shipped, name, &Shipped::name);
  if (same == shipped.end()) {
    shipped.push_back({name, path, archive});
  } else if (same->original != path || same->archive != archive) {
    throw UsageError(fmt::format("{} and {} are both shipped as {}", same->original, path, name),
                     "give one another name, as in -files PATH#NAME");
  }
}

}  // namespace faro::streaming
