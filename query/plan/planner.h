// Binds a query to its input's columns, and makes the steps that run it.
#pragma once

#include <faro/raw/host.h>

#include "proto/query.pb.h"
#include "query/plan/step_plan.h"

namespace faro::query {

// For a step's planning task. The first binds every operator up to the first function or command,
// so that a mistake in any of them is found before a map runs. It chooses this step's columns and
// sets its output, and leaves its cuts open. Throws Error.
StepPlan PlanStep(const proto::Query& query, raw::Host host);

// In place of that, for a query with no function or command: a serialised proto::Schema.
std::string DescribeResult(const proto::Query& query, raw::Host host);

}  // namespace faro::query
