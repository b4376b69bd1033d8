#include "master/dispatcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/protocol/problem.h"
#include "common/protocol/reporting.h"
#include "common/text/text.h"
#include "master/faults/inject.h"
#include "master/job/incidents.h"

namespace faro {
namespace {

// A job of one task at a time still wants another worker, for a backup or a retry.
constexpr uint32_t kLeastWorkers = 2;

Millis Now() {
  return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

Cause CauseOf(const proto::Problem& problem) {
  if (problem.kind() == proto::Problem::TRANSIENT) return Cause::kFailed;
  return problem.kind() == proto::Problem::LOST_INPUT ? Cause::kInputLost : Cause::kFatal;
}

void CountAll(const auto& action, ActiveJob& job) {
  for (const std::string& counter : CountersOf(action)) job.Count(counter);
}

}  // namespace

Dispatcher::Dispatcher(EventLoop& loop, const proto::WorkerConfig& config, Observer& observer)
    : loop_(loop), observer_(observer), pool_(loop, config, *this) {}

void Dispatcher::Resize(uint32_t workers) {
  for (const WorkerId surplus : pool_.Resize(workers)) Feed(event::WorkerDraining{surplus});
}

void Dispatcher::Tick() {
  pool_.Tick();
  Feed(event::Tick{});
}

void Dispatcher::Run(ActiveJob& job) {
  const JobId id = ++last_job_;
  jobs_[id] = &job;
  ProvideFor(job);
  proto::ClusterStatus cluster;
  pool_.Describe(cluster);
  std::vector<WorkerId> workers;
  for (const proto::WorkerStatus& worker : cluster.workers()) workers.push_back(worker.id());
  job.Events().SetWorkers(workers);
  Feed(event::JobSubmitted{id, Millis(job.Spec().task_timeout_ms()), !job.Spec().no_backup_tasks(),
                           static_cast<int>(job.Spec().map_tries()),
                           static_cast<int>(job.Spec().reduce_tries())});
  workers.resize(std::min<size_t>(workers.size(), job.Tasks().Width()));
  for (const WorkerId worker : workers) Prepare(worker, id);
}

void Dispatcher::StartWorkersOnDemand() {
  starts_on_demand_ = true;
  pool_.Need(kLeastWorkers);
}

// A fault may be aimed at any worker.
void Dispatcher::ProvideFor(const ActiveJob& job) {
  if (!starts_on_demand_) return;
  const bool has_faults = job.Spec().faults_size() != 0 || job.Spec().has_chaos_seed();
  pool_.Need(has_faults ? pool_.Size() : job.Tasks().Width() + 1);
}

// The Arrow program is slow to load, so it does that while the step is planned.
void Dispatcher::Prepare(WorkerId worker, JobId job) {
  if (!jobs_.at(job)->Tasks().NeedsArrow() || running_.contains(worker)) return;
  proto::ToWorker order;
  order.mutable_run()->set_kind(proto::TaskSpec::START_ARROW);
  order.mutable_run()->set_job(job);
  pool_.Send(worker, order);
}

void Dispatcher::Abort(const ActiveJob& job) {
  const JobId id = std::ranges::find(jobs_, &job, &decltype(jobs_)::value_type::second)->first;
  Release(id);
  Feed(event::JobAborted{id});
}

void Dispatcher::Fail(JobId job, proto::Problem problem) {
  const ActiveJob& failed = *jobs_.at(job);
  Abort(failed);
  observer_.OnTasksEnded(failed.Id(), std::move(problem));
}

void Dispatcher::AddProgress(const ActiveJob& job, proto::JobStatus& status) const {
  std::map<TaskId, float> furthest;
  for (const auto& [worker, running] : running_) {
    if (Find(running.attempt.task.job) != &job) continue;
    float& progress = furthest[running.attempt.task];
    progress = std::max(progress, running.heartbeat.progress());
  }
  for (const TaskKind kind : {TaskKind::kMap, TaskKind::kReduce}) {
    float partial = 0;
    // A task that has read all its input is not yet done.
    for (const auto& [task, progress] : furthest)
      partial += task.kind == kind ? 0.9F * progress : 0;
    *(kind == TaskKind::kMap ? status.mutable_map() : status.mutable_reduce()) =
        job.Tasks().Progress(kind, partial);
  }
}

void Dispatcher::DescribeWorkers(proto::ClusterStatus& status) const {
  static constexpr std::array kKindNames = {"plan", "map", "reduce"};
  pool_.Describe(status);
  for (proto::WorkerStatus& worker : *status.mutable_workers()) {
    const auto found = running_.find(worker.id());
    if (found == running_.end()) continue;
    const TaskId& task = found->second.attempt.task;
    if (worker.state() == "idle") worker.set_state("busy");
    worker.set_job(found->second.job);
    worker.set_task_kind(kKindNames[static_cast<size_t>(task.kind)]);
    worker.set_task_number(task.number);
  }
}

void Dispatcher::OnJoined(WorkerId worker) {
  Feed(event::WorkerJoined{worker});
  if (jobs_.size() == 1) Prepare(worker, jobs_.begin()->first);
}

void Dispatcher::OnLost(WorkerId worker, const std::string& how) {
  TellEveryJob(worker, DescribeLoss(worker, how), Timeline::Incident::WORKER_LOST);
  running_.erase(worker);
  for (const auto& [id, job] : jobs_) job->Count("Lost workers");
  Feed(event::WorkerLost{worker});
  for (const auto& [job, maps] : std::exchange(undone_, {})) {
    if (Find(job) == nullptr) continue;
    Tell(job, worker, DescribeLostMaps(worker, maps));
  }
}

void Dispatcher::OnHeartbeat(WorkerId worker, const proto::Heartbeat& heartbeat) {
  const auto found = running_.find(worker);
  if (found == running_.end() || found->second.attempt.id != heartbeat.attempt()) return;
  found->second.heartbeat = heartbeat;
  if (ActiveJob* const job = Find(found->second.attempt.task.job))
    job->Events().OnProgress(heartbeat.attempt(), heartbeat.progress());
  Feed(event::AttemptReported{heartbeat.attempt(), heartbeat.advanced(), heartbeat.bytes_read()});
}

void Dispatcher::OnResult(WorkerId worker, const proto::TaskResult& result) {
  const auto found = running_.find(worker);
  if (found == running_.end() || found->second.attempt.id != result.attempt()) return;
  const Attempt attempt = found->second.attempt;
  running_.erase(found);
  ActiveJob* const job = Find(attempt.task.job);
  if (job != nullptr) job->Events().OnResult(attempt.id, result);
  if (job != nullptr && !result.log().empty()) {
    Log(attempt.task.job, fmt::format("{} printed:\n{}", NameOf(attempt), result.log()));
  }
  if (result.has_problem()) {
    const proto::Problem& problem = result.problem();
    Feed(event::AttemptFailed{attempt.id, CauseOf(problem), problem.lost_attempt()}, result);
  } else {
    Feed(event::AttemptSucceeded{attempt.id, result.tally().input_bytes(),
                                 job != nullptr && attempt.task.kind == TaskKind::kPlan
                                     ? job->Tasks().MapCount(result)
                                     : 0,
                                 static_cast<uint32_t>(result.reducers()), result.output_digest()},
         result);
    if (const auto reduces = undone_.extract(attempt.task.job); reduces && Find(attempt.task.job)) {
      Tell(attempt.task.job, worker,
           fmt::format("{} gave other output when it ran again, so {} had to start again",
                       job->NameOf(attempt.task), Plural(reduces.mapped(), "reduce task")));
    }
  }
}

void Dispatcher::OnCannotStart(const std::string& why) {
  while (!jobs_.empty())
    Fail(jobs_.begin()->first, ProblemOf(FatalError("no worker can start: " + why)));
}

void Dispatcher::Feed(const Event& event, const proto::TaskResult& result) {
  for (const Action& action : scheduler_.Handle(event, Now())) {
    std::visit([&](const auto& specific) { Do(specific, result); }, action);
  }
  for (const auto& [job, problem] : std::exchange(over_limit_, {})) {
    if (Find(job) != nullptr) Fail(job, problem);
  }
}

void Dispatcher::Do(const action::Start& start, const proto::TaskResult& /*result*/) {
  const Attempt& attempt = start.attempt;
  ActiveJob& job = *jobs_.at(attempt.task.job);
  running_[attempt.worker] = {attempt, {}, job.Id()};
  const uint32_t earlier = job.Events().OnStart(attempt, start.backup, job.InputOf(attempt.task));
  proto::ToWorker order;
  proto::TaskSpec& task = *order.mutable_run() = job.TaskFor(attempt);
  task.set_earlier_attempts(earlier);
  if (task.has_spills()) pool_.AddShuffleSecrets(*task.mutable_spills());
  Log(attempt.task.job, NameOf(attempt) + " started");
  InjectAll(job.Faults().OnStart(attempt, task.spills().number_size() != 0), attempt, &task);
  if (job.Faults().IsBroken(attempt.worker))
    Inject({Fault::Kind::kCrashTask}, attempt, pool_, &task);
  pool_.Send(attempt.worker, order);

  CountAll(start, job);
  if (start.backup)
    Tell(attempt.task.job, attempt.worker,
         DescribeBackup(job.NameOf(attempt.task), attempt.worker));
}

void Dispatcher::Do(const action::Kill& kill, const proto::TaskResult& /*result*/) {
  proto::ToWorker order;
  order.set_kill_attempt(kill.attempt.id);
  pool_.Send(kill.attempt.worker, order);
  if (ActiveJob* const job = Find(kill.attempt.task.job))
    job->Events().OnSetback(kill.attempt.id, kill.cause);
  if (kill.cause == Cause::kOutrun) {
    Tell(kill.attempt.task.job, kill.attempt.worker, DescribeOutrun(NameOf(kill.attempt)));
  }
}

void Dispatcher::Do(const action::Commit& commit, const proto::TaskResult& result) {
  const Attempt& attempt = commit.attempt;
  Log(attempt.task.job, NameOf(attempt) + " finished");
  ActiveJob& job = *jobs_.at(attempt.task.job);
  if (result.has_printed()) observer_.OnPrinted(job.Id(), result.printed());
  try {
    job.Commit(attempt, pool_.ShufflePort(attempt.worker), result);
    if (attempt.task.kind == TaskKind::kPlan) ProvideFor(job);
    InjectAll(job.Faults().OnCommit(attempt, result.spills_size() != 0), attempt, nullptr);
  } catch (const Error& error) {
    over_limit_.try_emplace(attempt.task.job, ProblemOf(error));
  }
}

void Dispatcher::Do(const action::Discard& discard, const proto::TaskResult& /*result*/) {
  const Attempt& attempt = discard.attempt;
  ActiveJob* const job = Find(attempt.task.job);
  if (job == nullptr) return;
  proto::ToWorker order;
  order.mutable_discard()->set_job(attempt.task.job);
  order.mutable_discard()->set_attempt(attempt.id);
  pool_.Send(attempt.worker, order);
  if (job->Tasks().KeepsFilesOf(attempt)) return;
  loop_.InBackground([files = job->Stage().AttemptFolder(attempt.id)] { RemoveTree(files); });
}

void Dispatcher::Do(const action::Retry& retry, const proto::TaskResult& result) {
  const Attempt& attempt = retry.attempt;
  ActiveJob& job = *jobs_.at(attempt.task.job);
  const bool had_finished = job.Uncommit(attempt);
  job.Events().OnSetback(attempt.id, retry.cause);
  CountAll(retry, job);
  const std::string news =
      DescribeRetry(NameOf(attempt), Explain(job, attempt, retry.cause, result).message());
  if ((had_finished && retry.cause == Cause::kWorkerLost) || retry.cause == Cause::kInputChanged) {
    ++undone_[attempt.task.job];
    Log(attempt.task.job, news);
  } else {
    Tell(attempt.task.job, attempt.worker, news);
  }
}

void Dispatcher::Do(const action::CompleteJob& complete, const proto::TaskResult& /*result*/) {
  if (over_limit_.contains(complete.job)) return;
  observer_.OnTasksEnded(Release(complete.job).Id(), std::nullopt);
}

void Dispatcher::Do(const action::FailJob& fail, const proto::TaskResult& result) {
  const TaskId& task = fail.attempt.task;
  ActiveJob& job = *jobs_.at(task.job);
  job.Events().OnSetback(fail.attempt.id, fail.cause);
  job.Events().OnJobFailedBy(fail.attempt.id);
  if (result.problem().kind() != proto::Problem::WRONG_GUESS) CountAll(fail, job);
  if (result.has_printed()) observer_.OnPrinted(job.Id(), result.printed());
  proto::Problem problem =
      job.Blame(task, fail.tries, Explain(job, fail.attempt, fail.cause, result));
  observer_.OnTasksEnded(Release(task.job).Id(), std::move(problem));
}

void Dispatcher::Do(const action::SetAside& set_aside, const proto::TaskResult& /*result*/) {
  TellEveryJob(set_aside.worker, DescribeSetAside(set_aside.worker), Timeline::Incident::OTHER);
  pool_.SetAside(set_aside.worker);
}

void Dispatcher::Do(const action::Retire& retire, const proto::TaskResult& /*result*/) {
  pool_.Retire(retire.worker);
}

proto::Problem Dispatcher::Explain(const ActiveJob& job, const Attempt& attempt, Cause cause,
                                   const proto::TaskResult& result) const {
  proto::Problem problem = ProblemWithLog(result);
  if (const std::string why = DescribeCause(cause); !why.empty()) problem.set_message(why);
  if (cause == Cause::kTimedOut) {
    BlameTimeout(job.Spec().task_timeout_ms(), problem);
    const proto::Heartbeat& last = running_.at(attempt.worker).heartbeat;
    if (last.has_line()) *problem.mutable_place() = last.line();
  }
  return problem;
}

void Dispatcher::InjectAll(const std::vector<Fault>& faults, const Attempt& attempt,
                           proto::TaskSpec* task) {
  for (const Fault& fault : faults) {
    ActiveJob& job = *jobs_.at(attempt.task.job);
    job.Count("Faults injected");
    Tell(attempt.task.job, attempt.worker,
         DescribeInjection(fault, attempt.worker, job.NameOf(attempt.task)),
         Timeline::Incident::FAULT);
    Inject(fault, attempt, pool_, task);
  }
}

std::string Dispatcher::NameOf(const Attempt& attempt) const {
  return OnWorker(jobs_.at(attempt.task.job)->NameOf(attempt.task), attempt.worker);
}

ActiveJob* Dispatcher::Find(JobId job) const {
  const auto found = jobs_.find(job);
  return found == jobs_.end() ? nullptr : found->second;
}

ActiveJob& Dispatcher::Release(JobId job) {
  ActiveJob& released = *jobs_.extract(job).mapped();
  proto::ToWorker order;
  order.set_end_job(job);
  pool_.Broadcast(order);
  return released;
}

void Dispatcher::Tell(JobId job, WorkerId worker, const std::string& incident,
                      Timeline::Incident::Kind kind) {
  jobs_.at(job)->Events().AddIncident(kind, worker, incident);
  observer_.OnIncident(jobs_.at(job)->Id(), incident);
}

void Dispatcher::TellEveryJob(WorkerId worker, const std::string& incident,
                              Timeline::Incident::Kind kind) {
  observer_.OnWorkerNews(incident);
  for (const auto& [id, job] : jobs_) Tell(id, worker, incident, kind);
}

}  // namespace faro
