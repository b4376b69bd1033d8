// What each task of one step has to do, once its profile is scaled to a scenario.
#pragma once

#include <random>

#include "master/scheduler/events.h"
#include "master/simulation/profile.h"
#include "master/simulation/scenario.h"
#include "proto/task.pb.h"

namespace faro::simulation {

struct Demand {
  double cpu_seconds = 0;
  double disk_bytes = 0;
  double fetched_bytes = 0;
  proto::Tally tally;
};

class StepModel {
 public:
  // The arguments outlive it. `random` decides which reducers get which keys. Throws a usage Error
  // for more than kMostMaps.
  StepModel(const Profile& profile, size_t step, const Scenario& scenario, std::mt19937_64& random);

  uint32_t Maps() const { return maps_; }
  uint32_t Reducers() const { return static_cast<uint32_t>(shares_.size()); }
  // The spills that every reducer fetches from.
  double Runs() const { return runs_; }
  double ShuffledBytes() const { return shuffled_bytes_; }
  // A reducer's, of those.
  double ShareOf(uint32_t reducer) const { return shares_[reducer]; }

  Demand DemandOf(const TaskId& task) const;

 private:
  void ModelMaps(double input_bytes);
  void ShareOutKeys(uint32_t reducers, std::mt19937_64& random);
  Demand DemandOfReducer(double share) const;

  const StepProfile& profile_;
  const Scenario& scenario_;
  double times_;  // The job's input, as a multiple of the one that was measured.
  bool has_reducers_ = false;
  uint32_t maps_ = 0;
  Demand map_;
  double runs_ = 0;
  double shuffled_bytes_ = 0;
  double shuffled_records_ = 0;
  double groups_;
  double output_records_;
  double output_bytes_;
  bool is_last_;
  std::vector<double> shares_;
};

// Throws a usage Error if that is more than can be simulated.
void ExpectFewEnoughMaps(double maps);

}  // namespace faro::simulation
