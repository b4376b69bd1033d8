// The columns that Hive keeps in the names of folders, as in day=2024-03-01.
#pragma once

#include <string>
#include <vector>

#include "common/files/file.h"

namespace faro {

struct PartitionColumn {
  std::string name;
  std::string value;
};

inline bool NamesColumn(const fs::path& folder) {
  const size_t sign = folder.filename().native().find('=');
  return sign != 0 && sign != std::string::npos;
}

// Of the unbroken run of such folders just above a file, from the outermost.
std::vector<PartitionColumn> PartitionColumnsOf(const fs::path& file);

}  // namespace faro
