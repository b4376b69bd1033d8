// Decides what runs where, and what to do when something breaks.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "master/scheduler/job_tasks.h"
#include "master/scheduler/used_ids.h"

namespace faro {

// A pure state machine: time arrives as an argument and effects leave as values, so the same events
// give the same actions. The cost of an event does not grow with the size of a job, except that
// planning touches each of its tasks, losing a worker each map that it held, and a map whose output
// has changed each reduce.
class Scheduler {
 public:
  static constexpr int kMostTries = 4;
  // Ends the job of a task that takes its worker down, or whose output never arrives whole.
  static constexpr int kMostLosses = 16;
  static constexpr int kStrikesToSetAside = 3;
  // So that rare failures do not add up over a worker's life.
  static constexpr int kCommitsToClearStrikes = 10;
  // How long a job with no worker waits before it takes one from a job that has several.
  static constexpr Millis kPatience{1000};

  // The caller carries out the actions in order.
  std::vector<Action> Handle(const Event& event, Millis now);

 private:
  struct Worker {
    AttemptId attempt = 0;
    bool draining = false;
    bool is_slow = false;  // Whether the last of its attempts to be judged was a straggler.
    int strikes = 0;
    uint64_t commits_since_strike = 0;
    std::map<JobId, std::set<uint32_t>> maps;  // Committed, with output on its disk.
  };

  struct JobState {
    event::JobSubmitted settings;
    JobTasks tasks;
    size_t running = 0;
    Millis waiting_since{0};
    AttemptId last_started = 0;
    bool output_was_read = false;  // Whether a reduce has started since the maps' output changed.
    std::unordered_map<AttemptId, uint32_t> committed_maps;
  };

  struct Running {
    Attempt attempt;
    Millis started;
    Millis last_advance;
    uint64_t bytes_read = 0;
    bool killed = false;  // It holds its worker until it reports, but no longer its task.
  };

  void On(const event::WorkerJoined& joined);
  void On(const event::WorkerLost& lost);
  void On(const event::WorkerDraining& draining);
  void On(const event::JobSubmitted& submitted);
  void On(const event::JobAborted& aborted);
  void On(const event::AttemptReported& report);
  void On(const event::AttemptSucceeded& success);
  void On(const event::AttemptFailed& failure);
  void On(const event::Tick& tick);

  // Attempts.
  void Start(const TaskId& task, WorkerId worker, bool backup);
  void Kill(Running& running, Cause cause);
  void Detach(const Attempt& attempt);
  std::optional<Running> End(AttemptId attempt);
  void Setback(const Attempt& attempt, Cause cause);
  void LoseOutput(const TaskId& map, Cause cause);
  void RestartReduces(JobId job);
  void EndJob(JobId job);

  // Workers.
  void Drain(WorkerId worker);
  void Strike(WorkerId worker);
  void RetireDrained();

  // Placement.
  void Assign();
  bool AssignTo(WorkerId worker, std::vector<JobState*>& jobs);
  bool Suits(const Task& task, WorkerId worker) const;
  void StartBackups();
  void Preempt();

  std::map<JobId, JobState> jobs_;
  std::map<WorkerId, Worker> workers_;
  std::set<WorkerId> idle_;        // Not those that are draining.
  std::set<WorkerId> may_retire_;  // Draining, and in this step rid of something that held it.
  std::map<AttemptId, Running> running_;
  UsedIds worker_ids_;  // So that a late duplicate cannot bring back what has gone.
  UsedIds job_ids_;
  AttemptId last_attempt_ = 0;
  Millis now_{0};
  std::vector<Action> actions_;
};

}  // namespace faro
