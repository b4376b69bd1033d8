// Runs jobs on the workers: it feeds the scheduler, and carries out what that decides. The
// scheduler and the workers take each step for a job of its own, with an ID that only they and this
// class see.
#pragma once

#include "master/job/active_job.h"
#include "master/scheduler/scheduler.h"
#include "master/worker_pool.h"

namespace faro {

class Dispatcher final : public WorkerPool::Listener {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    // Every task of the job's step has committed, or else `failure` says why not. The dispatcher
    // has let go of it.
    virtual void OnTasksEnded(JobId job, std::optional<proto::Problem> failure) = 0;
    // A line for the job's log, or what one of its tasks printed.
    virtual void OnLog(JobId job, const std::string& text) = 0;
    virtual void OnPrinted(JobId job, const proto::Printed& printed) = 0;
    // Something broke, or the cluster did something about it.
    virtual void OnIncident(JobId job, const std::string& text) = 0;
    virtual void OnWorkerNews(const std::string& text) = 0;
  };

  Dispatcher(EventLoop& loop, const proto::WorkerConfig& config, Observer& observer);

  WorkerPool& Pool() { return pool_; }
  void Resize(uint32_t workers);
  // For a cluster that lives for one job: starts only as many workers as that can use.
  void StartWorkersOnDemand();
  void Tick();

  // Runs its current step. The job must live until OnTasksEnded or Abort.
  void Run(ActiveJob& job);
  void Abort(const ActiveJob& job);

  // Adds the progress of the running tasks of a job that it runs.
  void AddProgress(const ActiveJob& job, proto::JobStatus& status) const;

  void DescribeWorkers(proto::ClusterStatus& status) const;

  void OnJoined(WorkerId worker) override;
  void OnLost(WorkerId worker, const std::string& how) override;
  void OnHeartbeat(WorkerId worker, const proto::Heartbeat& heartbeat) override;
  void OnResult(WorkerId worker, const proto::TaskResult& result) override;
  void OnCannotStart(const std::string& why) override;

 private:
  struct Running {
    Attempt attempt;
    proto::Heartbeat heartbeat;
    JobId job;  // As its user knows it.
  };

  // `result` is that of the attempt whose end the event reports.
  void Feed(const Event& event, const proto::TaskResult& result = {});

  void Do(const action::Start& start, const proto::TaskResult& result);
  void Do(const action::Kill& kill, const proto::TaskResult& result);
  void Do(const action::Commit& commit, const proto::TaskResult& result);
  void Do(const action::Discard& discard, const proto::TaskResult& result);
  void Do(const action::Retry& retry, const proto::TaskResult& result);
  void Do(const action::CompleteJob& complete, const proto::TaskResult& result);
  void Do(const action::FailJob& fail, const proto::TaskResult& result);
  void Do(const action::SetAside& set_aside, const proto::TaskResult& result);
  void Do(const action::Retire& retire, const proto::TaskResult& result);

  void ProvideFor(const ActiveJob& job);
  void Prepare(WorkerId worker, JobId job);

  proto::Problem Explain(const ActiveJob& job, const Attempt& attempt, Cause cause,
                         const proto::TaskResult& result) const;
  void InjectAll(const std::vector<Fault>& faults, const Attempt& attempt, proto::TaskSpec* task);
  std::string NameOf(const Attempt& attempt) const;
  ActiveJob* Find(JobId job) const;
  void Log(JobId job, const std::string& text) { observer_.OnLog(jobs_.at(job)->Id(), text); }
  void Fail(JobId job, proto::Problem problem);
  ActiveJob& Release(JobId job);
  void Tell(JobId job, WorkerId worker, const std::string& incident,
            Timeline::Incident::Kind kind = Timeline::Incident::OTHER);
  void TellEveryJob(WorkerId worker, const std::string& incident, Timeline::Incident::Kind kind);

  EventLoop& loop_;
  Observer& observer_;
  Scheduler scheduler_;
  JobId last_job_ = 0;
  std::map<JobId, ActiveJob*> jobs_;
  std::map<WorkerId, Running> running_;
  std::map<JobId, proto::Problem> over_limit_;  // To fail once this event's actions are done.
  std::map<JobId, uint64_t> undone_;  // Tasks that this event set back, to tell of in one incident.
  bool starts_on_demand_ = false;
  WorkerPool pool_;
};

}  // namespace faro
