// Adds up what a job's committed attempts reported.
#pragma once

#include <faro/previous.h>

#include <map>
#include <set>

#include "common/protocol/reporting.h"
#include "master/scheduler/events.h"
#include "proto/task.pb.h"

namespace faro {

class Ledger {
 public:
  // `earlier` is from the steps that an earlier master finished.
  explicit Ledger(const proto::JobSpec& spec, proto::Accounts earlier = {})
      : spec_(spec), earlier_(std::move(earlier)) {}

  // From 0, and of how many.
  void BeginStep(uint32_t step, uint32_t steps);
  void EndStep();

  // Forgets what every task reported, and keeps what the cluster did.
  void StartAgain();

  // A task that ran again replaces what it reported before. Throws Error if the job as a whole is
  // now past a limit.
  void Record(const TaskId& task, const proto::TaskResult& result);

  // Counts something that the cluster did.
  void Count(const std::string& counter) { ++cluster_counters_[counter]; }

  // What the maps have left for the reducers.
  uint64_t ShuffledRecords() const {
    return Total(TaskKind::kMap, &proto::Tally::shuffled_records);
  }

  // Throws Error if a contract check has found a fault.
  void ExpectContractsKept() const;

  // Throws Error unless the reducers merged exactly as many records as the maps left for them.
  void ExpectNothingLost() const;

  // Of all the steps so far. Counters have Hadoop's names, where it has them.
  proto::Accounts Accounts() const;

  // Adds the counters and the warnings.
  void Report(proto::JobStatus& status) const;

  // Adds this step's counters, and what its tasks have shared.
  void HandOver(detail::Handover& handover) const;

  // Of this step.
  uint64_t OutputRecords(TaskKind kind) const { return Total(kind, &proto::Tally::output_records); }

 private:
  uint64_t Total(TaskKind kind, uint64_t (proto::Tally::*field)() const) const;

  // Of this step, but for those that only follow from another.
  Warnings MergedWarnings() const;

  const proto::JobSpec& spec_;
  proto::Accounts earlier_;
  uint32_t step_ = 0;
  uint32_t steps_ = 1;

  // The rest is of this step.
  std::map<TaskId, proto::Tally> tallies_;
  std::map<std::string, int64_t> cluster_counters_;
  std::set<std::pair<std::string, std::string>> counter_names_;  // With their groups, of all steps.
  std::set<std::string> settings_read_;
  uint64_t skipped_ = 0;
  std::map<TaskId, Warnings> warnings_;
  std::map<TaskId, google::protobuf::RepeatedPtrField<proto::SharedValue>> shared_;
  uint64_t shared_bytes_ = 0;
};

}  // namespace faro
