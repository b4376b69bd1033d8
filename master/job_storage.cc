#include "master/job_storage.h"

#include <faro/detail/abi.h>
#include <fmt/format.h>

#include "common/protocol/problem.h"
#include "formats/objects/object_store.h"
#include "master/faults/inject.h"
#include "master/job/admission.h"
#include "master/storage/file_system.h"
#include "master/storage/folder_stage.h"

namespace faro {
namespace {

using proto::JobStatus;

struct Killed : std::exception {};

int64_t UnixMillis() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

void FailWithCurrentException(JobStatus& status) {
  status.set_state(JobStatus::FAILED);
  *status.mutable_problem() = ProblemOf(std::current_exception());
}

// Before the fact, since the master's successor knows only what the journal holds.
void NoteFaultInCommit(ActiveJob& job, JobStatus& status) {
  for (const Fault::Point point : {Fault::Point::kBeforeCommit, Fault::Point::kAfterCommit}) {
    if (!job.Faults().KillsMasterAt(point)) continue;
    job.Count("Faults injected");
    status.add_incidents(DescribeInjection({Fault::Kind::kKillMaster, point}));
    return;
  }
}

Error OtherReleaseError(const proto::JobSpec& spec) {
  return FatalError(
      "the job was left unfinished by another release of Faro, whose code this one cannot run",
      fmt::format("its input is untouched and it wrote nothing: submit {} again from {}, with the "
                  "output {}",
                  spec.name(), spec.client_folder(), spec.output()));
}

}  // namespace

void StampElapsed(JobStatus& status) {
  status.set_elapsed_ms(
      static_cast<uint64_t>(std::max<int64_t>(UnixMillis() - status.submitted_ms(), 1)));
}

fs::path JobStorage::FolderOf(JobId job) const {
  return (store_ != nullptr ? store_->Folder().Jobs() : scratch_.Path() / "jobs") /
         std::to_string(job);
}

std::unique_ptr<ActiveJob> JobStorage::Open(proto::AcceptedJob accepted,
                                            proto::FinishedSteps finished) const {
  const fs::path folder = FolderOf(accepted.id());
  const fs::path stage =
      FileSystem::Of(accepted.destination().path(), "output").LocalStage(accepted.destination());
  scratch_.NoteStage(accepted.id(), stage);  // First, in case this process dies in making it.
  try {
    return std::make_unique<ActiveJob>(
        std::move(accepted), folder, store_ != nullptr ? folder : fs::path(), std::move(finished));
  } catch (const std::exception&) {
    FolderStage::SweepIfAbandoned(stage);
    throw;
  }
}

std::unique_ptr<ActiveJob> JobStorage::Admit(JobId id, const proto::JobSpec& spec,
                                             uint32_t workers) const {
  std::unique_ptr<ActiveJob> job;
  try {
    const int64_t submitted = UnixMillis();
    proto::AcceptedJob accepted = Inspect(id, spec, workers);
    accepted.set_submitted_ms(submitted);
    accepted.set_abi_version(detail::kAbiVersion);
    Capture(spec, FolderOf(id), store_ != nullptr ? Disk::kCluster : Disk::kScratch,
            store_ != nullptr);
    job = Open(std::move(accepted));
    objects::Disconnect();
    if (store_ == nullptr) return job;
    proto::JournalRecord record;
    *record.mutable_accepted() = job->Accepted();
    store_->Append(record);
    store_->Log(fmt::format("job {} accepted: {}", id, spec.name()));
    return job;
  } catch (const std::exception& error) {
    ClearUp(id, job.get());
    proto::Problem problem = ProblemOf(error);
    ShowOriginals(spec, problem);
    throw ProblemError(std::move(problem));
  }
}

std::unique_ptr<ActiveJob> JobStorage::Resume(JobHistory::Unfinished unfinished,
                                              JobStatus& result) const {
  proto::AcceptedJob& accepted = unfinished.accepted;
  const proto::Destination destination = accepted.destination();
  const FileSystem& files = FileSystem::Of(destination.path(), "output");
  result = unfinished.committing ? unfinished.committing->status() : StatusOf(accepted);
  std::unique_ptr<ActiveJob> job;
  try {
    if (!unfinished.committing) {
      if (accepted.abi_version() != detail::kAbiVersion) throw OtherReleaseError(accepted.spec());
      // One of them may be what killed the master.
      accepted.mutable_spec()->clear_faults();
      accepted.mutable_spec()->clear_chaos_seed();
      job = Open(std::move(accepted), std::move(unfinished.finished_steps));
      return job;
    }
    result.add_incidents("the master died in the commit, which its successor finished");
    const uint64_t output_id = unfinished.committing->output_inode();
    files.FinishCommit(destination, output_id);
  } catch (const std::exception&) {
    FailWithCurrentException(result);
  }
  RecordEnd(result);
  ClearUp(result.id(), job.get());
  FolderStage::SweepIfAbandoned(files.LocalStage(destination));
  return nullptr;
}

std::optional<std::string> JobStorage::StartAgainIfNeeded(
    ActiveJob& job, const std::optional<proto::Problem>& failure) const {
  auto news = job.StartAgainIfNeeded(failure);
  objects::Disconnect();
  if (!news || store_ == nullptr) return news;
  proto::JournalRecord none_finished;
  none_finished.mutable_finished_steps()->set_job(job.Id());
  store_->Append(none_finished);
  return news;
}

void JobStorage::BeginNextStep(ActiveJob& job) const {
  job.BeginNextStep([this](const proto::FinishedSteps& finished) {
    proto::JournalRecord record;
    *record.mutable_finished_steps() = finished;
    if (store_ != nullptr) store_->Append(record);
  });
  objects::Disconnect();
}

void JobStorage::Conclude(ActiveJob& job, std::string_view timeline, JobStatus& status,
                          const std::function<bool()>& is_killed) const {
  if (store_ != nullptr) store_->KeepTimeline(status.id(), timeline);
  bool reported = false;
  try {
    if (status.state() == JobStatus::SUCCEEDED) {
      NoteFaultInCommit(job, status);
      job.Report(status);
      reported = true;
      Commit(job, status, [&] {
        if (is_killed()) throw Killed();
      });
    }
  } catch (const Killed&) {
    status.set_state(JobStatus::KILLED);
  } catch (const std::exception&) {
    FailWithCurrentException(status);
  }
  if (!reported) job.Report(status);
  RecordEnd(status);
  ClearUp(status.id(), &job);
}

void JobStorage::Commit(ActiveJob& job, JobStatus& status, const Checkpoint& checkpoint) const {
  proto::JournalRecord record;
  record.mutable_committing()->set_output_inode(job.Assemble(status, checkpoint));
  *record.mutable_committing()->mutable_status() = status;
  if (store_ != nullptr) store_->Append(record);
  if (job.Faults().KillsMasterAt(Fault::Point::kBeforeCommit)) KillMaster();
  job.Stage().Publish(!job.Spec().no_sync());
  if (job.Faults().KillsMasterAt(Fault::Point::kAfterCommit)) KillMaster();
}

void JobStorage::RecordEnd(JobStatus& status) const {
  StampElapsed(status);
  if (store_ == nullptr) return;
  const std::string how = status.has_problem() ? "failed: " + status.problem().message()
                          : status.state() == JobStatus::KILLED ? "was killed"
                                                                : "succeeded";
  store_->Log(status.id(), "the job " + how);
  store_->Log(fmt::format("job {} {}", status.id(), how));
  proto::JournalRecord record;
  *record.mutable_ended() = status;
  store_->Remember(record);
}

void JobStorage::ClearUp(JobId id, ActiveJob* job) const {
  if (job != nullptr) job->Stage().Remove();
  scratch_.ForgetStage(id);
  RemoveTree(FolderOf(id));
  objects::Disconnect();
}

}  // namespace faro
