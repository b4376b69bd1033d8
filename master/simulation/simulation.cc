#include "master/simulation/simulation.h"

#include <fmt/format.h>

#include <numeric>

#include "common/protocol/problem.h"
#include "common/text/text.h"
#include "master/faults/fault_schedule.h"
#include "master/faults/inject.h"
#include "master/job/deadline.h"
#include "master/job/incidents.h"
#include "master/job/ledger.h"
#include "master/job/timeline.h"
#include "master/scheduler/scheduler.h"
#include "master/simulation/time_accounts.h"

namespace faro::simulation {
namespace {

// The master's own work, which it does one thing at a time. docs/internals/simulator.md lists these
// too.
constexpr double kSecondsPerMessage = 30e-6;
constexpr double kSecondsPerListedItem =
    30e-9;  // A run in a reducer's order, or a partition in a map's result.
constexpr double kSecondsPerHeartbeat = 5e-6;

// It stands for the Dispatcher and the ActiveJob of a real master.
class Master final : Machines::Listener {
 public:
  Master(const Profile& profile, const Scenario& scenario, const Observer& observer)
      : profile_(profile),
        scenario_(scenario),
        observer_(observer),
        random_(scenario.seed),
        ledger_(scenario.spec),
        faults_(scenario.spec),
        timeline_([this] { return static_cast<uint64_t>(clock_.Now().count()); }),
        machines_(scenario, clock_, random_, *this) {
    double maps = 0;
    for (size_t step = 0; step < profile.steps.size(); ++step)
      ExpectFewEnoughMaps(maps += steps_.emplace_back(profile, step, scenario, random_).Maps());
  }

  proto::JobView Run() {
    std::vector<WorkerId> workers(scenario_.workers);
    std::iota(workers.begin(), workers.end(), 1);
    timeline_.SetWorkers(workers);
    AnnounceOutages();
    BeginStep(0);
    Tick();
    while (status_.state() == proto::JobStatus::RUNNING && clock_.RunNext()) {
    }
    return View();
  }

 private:
  struct Started {
    Attempt attempt;
    Micros at;
  };

  struct Committed {
    AttemptId attempt = 0;
    Micros took{0};
  };

  const StepModel& Step() const { return steps_[step_]; }
  uint32_t Steps() const { return static_cast<uint32_t>(steps_.size()); }
  std::string NameOf(const TaskId& task) const { return NameOfTask(task, step_, Steps()); }
  std::string NameOf(const Attempt& attempt) const {
    return OnWorker(NameOf(attempt.task), attempt.worker);
  }
  Committed& CommitOf(const TaskId& task) {
    return committed_.at(static_cast<size_t>(task.kind)).at(task.number);
  }

  void AnnounceOutages() {
    for (const Outage& outage : scenario_.outages) {
      clock_.At(outage.start, [this, &outage] {
        const std::string what =
            outage.length
                ? "cut off for " + FormatSeconds(static_cast<uint64_t>(*outage.length / Millis(1)))
                : "killed";
        Tell(0, fmt::format("{} {} {}", Plural(outage.workers, "worker"),
                            outage.workers == 1 ? "was" : "were", what));
      });
    }
  }

  void BeginStep(uint32_t step) {
    step_ = step;
    step_start_ = clock_.Now();
    committed_ = {std::vector<Committed>(1), std::vector<Committed>(Step().Maps()),
                  std::vector<Committed>(Step().Reducers())};
    is_reducing_ = false;
    damaged_map_ = 0;
    machines_.EndStep();
    ledger_.BeginStep(step, Steps());
    faults_.BeginStep(step);
    timeline_.BeginStep(step);
    accounts_.BeginPhase(step, TaskKind::kPlan, 1, clock_.Now());
    Feed(event::JobSubmitted{++job_, Millis(scenario_.spec.task_timeout_ms()),
                             !scenario_.spec.no_backup_tasks(),
                             static_cast<int>(scenario_.spec.map_tries()),
                             static_cast<int>(scenario_.spec.reduce_tries())});
  }

  // Heartbeats matter only to a backup or a timeout. To keep a long job quick to simulate, they
  // come further apart as a step goes on, which delays a backup by at most a 200th of its time.
  void Tick() {
    const Micros now = clock_.Now();
    if (const auto late = PastDeadline(scenario_.spec, static_cast<uint64_t>(now / Millis(1))))
      return Fail(ProblemOf(*late));
    if (now > kEndOfTime) {
      return Fail(ProblemOf(FatalError("the job would not end in a hundred years",
                                       "a task that hangs needs a backup, or a --task-timeout")));
    }
    if (machines_.HasIdleOrHungWorker()) {
      for (const event::AttemptReported& report : machines_.Heartbeats()) Feed(report);
    }
    Feed(event::Tick{});
    clock_.At(now + std::max(scenario_.heartbeat, (now - step_start_) / 200), [this] { Tick(); });
  }

