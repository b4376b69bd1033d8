// The files that a streaming job brings with it.
#pragma once

#include "common/hadoop/config.h"

namespace faro::streaming {

// Unpacks the job's archives beside its captured files, and lets those files be run. It may be
// repeated after a crash at any point. Nothing is written outside an archive's own folder.
// Throws an Error that names the archive and the entry.
void PrepareShipped(const Config& config, const std::string& side_folder);

// A private working folder for one task's commands, with a link to each shipped file, as in Hadoop.
// It is removed with this object.
class WorkFolder {
 public:
  // Creates `path` and its parents. Throws an Error.
  WorkFolder(const Config& config, const std::string& side_folder, std::string path);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::string& Path() const { return path_; }
  std::string TemporaryFolder() const { return path_ + "-tmp"; }

  // The name of something that a command has made there.
  std::optional<std::string> Leftover() const;

 private:
  std::string path_;
};

}  // namespace faro::streaming
