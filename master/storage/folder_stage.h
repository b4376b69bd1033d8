// A stage beside the destination, on its disk, so that the output appears in one rename.
#pragma once

#include <vector>

#include "common/files/file.h"
#include "master/storage/destination.h"
#include "master/storage/joined_file.h"
#include "master/storage/output_stage.h"

namespace faro {

// Its name follows from the destination's, and it is locked.
class FolderStage final : public OutputStage {
 public:
  // `claim`, if given, is a path that exists for as long as the job is unfinished. It keeps the
  // stage the job's even while no process holds the lock. It is emptied of all but `kept_steps`.
  FolderStage(proto::Destination destination, const fs::path& claim, uint32_t kept_steps = 0);

  fs::path Folder() const { return folder_; }
  fs::path AttemptFolder(AttemptId attempt) const override;
  void Direct(proto::TaskSpec& task) const override {
    task.set_output_folder(AttemptFolder(task.attempt()));
  }
  fs::path InputList() const override { return attempts_ / "inputs"; }

  InputFiles GatherStep(uint32_t step, const std::vector<Written>& tasks, bool sync) override;
  void RemoveRecordsOf(uint32_t step) const override;
  bool Holds(const Result& result) const override;

  void OfferPart(size_t number, AttemptId attempt) override;

  // Makes the finished file, or the finished folder with `_SUCCESS`. Its id is its inode.
  Assembled Assemble(const Result& result, bool sync, const Checkpoint& checkpoint) override;
  void Publish(bool sync) override;

  // With it go any output that was replaced, and any empty folders made to hold it.
  void Remove() noexcept override;

  // Publishes the output that a master assembled before it died, unless that master did.
  static void FinishCommit(const proto::Destination& destination, uint64_t output_inode);

  // How many files of named outputs the stage has from the first steps.
  static uint64_t NamedFilesOfSteps(const proto::Destination& destination, uint32_t steps);

  static fs::path FolderFor(const proto::Destination& destination);

  // Removes a stage that no process holds and no unfinished job claims.
  static void SweepIfAbandoned(const fs::path& folder) noexcept;

 private:
  // Its folder, once that is seen to be whole.
  fs::path FolderOf(const Written& task) const;
  void MakeParents(const fs::path& folder);
  void Lock(const fs::path& claim);

  proto::Destination destination_;
  fs::path folder_;
  fs::path attempts_;
  std::vector<fs::path> made_parents_;  // Innermost last.
  Fd replaced_;  // Held open, so that no new folder can get its inode number and pass for it.
  Fd lock_;
  std::unique_ptr<JoinedFile> joined_;  // For an output that is one file.
  size_t offered_parts_ = 0;
};

}  // namespace faro
