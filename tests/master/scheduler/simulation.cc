#include "tests/master/scheduler/simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include "master/scheduler/scheduler.h"
#include "tests/master/scheduler/referee.h"
#include "tests/master/scheduler/transcript.h"

namespace faro {
namespace {

constexpr Millis kBeat{250};  // Between heartbeats, and between ticks.
constexpr Millis kLongestRun = std::chrono::hours(1);

// A death can cost a map its output and then its rerun. With its own three mishaps, that is one
// loss short of failing the job.
constexpr int kSurvivableDeaths = 6;

// What becomes of an attempt that is left to run.
enum class Fate : uint8_t { kSucceeds, kFails, kHangs, kWritesDamage, kFailsFatally, kKillsWorker };

struct ActiveJob {
  event::JobSubmitted settings;
  uint32_t maps = 0;
  uint32_t reduces = 0;
  TaskId doomed;  // Every attempt at this task meets `doom`.
  Fate doom = Fate::kSucceeds;
  bool excused = false;  // It had to use a broken machine, for want of any other.
  bool is_deterministic = true;
  bool ended = false;
  std::map<TaskId, int> mishaps;
  std::map<uint32_t, Attempt> map_outputs;
};

struct Run {
  Attempt attempt;
  Fate fate = Fate::kSucceeds;
  uint64_t work = 0;  // In bytes; a sound machine does 10 a beat.
  uint64_t done = 0;
  std::map<uint32_t, Attempt> unfetched;
  bool killed = false;
};

struct Machine {
  uint64_t speed = 10;
  bool broken = false;  // It fails every attempt.
  bool joined = false;
  bool leaving = false;  // The scheduler knows that it is lost or draining.
  bool cut_off = false;  // It serves no output, though it may still run and report.
  Millis frozen_until{0};
  std::optional<Run> run;
  std::set<AttemptId> disk;  // The outputs that are whole.
};

class World {
 public:
  explicit World(uint64_t seed) : random_(seed) {}

  Simulated Play() {
    try {
      Furnish();
      while (!Quiet()) {
        if (now_ > kLongestRun) throw std::logic_error("every job ends");
        Beat();
      }
    } catch (const std::logic_error& error) {
      result_.broken_rule = error.what();
      result_.transcript = Transcript();
    }
    result_.events = steps_.size();
    return result_;
  }

 private:
  struct Step {
    Millis at;
    Event event;
    std::vector<Action> actions;
  };

  // The standard distributions differ between libraries, and a seed must not.
  uint32_t Below(uint64_t limit) { return static_cast<uint32_t>(random_() % limit); }
  bool OneIn(uint32_t odds) { return Below(odds) == 0; }
  Millis UpTo(uint32_t millis) { return Millis(Below(millis)); }

  void Furnish() {
    for (uint32_t count = 1 + Below(8); count > 0; --count) AddMachine();
    // A broken machine may use up two of a task's four tries.
    machines_.at(1).broken = OneIn(3);
    mishaps_per_task_ = machines_.at(1).broken ? 1 : 3;
    mishap_odds_ = 2 + Below(20);
    faults_left_ = Below(8);
    for (JobId id = 1 + Below(4); id > 0; --id) AddJob(id);
  }

  void AddMachine() {
    const auto id = static_cast<WorkerId>(machines_.size() + 1);
    machines_[id].speed = OneIn(6) ? 1 : 10;
    Post(event::WorkerJoined{id}, UpTo(1000));
  }

  void AddJob(JobId id) {
    ActiveJob& job = jobs_[id];
    job.settings = {id, OneIn(4) ? Millis(0) : Millis(1000) + UpTo(3000), !OneIn(4)};
    job.maps = Below(13);
    job.reduces = Below(5);
    job.is_deterministic = !OneIn(3);
    if (job.maps > 0 && job.reduces > 0 && OneIn(6)) {
      job.doom = Possible(static_cast<Fate>(1 + Below(5)), job, TaskKind::kMap);
      job.doomed = job.doom == Fate::kWritesDamage || OneIn(2)
                       ? TaskId{id, TaskKind::kMap, Below(job.maps)}
                       : TaskId{id, TaskKind::kReduce, Below(job.reduces)};
    }
    const Millis arrival = UpTo(8000);
    Post(job.settings, arrival);
    if (OneIn(12)) Post(event::JobAborted{id}, arrival + UpTo(8000));
  }

