// The rules of --overwrite-partitions, for any file system. Paths start from the output's folder.
#pragma once

#include <set>

#include "common/files/file.h"

namespace faro {

// The folders that a job has written, each of which replaces an older one of its name.
class WrittenPartitions {
 public:
  void AddFile(const fs::path& file) {
    if (file.has_parent_path()) folders_.insert(file.parent_path());
  }

  bool Replace(const fs::path& old_file) const { return folders_.contains(old_file.parent_path()); }

  // Throws Error if a file of the older output would be deleted though no job wrote it, or would
  // stay in folders of other columns, where its rows could be there twice.
  void ExpectRoomBeside(const fs::path& old_file, const std::string& output) const;

 private:
  std::set<fs::path> folders_;
};

// Gives a new output, on the same disk, a hard link to each file of the old one that it does not
// replace. It may be called again, and returns whether it made any. Throws Error.
bool LinkOtherPartitions(const fs::path& old_output, const fs::path& new_output);

}  // namespace faro
