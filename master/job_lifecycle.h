// The life of each job, from its submission to its result.
#pragma once

#include <atomic>

#include "master/dispatcher.h"
#include "master/job_storage.h"

namespace faro {

// Whatever blocks, it has the JobStorage do in the background.
class JobLifecycle final : public Dispatcher::Observer {
 public:
  // Gets a refusal; or the job's status at once, as it changes, and when the job has ended. It is
  // forgotten when its owner drops it.
  struct Watcher {
    std::function<void(const proto::Reply&)> send;
    bool with_log = false;
  };

  // A private cluster has no `store`.
  JobLifecycle(EventLoop& loop, const ScratchFolder& scratch, ClusterStore* store,
               const proto::WorkerConfig& workers);

  Dispatcher& Work() { return dispatcher_; }

  // Takes up every unfinished job in the store. It comes before any Submit.
  void ResumeJobs();

  JobId Submit(const proto::JobSpec& spec, const std::shared_ptr<Watcher>& watcher);
  void Watch(JobId job, const std::shared_ptr<Watcher>& watcher);

  // Answers once, with the job's view or a refusal. A private cluster knows only its last job to
  // have ended.
  void View(JobId job, std::function<void(const proto::Reply&)> answer);

  // Stops anything but the commit itself, which is the rename or, on S3, the completing of uploads.
  void Kill(JobId job);

  // The history and the unfinished jobs, by ID, without counters and the like.
  proto::JobList List() const;

  void Tick();

  // Kills every job, and calls `closed` when they have ended.
  void Close(std::function<void()> closed);

  void OnTasksEnded(JobId job, std::optional<proto::Problem> failure) override;
  void OnLog(JobId job, const std::string& text) override;
  void OnPrinted(JobId job, const proto::Printed& printed) override;
  void OnIncident(JobId job, const std::string& text) override;
  void OnWorkerNews(const std::string& text) override;

 private:
  enum class State : uint8_t { kAdmitting, kResuming, kRunning, kBetweenSteps, kEnding };

  struct Entry {
    State state = State::kAdmitting;
    std::atomic<bool> kill_wanted = false;  // The background reads it too.
    std::unique_ptr<ActiveJob> job;         // The background's alone, except while kRunning.
    proto::JobStatus status;
    std::string timeline;  // Encoded, for the states after kRunning.
    size_t incidents = 0;
    std::vector<std::weak_ptr<Watcher>> watchers;
  };

  void Resume(const JobHistory::Unfinished& unfinished);
  void Begin(Entry& entry);
  void EndStep(Entry& entry, std::optional<proto::Problem> failure);
  void Pause(Entry& entry, State state);
  void End(Entry& entry, proto::JobStatus::State state, std::optional<proto::Problem> failure);
  void Announce(Entry& entry, const proto::JobStatus& result);
  void Forget(JobId job);
  static void SendStatus(Entry& entry);
  static void Send(Entry& entry, const proto::Reply& reply);

  EventLoop& loop_;
  ClusterStore* store_;
  JobStorage storage_;
  std::map<JobId, Entry> entries_;
  JobId last_id_ = 0;
  proto::JobView last_ended_;  // If there is no store.
  std::function<void()> closed_;
  Dispatcher dispatcher_;
};

}  // namespace faro
