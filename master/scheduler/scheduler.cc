// How the scheduler answers each event. placement.cc chooses what runs next.
#include "master/scheduler/scheduler.h"

#include <utility>

namespace faro {

std::vector<Action> Scheduler::Handle(const Event& event, Millis now) {
  now_ = now;
  std::visit([this](const auto& specific) { On(specific); }, event);
  RetireDrained();
  Assign();
  return std::exchange(actions_, {});
}

void Scheduler::On(const event::WorkerJoined& joined) {
  if (!worker_ids_.Use(joined.worker)) return;
  workers_.try_emplace(joined.worker);
  idle_.insert(joined.worker);
}

void Scheduler::On(const event::WorkerLost& lost) {
  const auto found = workers_.find(lost.worker);
  if (found == workers_.end()) return;
  Worker& worker = found->second;
  if (const auto ended = End(worker.attempt); ended && !ended->killed) {
    Setback(ended->attempt, Cause::kWorkerLost);
  }
  // Finished map output lived on that worker's disk; part files did not.
  while (!worker.maps.empty()) {
    const auto& [job, maps] = *worker.maps.begin();
    LoseOutput({job, TaskKind::kMap, *maps.rbegin()}, Cause::kWorkerLost);
  }
  idle_.erase(lost.worker);
  may_retire_.erase(lost.worker);
  workers_.erase(found);
}

void Scheduler::On(const event::WorkerDraining& draining) {
  if (workers_.contains(draining.worker)) Drain(draining.worker);
}

void Scheduler::On(const event::JobSubmitted& submitted) {
  if (!job_ids_.Use(submitted.job)) return;
  jobs_.try_emplace(submitted.job, JobState{.settings = submitted, .waiting_since = now_});
}

void Scheduler::On(const event::JobAborted& aborted) {
  if (jobs_.contains(aborted.job)) EndJob(aborted.job);
}

// A timeout is judged by reports and not by the clock alone: a silent worker is not its task's
// fault.
void Scheduler::On(const event::AttemptReported& report) {
  const auto found = running_.find(report.attempt);
  if (found == running_.end() || found->second.killed) return;
  Running& running = found->second;
  running.bytes_read = report.bytes_read;
  if (report.advanced) running.last_advance = now_;
  const Millis timeout = jobs_.at(running.attempt.task.job).settings.task_timeout;
  if (timeout != Millis(0) && now_ - running.last_advance > timeout) {
    Kill(running, Cause::kTimedOut);
  }
}

void Scheduler::On(const event::AttemptSucceeded& success) {
  const auto ended = End(success.attempt);
  if (!ended) return;
  const Attempt& attempt = ended->attempt;
  if (ended->killed) {
    actions_.emplace_back(action::Discard{attempt});
    return;
  }

  JobState& job = jobs_.at(attempt.task.job);
  Task& task = job.tasks[attempt.task];
  workers_.at(attempt.worker).is_slow =
      job.tasks.IsStraggler(attempt.task.kind, now_ - ended->started, success.bytes_read);
  job.tasks.Commit(attempt, now_ - ended->started, success.bytes_read);
  actions_.emplace_back(action::Commit{attempt});
  while (!task.running.empty()) Kill(running_.at(task.running.back()), Cause::kOutrun);
  for (const WorkerId other : std::exchange(task.failed_on, {})) {
    if (other != attempt.worker) Strike(other);
  }
  Worker& worker = workers_.at(attempt.worker);
  if (++worker.commits_since_strike == kCommitsToClearStrikes) worker.strikes = 0;

  if (attempt.task.kind == TaskKind::kPlan) {
    job.tasks.Add(TaskKind::kMap, success.maps);
    job.tasks.Add(TaskKind::kReduce, success.reduces);
  } else if (attempt.task.kind == TaskKind::kMap && job.tasks.HasReduces()) {
    worker.maps[attempt.task.job].insert(attempt.task.number);
    job.committed_maps[attempt.id] = attempt.task.number;
    if (std::exchange(task.output_digest, success.output_digest) != success.output_digest)
      RestartReduces(attempt.task.job);
  }
  if (job.tasks.Complete()) {
    EndJob(attempt.task.job);
    actions_.emplace_back(action::CompleteJob{attempt.task.job});
  }
}

void Scheduler::On(const event::AttemptFailed& failure) {
  const auto ended = End(failure.attempt);
  if (!ended) return;
  const Attempt& attempt = ended->attempt;
  actions_.emplace_back(action::Discard{attempt});
  if (ended->killed) return;
  Setback(attempt, failure.cause);
  if (failure.cause != Cause::kInputLost) return;
  // Several reduces may report the same output, and only the first report finds it committed.
  const auto& maps = jobs_.at(attempt.task.job).committed_maps;
  if (const auto map = maps.find(failure.lost_map); map != maps.end()) {
    LoseOutput({attempt.task.job, TaskKind::kMap, map->second}, Cause::kOutputLost);
  }
}

void Scheduler::On(const event::Tick& /*tick*/) {
  Preempt();
  StartBackups();
}

void Scheduler::Start(const TaskId& task, WorkerId worker, bool backup) {
  const Attempt attempt{++last_attempt_, task, worker};
  running_.emplace(attempt.id, Running{attempt, now_, now_});
  workers_.at(worker).attempt = attempt.id;
  idle_.erase(worker);
  JobState& job = jobs_.at(task.job);
  job.tasks[task].running.push_back(attempt.id);
  job.last_started = attempt.id;
  if (task.kind == TaskKind::kReduce) job.output_was_read = true;
  ++job.running;
  actions_.emplace_back(action::Start{attempt, backup});
}

void Scheduler::Kill(Running& running, Cause cause) {
  running.killed = true;
  Detach(running.attempt);
  actions_.emplace_back(action::Kill{running.attempt, cause});
  if (cause != Cause::kOutrun && cause != Cause::kJobEnded) Setback(running.attempt, cause);
}

void Scheduler::Detach(const Attempt& attempt) {
  JobState& job = jobs_.at(attempt.task.job);
  std::erase(job.tasks[attempt.task].running, attempt.id);
  if (--job.running == 0) job.waiting_since = now_;
}

// Frees the attempt's worker. Returns nothing if the attempt had ended already.
std::optional<Scheduler::Running> Scheduler::End(AttemptId attempt) {
  const auto node = running_.extract(attempt);
  if (!node) return std::nullopt;
  const Running& ended = node.mapped();
  if (!ended.killed) Detach(ended.attempt);
  Worker& worker = workers_.at(ended.attempt.worker);
  worker.attempt = 0;
  (worker.draining ? may_retire_ : idle_).insert(ended.attempt.worker);
  return ended;
}

// Charges an attempt's end to its task, and then runs the task again or fails the job.
void Scheduler::Setback(const Attempt& attempt, Cause cause) {
  JobState& job = jobs_.at(attempt.task.job);
  Task& task = job.tasks[attempt.task];
  const bool own_fault =
      cause == Cause::kFailed || cause == Cause::kTimedOut || cause == Cause::kFatal;
  if (own_fault) task.failed_on.push_back(attempt.worker);
  if (cause == Cause::kWorkerLost || cause == Cause::kOutputLost) ++task.losses;

  const int tries = static_cast<int>(task.failed_on.size());
  const int given = attempt.task.kind == TaskKind::kMap      ? job.settings.map_tries
                    : attempt.task.kind == TaskKind::kReduce ? job.settings.reduce_tries
                                                             : 0;
  const int most_tries = given != 0 ? given : kMostTries;
  if (cause == Cause::kFatal || tries == most_tries || task.losses == kMostLosses) {
    EndJob(attempt.task.job);
    actions_.emplace_back(action::FailJob{attempt, cause, own_fault ? tries : kMostLosses});
    return;
  }
  actions_.emplace_back(action::Retry{attempt, cause});
  if (task.running.empty()) job.tasks.Requeue(attempt.task);
}

void Scheduler::LoseOutput(const TaskId& map, Cause cause) {
  JobState& job = jobs_.at(map.job);
  const Attempt attempt = job.tasks[map].committed.value_or(Attempt());
  job.tasks.Uncommit(map);
  job.committed_maps.erase(attempt.id);
  Worker& worker = workers_.at(attempt.worker);
  auto& held = worker.maps;
  held.at(map.job).erase(map.number);
  if (held.at(map.job).empty()) held.erase(map.job);
  if (worker.draining) may_retire_.insert(attempt.worker);
  if (cause == Cause::kOutputLost) actions_.emplace_back(action::Discard{attempt});
  Setback(attempt, cause);
}

// A mapper that is not deterministic may now have sent a record to another reducer. So every reduce
// has to read the new output, or records would be lost and repeated.
void Scheduler::RestartReduces(JobId job) {
  JobState& state = jobs_.at(job);
  if (!std::exchange(state.output_was_read, false)) return;
  for (uint32_t number = state.tasks.Reduces(); number-- > 0;) {
    const TaskId id{job, TaskKind::kReduce, number};
    const Task& task = state.tasks[id];
    while (!task.running.empty()) Kill(running_.at(task.running.back()), Cause::kInputChanged);
    if (const std::optional<Attempt> finished = task.committed) {
      state.tasks.Uncommit(id);
      Setback(*finished, Cause::kInputChanged);
      actions_.emplace_back(action::Discard{*finished});
    }
  }
}

void Scheduler::EndJob(JobId job) {
  for (auto& [id, running] : running_) {
    if (running.attempt.task.job == job && !running.killed) Kill(running, Cause::kJobEnded);
  }
  for (auto& [id, worker] : workers_) {
    if (worker.maps.erase(job) != 0 && worker.draining) may_retire_.insert(id);
  }
  jobs_.erase(job);
}

void Scheduler::Drain(WorkerId worker) {
  workers_.at(worker).draining = true;
  idle_.erase(worker);
  may_retire_.insert(worker);
}

void Scheduler::Strike(WorkerId worker) {
  const auto found = workers_.find(worker);
  if (found == workers_.end() || found->second.draining) return;
  found->second.commits_since_strike = 0;
  if (++found->second.strikes < kStrikesToSetAside) return;
  Drain(worker);
  actions_.emplace_back(action::SetAside{worker});
}

void Scheduler::RetireDrained() {
  for (const WorkerId id : std::exchange(may_retire_, {})) {
    const Worker& worker = workers_.at(id);
    if (worker.attempt != 0 || !worker.maps.empty()) continue;
    workers_.erase(id);
    actions_.emplace_back(action::Retire{id});
  }
}

}  // namespace faro
