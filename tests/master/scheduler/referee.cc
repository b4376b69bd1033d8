#include "tests/master/scheduler/referee.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace faro {
namespace {

constexpr size_t kTries = 4;
constexpr int kLosses = 16;
constexpr int kStrikes = 3;
constexpr int kCommitsToForgive = 10;

void Require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

}  // namespace

void Referee::Judge(const Event& event, Millis now, const std::vector<Action>& actions) {
  now_ = now;
  std::visit([this](const auto& it) { See(it); }, event);
  for (const Action& action : actions) std::visit([this](const auto& it) { Check(it); }, action);
  CheckNothingIsLeftUndone();
}

void Referee::See(const event::WorkerJoined& joined) {
  if (workers_seen_.insert(joined.worker).second) workers_[joined.worker] = {};
}

void Referee::See(const event::WorkerLost& lost) {
  if (!workers_.contains(lost.worker)) return;
  const AttemptId attempt = workers_.at(lost.worker).attempt;
  if (End(attempt) && !runs_.at(attempt).killed) {
    Charge(runs_.at(attempt).attempt, Cause::kWorkerLost);
  }
  for (const Attempt& map : NeededOutputs()) {
    if (map.worker == lost.worker) Charge(map, Cause::kWorkerLost);
  }
  workers_.erase(lost.worker);
}

void Referee::See(const event::WorkerDraining& draining) {
  if (workers_.contains(draining.worker)) workers_.at(draining.worker).draining = true;
}

void Referee::See(const event::JobSubmitted& submitted) {
  if (!jobs_seen_.insert(submitted.job).second) return;
  jobs_[submitted.job] = {
      submitted, {{TaskKind::kPlan, {Task()}}, {TaskKind::kMap, {}}, {TaskKind::kReduce, {}}}};
}

void Referee::See(const event::JobAborted& aborted) { jobs_.erase(aborted.job); }

void Referee::See(const event::AttemptReported& report) {
  Run& run = runs_.at(report.attempt);
  const auto worker = workers_.find(run.attempt.worker);
  if (run.killed || worker == workers_.end() || worker->second.attempt != report.attempt) return;
  if (report.advanced) run.last_advance = now_;
  const Millis timeout = jobs_.at(run.attempt.task.job).settings.task_timeout;
  if (timeout > Millis(0) && now_ > run.last_advance + timeout) owed_timeout_ = report.attempt;
}

void Referee::See(const event::AttemptSucceeded& success) {
  if (!End(success.attempt)) return;
  if (runs_.at(success.attempt).killed) {
    owed_discards_.insert(success.attempt);
  } else {
    owed_commit_ = success;
  }
}

void Referee::See(const event::AttemptFailed& failure) {
  if (!End(failure.attempt)) return;
  owed_discards_.insert(failure.attempt);
  if (runs_.at(failure.attempt).killed) return;
  Charge(runs_.at(failure.attempt).attempt, failure.cause);
  for (const Attempt& map : NeededOutputs()) {
    if (map.id != failure.lost_map) continue;
    owed_discards_.insert(map.id);
    Charge(map, Cause::kOutputLost);
  }
}

void Referee::Check(const action::Start& start) {
  const Attempt& attempt = start.attempt;
  Require(workers_.contains(attempt.worker), "only a live worker gets a task");
  Worker& worker = workers_.at(attempt.worker);
  Require(worker.attempt == 0, "a worker has one attempt at a time");
  Require(!worker.draining, "a draining worker gets no task");
  Task& task = TaskOf(attempt);
  const ActiveJob& job = jobs_.at(attempt.task.job);
  Require(task.committed.id == 0, "a committed task does not run");
  Require(task.live.size() == (start.backup ? 1 : 0), "only one backup runs beside an attempt");
  Require(Suits(task, attempt.worker), "a task goes to a worker on which it has failed least");
  if (attempt.task.kind == TaskKind::kReduce) {
    for (const Task& map : job.tasks.at(TaskKind::kMap)) {
      Require(map.committed.id != 0 && workers_.contains(map.committed.worker),
              "a reduce starts only with every map's output on a live worker");
    }
  }
  if (start.backup) {
    Require(job.settings.backups, "a job that declines backups gets none");
    Require(now_ - runs_.at(*task.live.begin()).started >= Millis(1000),
            "an attempt gets no backup in its first second");
  }
  for (const auto& [id, other] : jobs_) {
    if (!WantsAnyWorker(other)) continue;
    Require(!start.backup, "a backup delays no other task");
    Require(WorkersOf(id) >= WorkersOf(attempt.task.job), "the job with fewest workers goes first");
  }
  Require(runs_.emplace(attempt.id, Run{attempt, now_, now_, false, MapDigests(job)}).second,
          "no id is used twice");
  task.live.insert(attempt.id);
  worker.attempt = attempt.id;
}

