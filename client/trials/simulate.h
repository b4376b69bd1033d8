// `faro simulate`, and --simulate.
#pragma once

#include "client/options/command.h"
#include "proto/job.pb.h"

namespace faro {

// Measures the job, or takes --profile, and tells of its simulation. Leaves the spec's output
// alone. Returns the exit status, or throws Error.
int SimulateAndReport(const proto::JobSpec& spec, const Arguments& arguments);

}  // namespace faro