  // Nothing ends a hang but a timeout, and only a reduce finds damage.
  static Fate Possible(Fate fate, const ActiveJob& job, TaskKind kind) {
    if (fate == Fate::kHangs && job.settings.task_timeout == Millis(0)) return Fate::kFails;
    return fate == Fate::kWritesDamage && kind != TaskKind::kMap ? Fate::kFails : fate;
  }

  void Post(const Event& event, Millis delay) {
    mail_.emplace(now_ + delay, event);
    if (OneIn(8)) mail_.emplace(now_ + delay + UpTo(15000), event);
  }

  Millis Latency() { return UpTo(OneIn(10) ? 3000 : 20); }

  bool Quiet() const {
    return mail_.empty() &&
           std::ranges::all_of(jobs_, [](const auto& job) { return job.second.ended; }) &&
           std::ranges::none_of(machines_,
                                [](const auto& it) { return it.second.run.has_value(); });
  }

  void Beat() {
    if (faults_left_ > 0 && OneIn(10)) CauseFault();
    for (auto& [id, machine] : machines_) {
      if (machine.run && now_ >= machine.frozen_until) Work(id, machine);
    }
    const Millis next_beat = now_ + kBeat;
    while (!mail_.empty() && mail_.begin()->first < next_beat) {
      const auto letter = mail_.extract(mail_.begin());
      now_ = letter.key();
      Deliver(letter.mapped());
    }
    now_ = next_beat;
    if (!OneIn(10)) Deliver(event::Tick{});
  }

  void CauseFault() {
    const WorkerId id = 1 + Below(machines_.size());
    Machine& machine = machines_.at(id);
    if (!machine.joined || machine.cut_off) return;
    --faults_left_;
    switch (Below(6)) {
      case 0:
        return Kill(id);
      case 1:  // Given up for dead, it wakes and reports.
        machine.frozen_until = now_ + UpTo(8000);
        return CutOff(id);
      case 2:
        machine.frozen_until = now_ + UpTo(5000);
        return;
      case 3:
        machine.speed = 1;
        return;
      case 4:
        return Post(event::WorkerDraining{id}, Latency());
      default:
        return AddMachine();
    }
  }

  void CutOff(WorkerId id) {
    if (std::exchange(machines_.at(id).cut_off, true)) return;
    ++deaths_;
    Post(event::WorkerLost{id}, UpTo(OneIn(2) ? 3000 : 20));
  }

  void Kill(WorkerId id) {
    CutOff(id);
    machines_.at(id).run.reset();
  }

  void Work(WorkerId id, Machine& machine) {
    Run& run = *machine.run;
    const AttemptId attempt = run.attempt.id;
    if (run.killed) return Report(id, event::AttemptFailed{attempt});
    const bool advances = run.done < run.work;
    run.done = std::min(run.work, run.done + machine.speed);
    if (const AttemptId lost = Fetch(run)) {
      return Report(id, event::AttemptFailed{attempt, Cause::kInputLost, lost});
    }
    // No order to kill it would arrive, so this would hang for ever.
    if (!advances && machine.cut_off) return Kill(id);
    if (run.done < run.work || run.fate == Fate::kHangs) {
      if (!OneIn(10)) Post(event::AttemptReported{attempt, advances, run.done}, Latency());
      return;
    }
    if (run.fate == Fate::kKillsWorker) return Kill(id);
    if (run.fate == Fate::kFails) return Report(id, event::AttemptFailed{attempt});
    if (run.fate == Fate::kFailsFatally) {
      return Report(id, event::AttemptFailed{attempt, Cause::kFatal});
    }
    if (run.fate == Fate::kSucceeds) machine.disk.insert(attempt);
    const ActiveJob& job = jobs_.at(run.attempt.task.job);
    Report(id, run.attempt.task.kind == TaskKind::kPlan
                   ? event::AttemptSucceeded{attempt, 0, job.maps, job.reduces}
                   : event::AttemptSucceeded{attempt, run.done, 0, 0,
                                             job.is_deterministic ? 0 : Below(3)});
  }

  // Fetches some of a reduce's input, and by its last beat all. Returns an output that is lost.
  AttemptId Fetch(Run& run) {
    while (!run.unfetched.empty() && (run.done == run.work || !OneIn(4))) {
      const Attempt map = run.unfetched.extract(run.unfetched.begin()).mapped();
      const Machine& source = machines_.at(map.worker);
      if (source.cut_off || !source.disk.contains(map.id)) return map.id;
    }
    return 0;
  }

  // A result is lost only along with its connection.
  void Report(WorkerId id, const Event& result) {
    machines_.at(id).run.reset();
    if (OneIn(200)) return CutOff(id);
    Post(result, Latency());
  }