  // Returns when the master is done with that, after all that came before.
  Micros Spend(double listed_items) {
    const double heartbeats =
        kSecondsPerHeartbeat * scenario_.workers / SecondsIn(scenario_.heartbeat);
    const Micros time = MicrosIn((kSecondsPerMessage + kSecondsPerListedItem * listed_items) /
                                 std::max(1 - heartbeats, 0.01));
    accounts_.AddMasterWork(time);
    return busy_until_ = std::max(busy_until_, clock_.Now()) + time;
  }

  void Feed(const Event& event) {
    const auto now = std::chrono::duration_cast<Millis>(clock_.Now());
    const std::vector<Action> actions = scheduler_.Handle(event, now);
    if (observer_) observer_(event, now, actions);
    for (const Action& action : actions)
      std::visit([this](const auto& specific) { Do(specific); }, action);
  }

  void OnJoined(WorkerId worker) override { Feed(event::WorkerJoined{worker}); }

  void OnLost(WorkerId worker, const std::string& how) override {
    Tell(worker, DescribeLoss(worker, how), Timeline::Incident::WORKER_LOST);
    ledger_.Count("Lost workers");
    Feed(event::WorkerLost{worker});
    if (const uint64_t maps = std::exchange(lost_maps_, 0))
      Tell(worker, DescribeLostMaps(worker, maps));
  }

  void OnEnded(const Attempt& attempt, const Fate& fate, Resource limit) override {
    using enum Fate::Kind;
    const bool is_current = attempt.task.job == job_;
    Spend(attempt.task.kind == TaskKind::kMap ? Step().Reducers() : 0);
    if (fate.kind == kSucceeds && is_current) {
      ended_ = {Step().DemandOf(attempt.task).tally, limit};
      return Feed(event::AttemptSucceeded{attempt.id, ended_.first.input_bytes(), Step().Maps(),
                                          Step().Reducers()});
    }
    const Cause cause = fate.kind == kFillsDisk    ? Cause::kFatal
                        : fate.kind == kLosesInput ? Cause::kInputLost
                                                   : Cause::kFailed;
    Feed(event::AttemptFailed{attempt.id, cause, fate.lost_map});
  }

  void Do(const action::Start& start) {
    const Attempt& attempt = start.attempt;
    const bool is_reduce = attempt.task.kind == TaskKind::kReduce;
    if (is_reduce && !std::exchange(is_reducing_, true))
      accounts_.BeginPhase(step_, TaskKind::kReduce, Step().Reducers(), clock_.Now());
    running_[attempt.id] = {attempt, clock_.Now()};
    timeline_.OnStart(attempt, start.backup, "");
    for (const std::string& counter : CountersOf(start)) ledger_.Count(counter);
    if (start.backup) Tell(attempt.worker, DescribeBackup(NameOf(attempt.task), attempt.worker));

    const Demand demand = Step().DemandOf(attempt.task);
    Fate fate;
    if (demand.fetched_bytes > 0 && damaged_map_ != 0)
      fate = {Fate::Kind::kLosesInput, 0.5, std::exchange(damaged_map_, 0)};
    for (const Fault& fault : faults_.OnStart(attempt, is_reduce)) Inject(fault, attempt, fate);
    if (faults_.IsBroken(attempt.worker)) fate = {Fate::Kind::kCrashes};
    machines_.Run(attempt, demand, fate, Spend(is_reduce ? Step().Runs() : 0));
  }

  void Inject(const Fault& fault, const Attempt& attempt, Fate& fate) {
    ledger_.Count("Faults injected");
    Tell(attempt.worker, DescribeInjection(fault, attempt.worker, NameOf(attempt.task)),
         Timeline::Incident::FAULT);
    switch (fault.kind) {
      case Fault::Kind::kKillWorker:
        return machines_.Kill(attempt.worker);
      case Fault::Kind::kFreezeWorker:
        return machines_.Freeze(attempt.worker);
      case Fault::Kind::kSlowWorker:
        return machines_.Slow(attempt.worker, fault.amount);
      case Fault::Kind::kBreakWorker:  // Each task that starts there from now on crashes.
        return;
      case Fault::Kind::kCrashTask:
        fate = {Fate::Kind::kCrashes};
        return;
      case Fault::Kind::kHangTask:
        fate = {Fate::Kind::kHangs};
        return;
      case Fault::Kind::kDropFetch:
        fate = {Fate::Kind::kLosesInput, 0, CommitOf({job_, TaskKind::kMap, 0}).attempt};
        return;
      case Fault::Kind::kDelayFetch:
        fate.delay += Millis(fault.amount);
        return;
      case Fault::Kind::kCorruptSpill:
        damaged_map_ = attempt.id;
        return;
      case Fault::Kind::kFillDisk:
        fate = {Fate::Kind::kFillsDisk, 0.5};
        return;
      case Fault::Kind::kKillMaster:
        return clock_.At(clock_.Now(), [this] { Restart(); });
    }
  }

