// `faro check`: runs a job in ways that must not change its answer, and says which did.
#pragma once

#include "client/options/command.h"
#include "proto/job.pb.h"

namespace faro {

// Those of `groups` that a check does not vary itself, and its own.
std::vector<OptionGroup> CheckOptionsWith(std::vector<OptionGroup> groups);

// Returns the exit status, or throws Error.
int CheckAndReport(const proto::JobSpec& spec, const Arguments& arguments);

}  // namespace faro
