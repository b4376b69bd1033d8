// Measures a job by running it: on all of its input, on a quarter and on a sixteenth, which show
// how each amount grows; and with thousands of reducers, which shows the heavy keys.
#pragma once

#include "client/trials/trial_runner.h"
#include "common/protocol/reporting.h"
#include "master/simulation/profile.h"

namespace faro {

// `workers` is how many will be simulated. Adds the job's own warnings, and any about the sample.
// Throws the job's problem if it fails.
simulation::Profile MeasureJob(TrialRunner& runner, uint32_t workers, Warnings& warnings);

}  // namespace faro