  // As a standing cluster that is started again at once: the step begins anew, with new workers.
  void Restart() {
    Tell(0, fmt::format("the master died, so step {} was started again", step_ + 1));
    Feed(event::JobAborted{job_});
    for (const std::vector<Committed>& tasks : committed_) {
      for (const Committed& task : tasks) accounts_.AddWaste(task.took);
    }
    ++job_;
    clock_.At(clock_.Now() + scenario_.startup, [this] { BeginStep(step_); });
  }

  // Returns how long it ran, if it was still running.
  std::optional<Micros> End(AttemptId attempt) {
    const auto started = running_.extract(attempt);
    if (!started) return std::nullopt;
    const Micros took = clock_.Now() - started.mapped().at;
    accounts_.AddWork(took);
    return took;
  }

  void Waste(const Attempt& attempt, Cause cause) {
    timeline_.OnSetback(attempt.id, cause);
    accounts_.AddWaste(End(attempt.id).value_or(Micros()));
  }

  void Do(const action::Kill& kill) {
    Waste(kill.attempt, kill.cause);
    machines_.Stop(kill.attempt, Spend(0));
    if (kill.cause == Cause::kOutrun)
      Tell(kill.attempt.worker, DescribeOutrun(NameOf(kill.attempt)));
  }

  void Do(const action::Commit& commit) {
    const Attempt& attempt = commit.attempt;
    const TaskKind kind = attempt.task.kind;
    const Micros took = End(attempt.id).value_or(Micros());
    CommitOf(attempt.task) = {attempt.id, took};
    accounts_.AddCommit(
        took, ended_.second,
        kind == TaskKind::kReduce ? Step().ShareOf(attempt.task.number) * Step().Reducers() : 0);
    proto::TaskResult result;
    *result.mutable_tally() = ended_.first;
    if (kind == TaskKind::kPlan) OnPlanned();
    timeline_.OnCommit(attempt, result);
    ledger_.Record({0, kind, attempt.task.number}, result);
    const bool has_spills = kind == TaskKind::kMap && Step().Reducers() != 0;
    if (has_spills) machines_.ChangeMapsHeld(attempt.worker, 1);
    Fate unused;
    for (const Fault& fault : faults_.OnCommit(attempt, has_spills)) Inject(fault, attempt, unused);
  }

  void OnPlanned() {
    faults_.OnPlanned(Step().Maps(), Step().Reducers());
    timeline_.OnPlanned(Step().Maps(), Step().Reducers(), profile_.steps[step_].rules);
    std::vector<uint64_t> partitions(Step().Reducers());
    for (uint32_t i = 0; i < partitions.size(); ++i)
      partitions[i] = static_cast<uint64_t>(Step().ShuffledBytes() * Step().ShareOf(i));
    timeline_.SetShuffle(partitions);
    accounts_.BeginPhase(step_, TaskKind::kMap, Step().Maps(), clock_.Now());
  }

  std::string Explain(Cause cause) const {
    if (cause == Cause::kFailed) return "it crashed";
    if (cause == Cause::kFatal) return "its disk was full";
    if (cause == Cause::kInputLost) return "a fetch failed";
    if (cause == Cause::kTimedOut)
      return "it made no progress for " + FormatSeconds(scenario_.spec.task_timeout_ms());
    return DescribeCause(cause);
  }

  void Do(const action::Retry& retry) {
    const Attempt& attempt = retry.attempt;
    Waste(attempt, retry.cause);
    for (const std::string& counter : CountersOf(retry)) ledger_.Count(counter);
    Committed& commit = CommitOf(attempt.task);
    const bool had_finished = commit.attempt == attempt.id;
    if (had_finished) {
      accounts_.AddWaste(std::exchange(commit, {}).took);
      if (attempt.task.kind == TaskKind::kMap) machines_.ChangeMapsHeld(attempt.worker, -1);
    }
    if (had_finished && retry.cause == Cause::kWorkerLost) {
      ++lost_maps_;
    } else {
      Tell(attempt.worker, DescribeRetry(NameOf(attempt), Explain(retry.cause)));
    }
  }

