// What a job does to the disk, in an order that a crash can interrupt anywhere:
//
//   capture its files, claim its output, journal it as accepted
//   after each step but the last: gather its files, journal them, remove the records before
//   assemble its output, journal that it is committing, rename, journal its end, clear up
#pragma once

#include "master/job/active_job.h"
#include "master/scratch_folder.h"
#include "master/store/cluster_store.h"

namespace faro {

// Everything here blocks, and any thread may call it.
class JobStorage {
 public:
  // A private cluster has no `store`, and so no journal.
  JobStorage(const ScratchFolder& scratch, ClusterStore* store)
      : scratch_(scratch), store_(store) {}

  // Throws Error, and leaves nothing, if the job is refused.
  std::unique_ptr<ActiveJob> Admit(JobId id, const proto::JobSpec& spec, uint32_t workers) const;

  // Returns a job that a dead master had accepted, to be run from its first unfinished step.
  // If it has ended
  // instead, by committing or by failing, returns null and sets `result`.
  std::unique_ptr<ActiveJob> Resume(JobHistory::Unfinished unfinished,
                                    proto::JobStatus& result) const;

  // As in ActiveJob. These throw Error, after which the job is to be concluded as failed.
  std::optional<std::string> StartAgainIfNeeded(ActiveJob& job,
                                                const std::optional<proto::Problem>& failure) const;
  void BeginNextStep(ActiveJob& job) const;

  // Stores the encoded timeline, commits the job if `status` says that it succeeded, completes the
  // status, and clears up. If `is_killed` says so before the commit itself, there is none.
  void Conclude(ActiveJob& job, std::string_view timeline, proto::JobStatus& status,
                const std::function<bool()>& is_killed) const;

 private:
  fs::path FolderOf(JobId job) const;
  std::unique_ptr<ActiveJob> Open(proto::AcceptedJob accepted,
                                  proto::FinishedSteps finished = {}) const;
  void Commit(ActiveJob& job, proto::JobStatus& status, const Checkpoint& checkpoint) const;
  void RecordEnd(proto::JobStatus& status) const;
  void ClearUp(JobId id, ActiveJob* job) const;

  const ScratchFolder& scratch_;
  ClusterStore* store_;
};

// Sets the time since the job's submission.
void StampElapsed(proto::JobStatus& status);

}  // namespace faro
