// Where a command runs its job: on a cluster of its own, on a standing one, or on Spark.
#pragma once

#include "client/options/command.h"
#include "client/session/job_watch.h"
#include "client/spark/options.h"

namespace faro {

// Everything here throws Error.
class ClusterChoice {
 public:
  // Without those of spark::EngineOptions, which it also reads.
  static OptionGroup Options();

  explicit ClusterChoice(const Arguments& arguments);

  bool IsStanding() const { return standing_.has_value(); }

  // Where this command may keep files of its own.
  fs::path Scratch() const { return size_.scratch(); }

  // A worker's.
  uint64_t Memory() const { return size_.memory(); }

  // As Follow, and it collects the report. A private cluster lasts for this call.
  proto::JobStatus Run(const proto::JobSpec& spec, const ReportStyle& style, Interrupts& interrupts,
                       ReportFile& report, const OnProgress& on_progress = {}) const;

 private:
  std::optional<spark::Target> spark_;
  proto::MasterConfig config_;
  proto::ClusterSize size_;
  std::optional<ClusterFolder> standing_;
};

}  // namespace faro
