#include "client/session/cluster_choice.h"

#include <fmt/format.h>

#include "client/options/cluster_options.h"
#include "client/session/private_cluster.h"
#include "client/spark/spark_job.h"
#include "common/errors/stated_limits.h"

namespace faro {

OptionGroup ClusterChoice::Options() {
  OptionGroup group = ClusterOptions();
  group.options.push_back({"--cluster", "DIR", "Use the standing cluster in this folder"});
  return group;
}

ClusterChoice::ClusterChoice(const Arguments& arguments)
    : spark_(spark::TargetFrom(arguments)),
      config_(MasterConfigFrom(arguments)),
      size_(config_.defaults()) {
  // This machine's memory says nothing of an executor's.
  if (spark_) size_.set_memory(std::min(size_.memory(), kDefaultMemory));
  size_.MergeFrom(config_.given());
  if (!arguments.Has("--cluster")) return;
  for (const Option& option : ClusterOptions().options) {
    if (!arguments.Has(option.name)) continue;
    throw UsageError(fmt::format("{} cannot go with --cluster", option.name),
                     "a standing cluster gets it from faro cluster start");
  }
  standing_ = ClusterFolderFrom(arguments);
  Channel master = ConnectToRunning(*standing_);
  proto::Request request;
  request.set_size(0);
  size_.MergeFrom(Ask(master, request).cluster().size());
}

proto::JobStatus ClusterChoice::Run(const proto::JobSpec& spec, const ReportStyle& style,
                                    Interrupts& interrupts, ReportFile& report,
                                    const OnProgress& on_progress) const {
  if (spark_) return spark::RunJob(*spark_, spec, size_, style, interrupts, report, on_progress);
  std::optional<PrivateCluster> own;
  Channel master = standing_ ? ConnectToRunning(*standing_) : own.emplace(config_).Connect();
  proto::JobStatus status =
      Follow(master, SubmitRequest(spec, style), style, interrupts, on_progress);
  report.Collect(master, status);
  return status;
}

}  // namespace faro
