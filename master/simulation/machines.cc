#include "master/simulation/machines.h"

#include "master/worker_pool.h"

namespace faro::simulation {
namespace {

constexpr Micros kLatency{100};  // Of a message.

// Equal tasks differ by up to this share of their time either way, so that they do not end in step.
constexpr double kJitter = 0.02;

}  // namespace

Machines::Machines(const Scenario& scenario, VirtualClock& clock, std::mt19937_64& random,
                   Listener& listener)
    : scenario_(scenario),
      clock_(clock),
      random_(random),
      listener_(listener),
      shuffle_(clock, [this](WorkerId worker) {
        std::optional<Running>& run = MachineOf(worker).run;
        if (run && clock_.Now() > run->end) run->limit = shuffle_limit_;
        EndIfDone(worker);
      }) {
  std::vector<WorkerId> all;
  for (WorkerId worker = 1; worker <= scenario.workers; ++worker) {
    Launch(1, scenario.startup);
    all.push_back(worker);
  }
  for (const auto& [share, factor] : scenario.slow) {
    const auto count = static_cast<uint32_t>(std::ceil(share * scenario.workers - 1e-9));
    for (const WorkerId worker : Draw(count, all)) MachineOf(worker).slowness *= factor;
  }
  for (const Outage& outage : scenario.outages) {
    clock.At(outage.start, [this, &outage] {
      for (const WorkerId worker : Draw(outage.workers, Workers()))
        outage.length ? CutOff(worker, outage.length) : Kill(worker);
    });
  }
}

void Machines::Launch(double slowness, Micros ready) {
  machines_.push_back({.slowness = slowness});
  clock_.At(ready, [this, worker = static_cast<WorkerId>(machines_.size())] {
    MachineOf(worker).is_serving = true;
    ++serving_;
    listener_.OnJoined(worker);
  });
}

std::vector<WorkerId> Machines::Workers() const {
  std::vector<WorkerId> workers;
  for (WorkerId worker = 1; worker <= machines_.size(); ++worker) {
    if (machines_[worker - 1].is_serving) workers.push_back(worker);
  }
  return workers;
}

// std::sample differs between libraries, and a seed must not.
std::vector<WorkerId> Machines::Draw(uint32_t count, std::vector<WorkerId> workers) {
  const size_t drawn = std::min<size_t>(count, workers.size());
  for (size_t i = 0; i < drawn; ++i)
    std::swap(workers[i], workers[i + random_() % (workers.size() - i)]);
  workers.resize(drawn);
  return workers;
}

// A task computes, uses its disk and fetches all at once, so the slowest of the three decides.
void Machines::Run(const Attempt& attempt, const Demand& demand, const Fate& fate, Micros sent) {
  Machine& machine = MachineOf(attempt.worker);
  if (!machine.is_serving) return;
  const double jitter = 1 + kJitter * (static_cast<double>(random_() % 2001) / 1000 - 1);
  const double slowness = machine.slowness * machine.slowed_by * jitter;
  const std::array seconds{demand.cpu_seconds / scenario_.cpu_speed * slowness,
                           demand.disk_bytes / scenario_.disk * slowness,
                           demand.fetched_bytes / scenario_.link};
  const auto* const longest = std::ranges::max_element(seconds);
  const bool fetches = demand.fetched_bytes > 0;
  const Micros start = std::max({sent + kLatency, machine.cut_off_until,
                                 fetches ? shuffle_stalled_until_ : Micros()}) +
                       fate.delay;
  machine.run = {attempt,
                 fate,
                 start,
                 start + MicrosIn(*longest * fate.progress),
                 static_cast<double>(demand.tally.input_bytes()),
                 fetches,
                 static_cast<Resource>(longest - seconds.begin())};
  ++running_;
  clock_.At(machine.run->end, [this, worker = attempt.worker] { EndIfDone(worker); });
  if (!fetches) return;
  fetching_.insert(attempt.worker);
  if (std::exchange(is_capacity_stale_, false)) UpdateShuffleCapacity();
  if (is_shuffle_limited_) shuffle_.Start(attempt.worker, demand.fetched_bytes * fate.progress);
}

// Every reducer reads from every worker in proportion, so the one that holds most sets the pace.
void Machines::UpdateShuffleCapacity() {
  double all = 0;
  int most = 1;
  for (const Machine& machine : machines_) {
    all += machine.maps_held;
    most = std::max(most, machine.maps_held);
  }
  const double served = std::min(scenario_.disk, scenario_.link) * std::max(all / most, 1.0);
  const double capacity = std::min(served, scenario_.backbone);
  shuffle_limit_ = served < scenario_.backbone && scenario_.disk < scenario_.link
                       ? Resource::kDisk
                       : Resource::kNetwork;
  is_shuffle_limited_ = capacity < kUnlimited;
  shuffle_.SetCapacity(capacity);
}

void Machines::Stop(const Attempt& attempt, Micros sent) {
  clock_.At(std::max(sent + kLatency, MachineOf(attempt.worker).cut_off_until), [this, attempt] {
    const std::optional<Running>& run = MachineOf(attempt.worker).run;
    if (run && run->attempt.id == attempt.id) End(attempt.worker, {Fate::Kind::kCrashes});
  });
}

void Machines::EndIfDone(WorkerId worker) {
  const std::optional<Running>& run = MachineOf(worker).run;
  if (!run || clock_.Now() < run->end || shuffle_.Has(worker)) return;
  if (run->fate.kind == Fate::Kind::kHangs) {
    has_hung_ = true;
  } else {
    End(worker, run->fate);
  }
}

std::optional<Machines::Running> Machines::TakeRun(WorkerId worker) {
  std::optional<Running> run = std::exchange(MachineOf(worker).run, std::nullopt);
  if (!run) return run;
  --running_;
  fetching_.erase(worker);
  shuffle_.Cancel(worker);
  return run;
}

void Machines::End(WorkerId worker, Fate fate) {
  const std::optional<Running> run = TakeRun(worker);
  if (!run) return;
  clock_.At(std::max(clock_.Now(), MachineOf(worker).cut_off_until) + kLatency,
            [this, attempt = run->attempt, fate, limit = run->limit] {
              if (MachineOf(attempt.worker).is_serving) listener_.OnEnded(attempt, fate, limit);
            });
}

void Machines::ChangeMapsHeld(WorkerId worker, int change) {
  MachineOf(worker).maps_held += change;
  is_capacity_stale_ = true;
}

void Machines::EndStep() {
  has_hung_ = false;
  for (Machine& machine : machines_) {
    machine.maps_held = 0;
    machine.slowed_by = 1;
  }
}

void Machines::Kill(WorkerId worker) {
  clock_.At(clock_.Now(), [this, worker] { Lose(worker, "was killed", {}); });
}

// With no length, it never answers again.
void Machines::CutOff(WorkerId worker, std::optional<Micros> length) {
  const Micros now = clock_.Now();
  const Micros patience = WorkerPool::kMostSilentTicks * scenario_.heartbeat;
  const bool is_lost = !length || *length > patience;
  Machine& machine = MachineOf(worker);
  machine.cut_off_until =
      std::max(machine.cut_off_until, is_lost ? now + patience + kLatency : now + *length);
  if (is_lost) {
    clock_.At(now + patience, [this, worker, back = now + length.value_or(Micros())] {
      Lose(worker, "stopped answering", back);
    });
  }
  // A merge cannot go on without any one of its runs.
  const Micros stall = machine.cut_off_until - std::max(now, shuffle_stalled_until_);
  if (machine.maps_held == 0 || stall <= Micros()) return;
  shuffle_stalled_until_ = machine.cut_off_until;
  for (const WorkerId reducer : fetching_) {
    if (std::optional<Running>& run = MachineOf(reducer).run)
      clock_.At(run->end += stall, [this, reducer] { EndIfDone(reducer); });
  }
}

void Machines::Lose(WorkerId worker, const std::string& how, Micros back) {
  Machine& machine = MachineOf(worker);
  if (!std::exchange(machine.is_serving, false)) return;
  --serving_;
  TakeRun(worker);
  if (machine.maps_held != 0) {
    for (const WorkerId reducer : std::set(fetching_)) End(reducer, {Fate::Kind::kLosesInput});
  }
  Replace(worker, back);
  listener_.OnLost(worker, how);
}

void Machines::Replace(WorkerId worker, Micros not_before) {
  if (!std::exchange(MachineOf(worker).is_replaced, true))
    Launch(MachineOf(worker).slowness, std::max(clock_.Now(), not_before) + scenario_.startup);
}

std::vector<event::AttemptReported> Machines::Heartbeats() const {
  std::vector<event::AttemptReported> reports;
  const Micros now = clock_.Now();
  for (const Machine& machine : machines_) {
    if (!machine.run || machine.cut_off_until > now) continue;
    const Running& run = *machine.run;
    const double progress = std::clamp(
        SecondsIn(now - run.start) / SecondsIn(run.end - run.start + Micros(1)), 0.0, 1.0);
    const double unfetched = run.fetches ? shuffle_.BytesLeft(run.attempt.worker) : 0;
    const double bytes = std::clamp(run.input_bytes - unfetched, 0.0, progress * run.input_bytes);
    reports.push_back(
        {run.attempt.id, now <= run.end || unfetched > 0, static_cast<uint64_t>(bytes)});
  }
  return reports;
}

}  // namespace faro::simulation