void Referee::Check(const action::Kill& kill) {
  const Attempt& attempt = kill.attempt;
  Run& run = runs_.at(attempt.id);
  Require(!run.killed && workers_.at(attempt.worker).attempt == attempt.id,
          "only a running attempt is killed, and once");
  if (kill.cause == Cause::kOutrun) {
    Require(TaskOf(attempt).committed.id != 0, "only a commit outruns an attempt");
  } else if (kill.cause == Cause::kTimedOut) {
    Require(std::exchange(owed_timeout_, 0) == attempt.id, "a working attempt does not time out");
    Charge(attempt, kill.cause);
  } else if (kill.cause == Cause::kPreempted) {
    Require(WorkersOf(attempt.task.job) > 1, "a job's last attempt is never preempted");
    const auto can_use = [&](const Task* task) { return Suits(*task, attempt.worker); };
    const auto starves = [&](const auto& job) {
      return WorkersOf(job.first) == 0 && std::ranges::any_of(Waiting(job.second), can_use);
    };
    Require(!workers_.at(attempt.worker).draining && std::ranges::any_of(jobs_, starves),
            "a worker is preempted only for a job that has none, and can use it");
    Charge(attempt, kill.cause);
  }
  run.killed = true;
  // An attempt that is wrongly killed for its job's end leaves a task that never runs.
  if (jobs_.contains(attempt.task.job)) TaskOf(attempt).live.erase(attempt.id);
}

void Referee::Check(const action::Commit& commit) {
  const Attempt& attempt = commit.attempt;
  const event::AttemptSucceeded success = std::exchange(owed_commit_, {});
  Require(success.attempt == attempt.id, "only a live attempt commits, and on its own success");
  Task& task = TaskOf(attempt);
  Require(task.committed.id == 0, "one attempt commits per task");
  task.committed = attempt;
  for (const WorkerId worker : std::exchange(task.failed_on, {})) {
    if (worker == attempt.worker || !workers_.contains(worker)) continue;
    ++workers_.at(worker).strikes;
    workers_.at(worker).commits_since_strike = 0;
  }
  Worker& proven = workers_.at(attempt.worker);
  if (++proven.commits_since_strike >= kCommitsToForgive) proven.strikes = 0;
  ActiveJob& job = jobs_.at(attempt.task.job);
  if (attempt.task.kind == TaskKind::kMap &&
      std::exchange(task.digest, success.output_digest) != success.output_digest) {
    for (Task& reduce : job.tasks.at(TaskKind::kReduce)) {
      for (const AttemptId live : reduce.live) Charge(runs_.at(live).attempt, Cause::kInputChanged);
      if (reduce.committed.id == 0) continue;
      owed_discards_.insert(reduce.committed.id);
      Charge(Attempt(reduce.committed), Cause::kInputChanged);
    }
  }
  if (attempt.task.kind != TaskKind::kPlan) return;
  job.tasks.at(TaskKind::kMap).resize(success.maps);
  job.tasks.at(TaskKind::kReduce).resize(success.reduces);
}

void Referee::Check(const action::Discard& discard) {
  Require(owed_discards_.erase(discard.attempt.id) == 1,
          "no output is discarded that is committed, or may yet be");
}

void Referee::Check(const action::Retry& retry) {
  Require(Settle(retry.attempt, retry.cause), "a task that has had its chances fails its job");
}

void Referee::Check(const action::CompleteJob& complete) {
  Require(jobs_.contains(complete.job), "a job ends once");
  Require(Finished(jobs_.at(complete.job)), "a job completes only with all its parts committed");
  for (const Task& reduce : jobs_.at(complete.job).tasks.at(TaskKind::kReduce)) {
    Require(runs_.at(reduce.committed.id).digests_read == MapDigests(jobs_.at(complete.job)),
            "all the reduces of a job have read the same output of each map");
  }
  jobs_.erase(complete.job);
}

void Referee::Check(const action::FailJob& fail) {
  Require(!Settle(fail.attempt, fail.cause), "a job does not fail while its task has chances left");
  jobs_.erase(fail.attempt.task.job);
}

void Referee::Check(const action::SetAside& set_aside) {
  Worker& worker = workers_.at(set_aside.worker);
  Require(worker.strikes >= kStrikes && !worker.draining,
          "a worker is set aside once, for failing tasks that others did");
  worker.draining = true;
}

void Referee::Check(const action::Retire& retire) {
  Require(workers_.at(retire.worker).draining, "only a draining worker retires");
  Require(!IsNeeded(retire.worker), "no worker retires while it is needed");
  workers_.erase(retire.worker);
}

