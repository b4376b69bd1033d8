// Delta, Iceberg and Hudi keep the files of deleted and replaced rows beside the live ones. Only
// their logs tell which are which, so such a folder is refused.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/errors/error.h"
#include "common/files/file.h"

namespace faro {

struct LakeTable {
  fs::path folder;
  std::string_view format;  // As in "Delta".

  Error Refusal(const std::string& shown_folder) const;
};

// Whether a folder holds a file, at any depth on S3, whose name has that ending.
using HoldsFile = std::function<bool(const fs::path& folder, std::string_view ending)>;

// The table of which `folder` is the top.
std::optional<LakeTable> LakeTableAt(const fs::path& folder, const HoldsFile& holds);

// The same, or the one whose data it is, or a partition of that.
std::optional<LakeTable> LakeTableAround(fs::path folder, const HoldsFile& holds);

}  // namespace faro
