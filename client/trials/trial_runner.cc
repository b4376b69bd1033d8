#include "client/trials/trial_runner.h"

#include "client/options/cluster_options.h"
#include "client/options/job_options.h"
#include "client/session/input_copies.h"
#include "client/session/private_cluster.h"
#include "common/hadoop/config_values.h"
#include "master/storage/input_listing.h"

namespace faro {
namespace {

proto::ClusterSize SizeOf(const proto::MasterConfig& config) {
  proto::ClusterSize size = config.defaults();
  size.MergeFrom(config.given());
  return size;
}

}  // namespace

TrialRunner::TrialRunner(proto::JobSpec spec, const Arguments& arguments)
    : spec_(std::move(spec)),
      config_(MasterConfigFrom(arguments)),
      size_(SizeOf(config_)),
      workspace_(size_.scratch()) {
  // The name of one file may say what its format is.
  const fs::path name = spec_.one_file() ? fs::path(spec_.output()).filename() : "output";
  const fs::path folder = workspace_.Folder() / "trial";
  MakeFolder(folder, Disk::kScratch);
  spec_.set_output(folder / name);
  spec_.set_no_sync(true);
  CopyInputs(arguments, size_.memory(), workspace_, spec_);
  for (const proto::InputFile& file : ListInputs(spec_))
    input_bytes_ += file.label().empty() ? file.size() : 0;
}

Trial TrialRunner::Run(const proto::JobSpec& spec, const proto::ClusterSize& size) {
  RemoveTree(spec.output());
  *config_.mutable_given() = size;
  const PrivateCluster cluster(config_);
  Channel master = cluster.Connect();
  const ReportStyle style{.quiet = true};
  Trial trial{.status = Follow(master, SubmitRequest(spec, style), style, workspace_.Signals(), {}),
              .output = spec.output()};
  if (trial.status.state() == proto::JobStatus::KILLED) throw FatalError("interrupted");
  trial.timeline.ParseFromString(AskForView(master, trial.status.id()).timeline());
  return trial;
}

bool IsStreaming(const proto::JobSpec& spec) {
  return fs::path(spec.library()).filename() == "streaming.so";
}

void SetSplitSize(proto::JobSpec& spec, uint64_t size) {
  spec.set_split_size(size);
  if (IsStreaming(spec)) SetSetting(spec, streaming::property::kUncutSize, "0");
}

void SetReducers(proto::JobSpec& spec, int reducers) {
  spec.set_reducers(reducers);
  if (IsStreaming(spec)) SetSetting(spec, streaming::property::kReducers, std::to_string(reducers));
}

}  // namespace faro
