// The map side: rows in, records out.
#pragma once

#include <faro/raw/host.h>

#include "query/plan/step_plan.h"

namespace faro::query {

raw::Collector CollectorFor(const RowPlan& plan);

// For the planning task: the cuts that share out its sample evenly.
std::vector<std::string> SampleCuts(const Step& step, raw::Host host);

// Maps every row that starts in the task's inputs.
void MapTable(const Step& step, const std::vector<std::string>& cuts, raw::Host host,
              raw::RecordSink& out);

}  // namespace faro::query