  void Deliver(const Event& event) {
    if (const auto* joined = std::get_if<event::WorkerJoined>(&event)) {
      machines_.at(joined->worker).joined = true;
    } else if (const auto* lost = std::get_if<event::WorkerLost>(&event)) {
      Replace(lost->worker);
    } else if (const auto* draining = std::get_if<event::WorkerDraining>(&event)) {
      Replace(draining->worker);
    } else if (const auto* aborted = std::get_if<event::JobAborted>(&event)) {
      jobs_.at(aborted->job).ended = true;
    }
    Step& step = steps_.emplace_back(Step{now_, event});
    step.actions = scheduler_.Handle(event, now_);
    referee_.Judge(event, now_, step.actions);
    for (const Action& action : step.actions) {
      ++result_.actions[KindOf(action)];
      std::visit([this](const auto& it) { Do(it); }, action);
    }
  }

  void Replace(WorkerId id) {
    if (!std::exchange(machines_.at(id).leaving, true)) AddMachine();
  }

  void Do(const action::Start& start) {
    const Attempt& attempt = start.attempt;
    Machine& machine = machines_.at(attempt.worker);
    ActiveJob& job = jobs_.at(attempt.task.job);
    job.excused |= machine.broken && std::ranges::none_of(machines_, [](const auto& it) {
                     return it.second.joined && !it.second.leaving && !it.second.broken;
                   });
    if (machine.cut_off) return;
    Run run{attempt, DrawFate(job, attempt), 1 + Below(OneIn(8) ? 200 : 40)};
    if (attempt.task.kind == TaskKind::kReduce) run.unfetched = job.map_outputs;
    machine.run = std::move(run);
  }

  Fate DrawFate(ActiveJob& job, const Attempt& attempt) {
    if (machines_.at(attempt.worker).broken) return Fate::kFails;
    if (attempt.task == job.doomed) return job.doom;
    if (!OneIn(mishap_odds_) || ++job.mishaps[attempt.task] > mishaps_per_task_) {
      return Fate::kSucceeds;
    }
    return Possible(static_cast<Fate>(1 + Below(3)), job, attempt.task.kind);
  }

  void Do(const action::Kill& kill) {
    if (auto& run = machines_.at(kill.attempt.worker).run) run->killed = true;
  }

  void Do(const action::Commit& commit) {
    const TaskId& task = commit.attempt.task;
    if (task.kind == TaskKind::kMap) jobs_.at(task.job).map_outputs[task.number] = commit.attempt;
  }

  void Do(const action::Discard& it) { machines_.at(it.attempt.worker).disk.erase(it.attempt.id); }
  void Do(const action::Retry& /*retry*/) {}
  void Do(const action::SetAside& set_aside) { Replace(set_aside.worker); }
  void Do(const action::Retire& retire) { machines_.at(retire.worker).cut_off = true; }

  void Do(const action::CompleteJob& complete) {
    ActiveJob& job = jobs_.at(complete.job);
    if (job.doom != Fate::kSucceeds) throw std::logic_error("a job that cannot succeed fails");
    job.ended = true;
  }

  void Do(const action::FailJob& fail) {
    ActiveJob& job = jobs_.at(fail.attempt.task.job);
    const bool out_of_tries = fail.cause == Cause::kFailed || fail.cause == Cause::kTimedOut;
    const bool excused = out_of_tries ? job.excused : deaths_ > kSurvivableDeaths;
    if (fail.attempt.task != job.doomed && !excused) {
      throw std::logic_error("a job succeeds if its faults are survivable");
    }
    job.ended = true;
  }

  std::string Transcript() const {
    std::string text;
    for (const Step& step : steps_) {
      text += fmt::format("at {}\n{}\n", step.at.count(), LineOf(step.event));
      for (const Action& action : step.actions) text += LineOf(action) + '\n';
    }
    return text;
  }

  std::mt19937_64 random_;
  int mishaps_per_task_ = 0;
  uint32_t mishap_odds_ = 1;
  uint32_t faults_left_ = 0;
  int deaths_ = 0;

  Millis now_{0};
  std::map<WorkerId, Machine> machines_;
  std::map<JobId, ActiveJob> jobs_;
  std::multimap<Millis, Event> mail_;  // By the time of arrival.

  Scheduler scheduler_;
  Referee referee_;
  std::vector<Step> steps_;
  Simulated result_;
};

}  // namespace

Simulated Simulate(uint64_t seed) { return World(seed).Play(); }

}  // namespace faro
