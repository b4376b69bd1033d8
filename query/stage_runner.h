// Runs the stages of a step on rows that are in order, and writes its output.
#pragma once

#include <faro/raw/host.h>

#include "query/rows/operator_meter.h"

namespace faro::query {

// For a reducer: from the records of the step's first stage.
void ReduceRecords(const Step& step, raw::Host host, OperatorMeter& meter, raw::RecordStream& in);

// For a map of a step with no shuffle: from its input's rows.
void RunWithoutShuffle(const Step& step, raw::Host host, OperatorMeter& meter);

}  // namespace faro::query