  void Do(const action::CompleteJob& /*complete*/) {
    clock_.At(busy_until_, [this] {
      if (step_ + 1 < Steps()) {
        ledger_.EndStep();
        BeginStep(step_ + 1);
      } else if (faults_.KillsMasterAt(Fault::Point::kBeforeCommit) &&
                 !std::exchange(has_died_at_commit_, true)) {
        Restart();
      } else {
        clock_.At(clock_.Now() + MicrosIn(profile_.commit_seconds),
                  [this] { status_.set_state(proto::JobStatus::SUCCEEDED); });
      }
    });
  }

  void Do(const action::FailJob& fail) {
    Waste(fail.attempt, fail.cause);
    for (const std::string& counter : CountersOf(fail)) ledger_.Count(counter);
    const std::string times = fail.tries > 1 ? fmt::format(" {} times", fail.tries) : "";
    Fail(ProblemOf(FatalError(
        fmt::format("{} failed{}: {}", NameOf(fail.attempt.task), times, Explain(fail.cause)))));
  }

  void Do(const action::SetAside& set_aside) {
    Tell(set_aside.worker, DescribeSetAside(set_aside.worker));
    machines_.Replace(set_aside.worker);
  }

  void Do(const action::Discard& /*discard*/) {}
  void Do(const action::Retire& /*retire*/) {}

  void Fail(proto::Problem problem) {
    status_.set_state(proto::JobStatus::FAILED);
    *status_.mutable_problem() = std::move(problem);
  }

  void Tell(WorkerId worker, const std::string& text,
            Timeline::Incident::Kind kind = Timeline::Incident::OTHER) {
    timeline_.AddIncident(kind, worker, text);
    if (++incidents_ <= kMostIncidents) status_.add_incidents(text);
  }

  proto::JobView View() {
    for (const auto& [id, started] : running_) {
      accounts_.AddWork(clock_.Now() - started.at);
      accounts_.AddWaste(clock_.Now() - started.at);
    }
    status_.set_id(1);
    status_.set_name(profile_.job);
    status_.set_elapsed_ms(static_cast<uint64_t>(std::chrono::round<Millis>(clock_.Now()).count()));
    status_.set_step(step_);
    status_.set_steps(Steps());
    status_.set_chaos(faults_.ChaosFlags());
    for (const TaskKind kind : {TaskKind::kMap, TaskKind::kReduce}) {
      const std::vector<Committed>& tasks = committed_.at(static_cast<size_t>(kind));
      proto::PhaseProgress& phase =
          *(kind == TaskKind::kMap ? status_.mutable_map() : status_.mutable_reduce());
      phase.set_tasks(static_cast<uint32_t>(tasks.size()));
      phase.set_done(phase.tasks() - static_cast<uint32_t>(std::ranges::count(
                                         tasks, AttemptId{0}, &Committed::attempt)));
      phase.set_fraction(static_cast<float>(phase.done()) /
                         static_cast<float>(std::max(phase.tasks(), 1U)));
    }
    if (incidents_ > kMostIncidents)
      status_.add_incidents(fmt::format("and {} more", incidents_ - kMostIncidents));
    ledger_.Report(status_);
    faults_.Report(status_);
    proto::Simulation& report = *status_.mutable_simulation();
    accounts_.Report(clock_.Now(), report);
    const auto shuffled =
        std::ranges::find(status_.counters(), "Reduce shuffle bytes", &proto::Counter::name);
    report.set_shuffled_bytes(static_cast<uint64_t>(shuffled->value()));
    proto::JobView view;
    *view.mutable_status() = status_;
    view.set_timeline(timeline_.Snapshot(true).SerializeAsString());
    return view;
  }

  const Profile& profile_;
  const Scenario& scenario_;
  const Observer& observer_;
  std::mt19937_64 random_;
  VirtualClock clock_;
  Scheduler scheduler_;
  Ledger ledger_;
  FaultSchedule faults_;
  Timeline timeline_;
  TimeAccounts accounts_;
  Machines machines_;
  std::deque<StepModel> steps_;
  proto::JobStatus status_;
  size_t incidents_ = 0;
  Micros busy_until_{0};
  bool has_died_at_commit_ = false;
  std::map<AttemptId, Started> running_;
  std::pair<proto::Tally, Resource>
      ended_;               // Of the attempt whose success the scheduler is hearing of.
  uint64_t lost_maps_ = 0;  // With the worker whose loss it is hearing of.

  // The rest is of the current step.
  JobId job_ = 0;
  uint32_t step_ = 0;
  Micros step_start_{0};
  std::array<std::vector<Committed>, 3> committed_;  // By TaskKind.
  bool is_reducing_ = false;
  AttemptId damaged_map_ = 0;
};

}  // namespace

proto::JobView Simulate(const Profile& profile, const Scenario& scenario,
                        const Observer& observer) {
  return Master(profile, scenario, observer).Run();
}

}  // namespace faro::simulation
