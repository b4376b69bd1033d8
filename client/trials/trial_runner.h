// Runs a job several times over, each time with some change, and keeps none of its output.
#pragma once

#include "client/options/command.h"
#include "client/session/workspace.h"
#include "proto/timeline.pb.h"

namespace faro {

struct Trial {
  bool Succeeded() const { return status.state() == proto::JobStatus::SUCCEEDED; }

  proto::JobStatus status;
  proto::Timeline timeline;
  fs::path output;  // It lasts until the next trial.
};

// Everything here throws Error, also once the user has asked to stop.
class TrialRunner {
 public:
  // `arguments` has the options of a cluster and of the input. The trials share any copy of that.
  TrialRunner(proto::JobSpec spec, const Arguments& arguments);

  // These are as the user gave them, or by default.
  const proto::JobSpec& Spec() const { return spec_; }
  const proto::ClusterSize& Size() const { return size_; }
  uint64_t InputBytes() const { return input_bytes_; }

  // Each has a cluster of its own, as `faro run` has.
  Trial Run(const proto::JobSpec& spec, const proto::ClusterSize& size);

 private:
  proto::JobSpec spec_;
  proto::MasterConfig config_;
  proto::ClusterSize size_;
  Workspace workspace_;
  uint64_t input_bytes_ = 0;
};

bool IsStreaming(const proto::JobSpec& spec);

// A streaming job takes these from its properties too.
void SetReducers(proto::JobSpec& spec, int reducers);
void SetSplitSize(proto::JobSpec& spec, uint64_t size);

}  // namespace faro
