// Records what a job's attempts did, and when, for the job page.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "master/scheduler/events.h"
#include "proto/task.pb.h"
#include "proto/timeline.pb.h"

namespace faro {

// Apart from a few bytes for each task, its size is bounded however large the job.
class Timeline {
 public:
  using Incident = proto::Timeline::Incident;
  using Clock = std::chrono::steady_clock;

  // Past this many entries, an uneventful attempt joins the entry before it on its worker.
  static constexpr int kMostDetailed = 20'000;
  // Past these, attempts and incidents are only counted.
  static constexpr int kMostEntries = 25'000;
  static constexpr int kMostIncidents = 1'000;
  static constexpr int kMostLogs = 100;
  static constexpr int kMostOperators = 1'000;  // In all steps. A step that has more is not drawn.
  static constexpr uint32_t kMostShuffleBands = 32;

  Timeline() = default;
  // On another clock, which gives the microseconds since the job began.
  explicit Timeline(std::function<uint64_t()> clock) : clock_(std::move(clock)) {}

  // Only those of the first call count.
  void SetWorkers(const std::vector<WorkerId>& workers) {
    if (record_.workers().empty()) record_.mutable_workers()->Add(workers.begin(), workers.end());
  }

  void BeginStep(uint32_t step);
  void OnPlanned(uint32_t maps, uint32_t reduces, const proto::StepRules& rules = {});
  // For maps that report no partitions: what all of them leave for each reducer, in equal parts.
  void SetShuffle(std::span<const uint64_t> partitions);

  // Returns how many attempts its task has had before.
  uint32_t OnStart(const Attempt& attempt, bool backup, std::string_view input);
  // For an attempt that is heard of only once it has ended. It comes after OnStart. Times are
  // microseconds since 1970.
  void Backdate(AttemptId attempt, uint32_t earlier, int64_t start, int64_t end);
  void OnProgress(AttemptId attempt, float progress);
  // It comes before the attempt's end, or after it if the attempt was killed.
  void OnResult(AttemptId attempt, const proto::TaskResult& result);
  void OnCommit(const Attempt& attempt, const proto::TaskResult& result);
  // The first cause stands. For a task that has committed, it means that it has to run again.
  void OnSetback(AttemptId attempt, Cause cause);

  // It comes after the attempt's end. If the job starts again, it is forgotten.
  void OnJobFailedBy(AttemptId attempt) { failed_job_ = Find(attempt); }

  void AddIncident(Incident::Kind kind, WorkerId worker, std::string_view text);

  // All that has happened so far. If the job has ended, so has every attempt.
  proto::Timeline Snapshot(bool job_ended) const;

 private:
  using Entry = proto::Timeline::Attempt;

  uint64_t Now() const { return clock_(); }
  Entry* Find(AttemptId attempt);
  void End(AttemptId attempt, Entry::Outcome outcome);
  bool MergeIntoLast(const Entry& entry);
  void AddShuffle(uint32_t map, const proto::TaskResult& result);
  void AddPlan(const proto::TaskResult& result);
  void AddToPlan(const TaskId& task, const proto::TaskResult& result);

  std::function<uint64_t()> clock_ = [began = Clock::now()] {
    return static_cast<uint64_t>((Clock::now() - began) / std::chrono::microseconds(1));
  };
  proto::Timeline record_;  // Without the attempts that are running.
  std::map<AttemptId, Entry> running_;
  std::unordered_map<AttemptId, Entry*> ended_;  // Those with an entry to themselves.
  std::map<WorkerId, std::pair<AttemptId, Entry*>> last_ended_;
  std::map<TaskKind, std::vector<uint16_t>> attempts_by_task_ = {{TaskKind::kPlan, {0}}};
  uint32_t step_ = 0;
  proto::Timeline::Shuffle* shuffle_ = nullptr;  // Of this step, in `record_`.
  std::vector<bool> map_in_shuffle_;
  proto::Timeline::Plan* plan_ = nullptr;  // Of this step, in `record_`.
  std::map<TaskKind, std::vector<bool>> task_in_plan_;
  const Entry* failed_job_ = nullptr;
  int logs_ = 0;
};

}  // namespace faro
