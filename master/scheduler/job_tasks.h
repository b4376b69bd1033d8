// The state of one job's tasks, and which of them can run next.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "master/scheduler/events.h"

namespace faro {

// At any moment a task is queued, has attempts running, or is committed: exactly one of these.
struct Task {
  std::vector<AttemptId> running;
  std::optional<Attempt> committed;
  std::vector<WorkerId> failed_on;        // One for each try that it has used up.
  std::optional<uint64_t> output_digest;  // Of a map's last commit, even if that is lost.
  int losses = 0;  // Attempts and outputs lost through no known fault of its own.
};

class JobTasks {
 public:
  // A worker that may take none of this many failed tasks waits, instead of failing all the rest.
  static constexpr size_t kRetryWindow = 4;

  // Queues the planning task.
  JobTasks() { Add(TaskKind::kPlan, 1); }

  void Add(TaskKind kind, uint32_t count);
  Task& operator[](const TaskId& id) { return PhaseOf(id.kind).tasks[id.number]; }

  bool HasRunnable() const;

  // Whether a worker may run a task that has failed. Any worker may run one that has not.
  using Suits = std::function<bool(const Task&)>;

  // Takes the next task that a worker may run. CanTake tells whether there is one.
  std::optional<TaskId> Take(JobId job, const Suits& suits);
  bool CanTake(const Suits& suits) const;
  void Requeue(const TaskId& id);

  void Commit(const Attempt& attempt, Millis took, uint64_t bytes_read);
  void Uncommit(const TaskId& id);

  uint32_t Reduces() const {
    return static_cast<uint32_t>(PhaseOf(TaskKind::kReduce).tasks.size());
  }
  bool HasReduces() const { return Reduces() != 0; }
  bool Complete() const;

  // Whether an attempt is far slower, byte for byte, than those of its kind that have committed.
  // So a task that merely has more to read is not.
  bool IsStraggler(TaskKind kind, Millis elapsed, uint64_t bytes_read) const;

  // Whether tasks of this kind can start.
  bool IsOpen(TaskKind kind) const { return kind == OpenKind(); }

 private:
  struct Phase {
    std::vector<Task> tasks;
    std::deque<uint32_t> queue;
    std::deque<uint32_t> retries;  // Those that have failed.
    size_t committed = 0;
    double commits = 0;  // Totals over all commits, including those since lost.
    double millis = 0;
    double bytes = 0;

    bool Done() const { return committed == tasks.size(); }
    bool OffersQueue() const { return !queue.empty() && retries.size() < kRetryWindow; }
    std::deque<uint32_t>::const_iterator FindRetry(const Suits& suits) const;
  };

  Phase& PhaseOf(TaskKind kind) { return phases_[static_cast<size_t>(kind)]; }
  const Phase& PhaseOf(TaskKind kind) const { return phases_[static_cast<size_t>(kind)]; }
  TaskKind OpenKind() const;

  std::array<Phase, 3> phases_;
};

}  // namespace faro
