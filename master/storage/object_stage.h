// A stage on S3, for which tasks need no disk in common.
#pragma once

#include "master/storage/folder_stage.h"
#include "master/storage/object_lease.h"

namespace faro {

// The parts of a folder on S3 are uploads to their own keys, which only the commit completes. All
// else is an object in the stage. Parts that are joined into one file, or that are for a disk, are
// fetched from there into a FolderStage.
class ObjectStage final : public OutputStage {
 public:
  static bool IsFor(const proto::AcceptedJob& job);

  // It finishes a commit that another job left half done. `folder` is for files of its own.
  ObjectStage(const proto::AcceptedJob& job, const fs::path& folder);

  fs::path AttemptFolder(AttemptId /*attempt*/) const override { return {}; }
  void Direct(proto::TaskSpec& task) const override;
  fs::path InputList() const override { return folder_ / "inputs"; }

  InputFiles GatherStep(uint32_t step, const std::vector<Written>& tasks, bool sync) override;
  void RemoveRecordsOf(uint32_t step) const override;
  bool Holds(const Result& result) const override;
  Assembled Assemble(const Result& result, bool sync, const Checkpoint& checkpoint) override;
  void Publish(bool sync) override;

  // It leaves a commit that has begun for the next job to finish.
  void Remove() noexcept override;

  // Publishes the output that a master assembled before it died, unless that master did.
  static void FinishCommit(const std::string& output, uint64_t id);

 private:
  bool IsForDisk() const;
  std::string StepUrl(uint32_t step) const;
  void ClaimForDisk();
  void FinishOthersCommit();
  void ExpectLease();
  std::vector<Written> Fetch(std::vector<Written> tasks, const Checkpoint& checkpoint) const;
  void SendJoined(const Checkpoint& checkpoint);

  proto::Destination destination_;
  fs::path folder_;
  std::string url_;
  std::string run_;  // A task that outlives its job must not write among a later job's objects.
  std::optional<ObjectLease> lease_;
  std::unique_ptr<FolderStage> local_;
  proto::ObjectCommit commit_;
  bool is_in_commit_ = false;
};

}  // namespace faro
