// Judges the scheduler from outside, by its events and actions alone.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "master/scheduler/events.h"

namespace faro {

// Shares no code or constant with the scheduler, and scans where that keeps an index.
class Referee {
 public:
  // Takes every step in order. Throws std::logic_error, naming the rule, if this one breaks any.
  void Judge(const Event& event, Millis now, const std::vector<Action>& actions);

 private:
  struct Worker {
    AttemptId attempt = 0;
    bool draining = false;
    int strikes = 0;
    int commits_since_strike = 0;
  };
  struct Task {
    std::set<AttemptId> live;  // Running, and not killed.
    Attempt committed;         // Its id is 0 if there is none.
    std::multiset<WorkerId> failed_on;
    int losses = 0;
    uint64_t digest = 0;
  };
  struct ActiveJob {
    event::JobSubmitted settings;
    std::map<TaskKind, std::vector<Task>> tasks;
  };
  struct Run {
    Attempt attempt;
    Millis started;
    Millis last_advance;
    bool killed = false;
    std::vector<uint64_t> digests_read;  // By a reduce, of each map.
  };

  void See(const event::WorkerJoined& joined);
  void See(const event::WorkerLost& lost);
  void See(const event::WorkerDraining& draining);
  void See(const event::JobSubmitted& submitted);
  void See(const event::JobAborted& aborted);
  void See(const event::AttemptReported& report);
  void See(const event::AttemptSucceeded& success);
  void See(const event::AttemptFailed& failure);
  void See(const event::Tick& /*tick*/) {}

  void Check(const action::Start& start);
  void Check(const action::Kill& kill);
  void Check(const action::Commit& commit);
  void Check(const action::Discard& discard);
  void Check(const action::Retry& retry);
  void Check(const action::CompleteJob& complete);
  void Check(const action::FailJob& fail);
  void Check(const action::SetAside& set_aside);
  void Check(const action::Retire& retire);
  void CheckNothingIsLeftUndone();

  bool End(AttemptId attempt);
  void Charge(const Attempt& attempt, Cause cause);
  bool Settle(const Attempt& attempt, Cause cause);
  Task& TaskOf(const Attempt& attempt);
  std::vector<Attempt> NeededOutputs() const;
  bool IsNeeded(WorkerId worker) const;
  size_t WorkersOf(JobId job) const;
  static std::vector<uint64_t> MapDigests(const ActiveJob& job);
  static bool Done(const ActiveJob& job, TaskKind kind);
  static bool Finished(const ActiveJob& job);
  static std::vector<const Task*> Waiting(const ActiveJob& job);
  static bool WantsAnyWorker(const ActiveJob& job);
  bool Suits(const Task& task, WorkerId worker) const;

  Millis now_{0};
  std::map<WorkerId, Worker> workers_;
  std::map<JobId, ActiveJob> jobs_;
  std::set<WorkerId> workers_seen_;
  std::set<JobId> jobs_seen_;
  std::map<AttemptId, Run> runs_;  // Every attempt, including those that have ended.

  // What this step's event calls for, and its actions have yet to do.
  event::AttemptSucceeded owed_commit_{};
  AttemptId owed_timeout_ = 0;
  std::set<AttemptId> owed_discards_;
  std::map<AttemptId, Cause> owed_retries_;  // Or the failure of the job.
};

}  // namespace faro
