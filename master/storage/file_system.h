// Where a job's files are. A path's scheme chooses one, and the rest of the master does not ask
// which. Tasks open a file of either kind through formats/objects/stored_file.h.
#pragma once

#include <memory>

#include "master/storage/input_listing.h"
#include "master/storage/output_stage.h"

namespace faro {

// Everything here blocks, and throws Error.
class FileSystem {
 public:
  // Throws for a path such as hdfs://host/file. `role` is "input" or "output".
  static const FileSystem& Of(std::string_view path, std::string_view role);
  // That of its output, unless it has been given another for its tasks to write to.
  static const FileSystem& OfStage(const proto::AcceptedJob& job);

  virtual ~FileSystem() = default;

  // Adds the files that an input argument names: itself, those in a folder, or a pattern's matches.
  virtual void List(const std::string& argument, InputListing& listing) const = 0;
  virtual bool MayBeFolder(const proto::JobSpec& spec, const std::string& argument) const = 0;

  // Throws if the job may not write its output, and changes nothing.
  virtual proto::Destination InspectDestination(const proto::JobSpec& spec,
                                                const InputFiles& inputs) const = 0;

  // `claim` and `kept_steps` are as for FolderStage.
  virtual std::unique_ptr<OutputStage> OpenStage(const proto::AcceptedJob& job,
                                                 const fs::path& job_folder, const fs::path& claim,
                                                 uint32_t kept_steps) const = 0;
  // The folder of this machine's that a stage leaves if its master dies, or none.
  virtual fs::path LocalStage(const proto::Destination& destination) const = 0;
  // Whether a dead master's stage still has that many named outputs of its first steps.
  virtual bool KeepsSteps(const proto::Destination& destination, uint32_t steps,
                          uint64_t named_files) const = 0;
  // Carries out the commit that a dead master had recorded.
  virtual void FinishCommit(const proto::Destination& destination, uint64_t output_id) const = 0;
};

const FileSystem& LocalFileSystem();
const FileSystem& S3FileSystem();

}  // namespace faro
