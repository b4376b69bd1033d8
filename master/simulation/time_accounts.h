// Where a simulated job's time went, and what bound it.
#pragma once

#include <array>

#include "master/simulation/machines.h"

namespace faro::simulation {

class TimeAccounts {
 public:
  // The phase before it ends.
  void BeginPhase(uint32_t step, TaskKind kind, uint32_t tasks, Micros now);

  void AddWork(Micros time) { work_ += SecondsIn(time); }
  void AddWaste(Micros time) { waste_ += SecondsIn(time); }
  void AddMasterWork(Micros time);
  // For an attempt that committed. `load` is a reducer's records, as a multiple of the mean.
  void AddCommit(Micros time, Resource limit, double load);

  void Report(Micros end, proto::Simulation& report) const;

 private:
  struct Phase {
    uint32_t step;
    TaskKind kind;
    uint32_t tasks;
    Micros start;
    std::array<double, 3> seconds_by_limit{};
    double master_seconds = 0;
    double heaviest_load = 0;
    double heaviest_seconds = 0;
  };

  static void FindBound(const Phase& phase, const proto::Simulation::Phase& shown,
                        proto::Simulation& report);

  std::vector<Phase> phases_;
  double work_ = 0;
  double waste_ = 0;
};

}  // namespace faro::simulation
