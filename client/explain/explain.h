// Runs a job with a trace and tells its story, for `faro explain` and for --explain.
#pragma once

#include "client/options/command.h"
#include "common/protocol/reporting.h"

namespace faro::explain {

OptionGroup Options();

// The same after --explain, for a command that usually runs its job.
OptionGroup OptionsWithSwitch();

// Whether --explain was given. Throws Error for the other options without it.
bool IsWanted(const Arguments& arguments);

// Leaves the spec's output alone. `arguments` has the options of ClusterChoice and of reports too.
// `advice` has been printed already. Returns the exit status, or throws Error.
int Explain(proto::JobSpec spec, const Arguments& arguments, const Warnings& advice = {});

}  // namespace faro::explain
