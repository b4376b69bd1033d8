// Paths as Hadoop's options write them. Everything here throws an Error that names `option`.
#pragma once

#include <string>
#include <vector>

#include "common/hadoop/config.h"

namespace faro::streaming {

// A plain path, or that of a file: URI. Any other scheme is refused.
std::string LocalPath(std::string_view option, std::string_view path);

// The same, or an S3 URL.
std::string DataPath(std::string_view option, std::string_view path);

// The data paths in a list that is cut at commas outside braces. None may have a hidden name.
std::vector<std::string> InputPaths(std::string_view option, std::string_view list);

// Adds PATH or PATH#NAME, which must exist, unless it is there already.
void AddShipped(std::string_view option, std::string_view entry, bool archive,
                std::vector<Shipped>& shipped);

}  // namespace faro::streaming
