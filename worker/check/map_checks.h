// The contract checks that run on a map's spills.
#pragma once

#include "worker/pipeline/open_job.h"
#include "worker/sort/run_merger.h"

namespace faro {

// Asks the partitioner again about records of the map's finished spills. It runs last, so that the
// questions cannot sway a partitioner that keeps state.
void CheckPartitioner(OpenJob& job, TaskHost& host, std::span<const Run> runs,
                      std::span<char> memory);

}  // namespace faro
