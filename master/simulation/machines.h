// The simulated workers: how long their tasks take, and what they tell the master.
#pragma once

#include <deque>

#include "master/simulation/shared_bandwidth.h"
#include "master/simulation/step_model.h"

namespace faro::simulation {

enum class Resource : uint8_t { kCpu, kDisk, kNetwork };

// What faults have in store for an attempt.
struct Fate {
  enum class Kind : uint8_t { kSucceeds, kCrashes, kHangs, kFillsDisk, kLosesInput };

  Kind kind = Kind::kSucceeds;
  double progress = 1;  // How far it gets first.
  AttemptId lost_map = 0;
  Micros delay{0};
};

class Machines {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnJoined(WorkerId worker) = 0;
    virtual void OnLost(WorkerId worker, const std::string& how) = 0;
    // `limit` is what held the attempt back most.
    virtual void OnEnded(const Attempt& attempt, const Fate& fate, Resource limit) = 0;
  };

  // The arguments outlive it. It starts the scenario's workers, and brings about its outages.
  Machines(const Scenario& scenario, VirtualClock& clock, std::mt19937_64& random,
           Listener& listener);

  // Both are orders that leave the master at that time. A stopped attempt ends as if it had
  // crashed.
  void Run(const Attempt& attempt, const Demand& demand, const Fate& fate, Micros sent);
  void Stop(const Attempt& attempt, Micros sent);

  // A worker serves the output of the maps that it holds.
  void ChangeMapsHeld(WorkerId worker, int change);
  // Forgets those, and what Slow did.
  void EndStep();

  void Slow(WorkerId worker, double factor) { MachineOf(worker).slowed_by = factor; }
  void Kill(WorkerId worker);
  void Freeze(WorkerId worker) { CutOff(worker, std::nullopt); }
  // Starts another worker on the same machine.
  void Replace(WorkerId worker, Micros not_before = {});
  std::vector<WorkerId> Workers() const;

  bool HasIdleOrHungWorker() const { return running_ < serving_ || has_hung_; }
  std::vector<event::AttemptReported> Heartbeats() const;

 private:
  struct Running {
    Attempt attempt;
    Fate fate;
    Micros start;
    Micros end;  // If no transfer holds it up.
    double input_bytes;
    bool fetches;
    Resource limit;
  };

  struct Machine {
    double slowness = 1;
    double slowed_by = 1;  // For this step.
    bool is_serving = false;
    bool is_replaced = false;
    Micros cut_off_until{0};
    int maps_held = 0;
    std::optional<Running> run;
  };

  Machine& MachineOf(WorkerId worker) { return machines_[worker - 1]; }
  void Launch(double slowness, Micros ready);
  std::vector<WorkerId> Draw(uint32_t count, std::vector<WorkerId> workers);
  void CutOff(WorkerId worker, std::optional<Micros> length);
  void Lose(WorkerId worker, const std::string& how, Micros back);
  void UpdateShuffleCapacity();
  void EndIfDone(WorkerId worker);
  void End(WorkerId worker, Fate fate);
  std::optional<Running> TakeRun(WorkerId worker);

  const Scenario& scenario_;
  VirtualClock& clock_;
  std::mt19937_64& random_;
  Listener& listener_;
  std::deque<Machine> machines_;  // By WorkerId, from 1. A machine gets a new one with each worker.
  size_t serving_ = 0;
  size_t running_ = 0;
  bool has_hung_ = false;
  std::set<WorkerId> fetching_;
  SharedBandwidth shuffle_;
  bool is_capacity_stale_ = true;
  bool is_shuffle_limited_ = false;
  Resource shuffle_limit_ = Resource::kNetwork;
  Micros shuffle_stalled_until_{0};
};

}  // namespace faro::simulation
