// Gives a job the results of its tasks, which on Spark come all at once at the end of a step.
#pragma once

#include <map>

#include "client/report/progress.h"
#include "master/job/active_job.h"
#include "proto/spark.pb.h"

namespace faro::spark {

inline constexpr JobId kJob = 1;

// Both functions throw Error if the job has failed.
class Reports {
 public:
  Reports(ActiveJob& job, proto::JobStatus& status) : job_(job), status_(status) {}

  void Take(const proto::TaskReport& report);

  // From the file that the driver writes.
  void TakeStep(const fs::path& file, ProgressDisplay& display);

  void AddIncident(const std::string& text);

 private:
  ActiveJob& job_;
  proto::JobStatus& status_;
  std::map<std::string, WorkerId> workers_;  // By slot.
};

// Takes the file of a step's reports. They did not if Spark ran a map again after some of them had
// read it, and the map gave other output.
bool ReducesReadTheSameMaps(const fs::path& file);

}  // namespace faro::spark
