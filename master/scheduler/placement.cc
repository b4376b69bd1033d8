// Which task a worker gets: fair shares, retries elsewhere, backups and preemption.
#include <algorithm>

#include "master/scheduler/scheduler.h"

namespace faro {

void Scheduler::Assign() {
  if (idle_.empty()) return;
  std::vector<JobState*> jobs;
  for (auto& [id, job] : jobs_) {
    if (job.tasks.HasRunnable()) jobs.push_back(&job);
  }
  for (auto worker = idle_.begin(); worker != idle_.end() && !jobs.empty();) {
    if (AssignTo(*worker++, jobs)) {
      std::erase_if(jobs, [](const JobState* job) { return !job->tasks.HasRunnable(); });
    }
  }
}

// The job with the fewest workers goes first, and of those the one that has waited longest.
bool Scheduler::AssignTo(WorkerId worker, std::vector<JobState*>& jobs) {
  std::ranges::sort(jobs, {}, [](const JobState* job) {
    return std::tuple(job->running, job->last_started, job->settings.job);
  });
  for (JobState* job : jobs) {
    const auto suits = [&](const Task& task) { return Suits(task, worker); };
    if (const auto task = job->tasks.Take(job->settings.job, suits)) {
      Start(*task, worker, false);
      return true;
    }
  }
  return false;
}

// A task goes to a worker on which it has failed least, so one bad worker cannot use up its tries.
bool Scheduler::Suits(const Task& task, WorkerId worker) const {
  const auto failures = [&](WorkerId id) { return std::ranges::count(task.failed_on, id); };
  const auto here = failures(worker);
  return here == 0 || std::ranges::all_of(workers_, [&](const auto& other) {
           return other.second.draining || failures(other.first) >= here;
         });
}

// Idle workers are those that Assign found nothing for, so a backup delays no other task.
void Scheduler::StartBackups() {
  Assign();
  const AttemptId newest = last_attempt_;
  const auto may_free_a_fast_one = [this] {
    return std::ranges::any_of(running_, [this](const auto& other) {
      return !workers_.at(other.second.attempt.worker).is_slow;
    });
  };
  for (const auto& [id, running] : running_) {
    if (idle_.empty() || id > newest) return;
    if (running.killed) continue;
    const TaskId& task_id = running.attempt.task;
    JobState& job = jobs_.at(task_id.job);
    const Task& task = job.tasks[task_id];
    if (!job.settings.backups || task.running.size() > 1 || !job.tasks.IsOpen(task_id.kind) ||
        !job.tasks.IsStraggler(task_id.kind, now_ - running.started, running.bytes_read)) {
      continue;
    }
    workers_.at(running.attempt.worker).is_slow = true;
    const auto suits = [&](WorkerId idle) { return std::ranges::count(task.failed_on, idle) == 0; };
    // A task gets one backup at a time, so one on another slow worker would hold up the whole job.
    auto worker = std::ranges::find_if(
        idle_, [&](WorkerId idle) { return !workers_.at(idle).is_slow && suits(idle); });
    if (worker == idle_.end() && !may_free_a_fast_one())
      worker = std::ranges::find_if(idle_, suits);
    if (worker != idle_.end()) Start(task_id, *worker, true);
  }
}

// A job's last attempt is never taken, so every job gets on however many others arrive. Any worker
// that is idle now is one that the waiting job's failed tasks avoid.
void Scheduler::Preempt() {
  for (auto& entry : jobs_) {
    JobState& job = entry.second;
    if (job.running != 0 || !job.tasks.HasRunnable()) continue;
    if (now_ - job.waiting_since < kPatience) continue;
    const auto youngest = std::find_if(running_.rbegin(), running_.rend(), [&](const auto& other) {
      const Attempt& attempt = other.second.attempt;
      if (other.second.killed || workers_.at(attempt.worker).draining) return false;
      if (jobs_.at(attempt.task.job).running < 2) return false;
      return job.tasks.CanTake([&](const Task& task) { return Suits(task, attempt.worker); });
    });
    if (youngest == running_.rend()) continue;
    Kill(youngest->second, Cause::kPreempted);
    job.waiting_since = now_;
  }
}

}  // namespace faro
