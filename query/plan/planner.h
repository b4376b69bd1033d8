// Binds a query to its input's columns, and makes the steps that run it.
#pragma once

#include <faro/raw/host.h>

#include "query/plan/step_plan.h"

namespace faro::query {

// For a step's planning task. The first binds every operator up to the first function or command,
// so that a mistake in any of them is found before a map runs. It chooses this step's columns and
// sets its output, and leaves its cuts open. `query` is a serialised proto::Query. Throws Error.
StepPlan PlanStep(std::string_view query, raw::Host host);

}  // namespace faro::query
