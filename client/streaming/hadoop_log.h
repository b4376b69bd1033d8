// Reports a job on stderr in the lines of Hadoop's client, which launch scripts and mrjob read.
#pragma once

#include <string>

#include "common/hadoop/config.h"
#include "proto/job.pb.h"

namespace faro::streaming {

class HadoopLog {
 public:
  explicit HadoopLog(const Config& config) : config_(config) {}

  void Show(const proto::JobStatus& status);

  // The counters or the error, for a job that has ended.
  void Finish(const proto::JobStatus& status, int warnings_shown);

 private:
  const Config& config_;
  std::string job_;  // The N_NNNN of job_N_NNNN, once it is known.
  std::string progress_;
};

}  // namespace faro::streaming