void Referee::CheckNothingIsLeftUndone() {
  Require(owed_commit_.attempt == 0, "a live attempt that succeeds commits");
  Require(owed_timeout_ == 0, "an attempt that makes no progress is killed");
  Require(owed_discards_.empty(), "output that nobody will read is discarded");
  for (const auto& [attempt, cause] : std::exchange(owed_retries_, {})) {
    Require(!jobs_.contains(runs_.at(attempt).attempt.task.job), "lost work is run again");
  }
  bool wanted = false;
  for (const auto& [id, job] : jobs_) {
    Require(!Finished(job), "a job completes with its last part");
    wanted = wanted || WantsAnyWorker(job);
  }
  for (const auto& [id, worker] : workers_) {
    if (worker.draining) {
      Require(IsNeeded(id), "a draining worker retires once nothing needs it");
    } else {
      Require(worker.strikes < kStrikes, "a worker that keeps failing is set aside");
      Require(worker.attempt != 0 || !wanted, "no worker idles while a task waits");
    }
    if (worker.attempt == 0 || runs_.at(worker.attempt).killed) continue;
    Require(TaskOf(runs_.at(worker.attempt).attempt).committed.id == 0,
            "a commit kills the task's other attempt");
  }
}

// Frees the attempt's worker. False if the attempt had ended already.
bool Referee::End(AttemptId attempt) {
  if (attempt == 0) return false;
  const Run& run = runs_.at(attempt);
  const auto worker = workers_.find(run.attempt.worker);
  if (worker == workers_.end() || worker->second.attempt != attempt) return false;
  worker->second.attempt = 0;
  if (!run.killed) TaskOf(run.attempt).live.erase(attempt);
  return true;
}

// Notes that an attempt came to nothing, for which the scheduler owes a Retry or a FailJob.
void Referee::Charge(const Attempt& attempt, Cause cause) {
  Task& task = TaskOf(attempt);
  if (task.committed.id == attempt.id) task.committed = {};
  if (cause == Cause::kFailed || cause == Cause::kTimedOut) task.failed_on.insert(attempt.worker);
  if (cause == Cause::kWorkerLost || cause == Cause::kOutputLost) ++task.losses;
  owed_retries_[attempt.id] = cause;
}

// Takes the answer to a Charge, and returns whether the task may run again.
bool Referee::Settle(const Attempt& attempt, Cause cause) {
  const auto owed = owed_retries_.extract(attempt.id);
  Require(owed && owed.mapped() == cause, "only lost work is given up, and for its true cause");
  const Task& task = TaskOf(attempt);
  return cause != Cause::kFatal && task.failed_on.size() < kTries && task.losses < kLosses;
}

Referee::Task& Referee::TaskOf(const Attempt& attempt) {
  Require(jobs_.contains(attempt.task.job), "nothing runs for a job that has ended");
  return jobs_.at(attempt.task.job).tasks.at(attempt.task.kind).at(attempt.task.number);
}

// The committed maps that a reduce may yet read.
std::vector<Attempt> Referee::NeededOutputs() const {
  std::vector<Attempt> outputs;
  for (const auto& [id, job] : jobs_) {
    if (Done(job, TaskKind::kReduce)) continue;
    for (const Task& map : job.tasks.at(TaskKind::kMap)) {
      if (map.committed.id != 0) outputs.push_back(map.committed);
    }
  }
  return outputs;
}

bool Referee::IsNeeded(WorkerId worker) const {
  return workers_.at(worker).attempt != 0 ||
         std::ranges::count(NeededOutputs(), worker, &Attempt::worker) != 0;
}

size_t Referee::WorkersOf(JobId job) const {
  size_t count = 0;
  for (const auto& [kind, tasks] : jobs_.at(job).tasks) {
    for (const Task& task : tasks) count += task.live.size();
  }
  return count;
}

std::vector<uint64_t> Referee::MapDigests(const ActiveJob& job) {
  std::vector<uint64_t> digests;
  for (const Task& map : job.tasks.at(TaskKind::kMap)) digests.push_back(map.digest);
  return digests;
}

bool Referee::Done(const ActiveJob& job, TaskKind kind) {
  return std::ranges::all_of(job.tasks.at(kind),
                             [](const Task& task) { return task.committed.id != 0; });
}

bool Referee::Finished(const ActiveJob& job) {
  const bool map_only = job.tasks.at(TaskKind::kReduce).empty();
  return Done(job, TaskKind::kPlan) && Done(job, map_only ? TaskKind::kMap : TaskKind::kReduce);
}

// The tasks that lack only a worker.
std::vector<const Referee::Task*> Referee::Waiting(const ActiveJob& job) {
  std::vector<const Task*> waiting;
  for (const auto& [kind, tasks] : job.tasks) {
    for (const Task& task : tasks) {
      if (task.committed.id == 0 && task.live.empty()) waiting.push_back(&task);
    }
    if (!Done(job, kind)) break;
  }
  return waiting;
}

// A job with failed tasks may hold out for particular workers.
bool Referee::WantsAnyWorker(const ActiveJob& job) {
  const auto waiting = Waiting(job);
  return !waiting.empty() &&
         std::ranges::all_of(waiting, [](const Task* task) { return task->failed_on.empty(); });
}

bool Referee::Suits(const Task& task, WorkerId worker) const {
  return std::ranges::none_of(workers_, [&](const auto& other) {
    return !other.second.draining &&
           task.failed_on.count(other.first) < task.failed_on.count(worker);
  });
}

}  // namespace faro
