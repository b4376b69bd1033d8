// Reads a task's input, through the stages that run in its maps.
#pragma once

#include <faro/raw/host.h>

#include <functional>

#include "query/rows/operator_meter.h"

namespace faro::query {

// `visit` gets the rows that the step's first stage after those reads, or its join. Once `is_done`
// says so, no more are read. Returns how many inputs it opened.
size_t ForEachBatch(const Step& step, raw::Host host, OperatorMeter& meter,
                    const std::function<void(const raw::Rows&)>& visit,
                    const std::function<bool()>& is_done = {});

// Of a step that keeps only the first rows of its input, as they come: how many. Otherwise 0.
uint64_t FirstRowsWanted(const Step& step);

// For the planning task of such a step: leaves out the files after those that have the rows.
void CutToFirstRows(const Step& step, raw::Host host);

}  // namespace faro::query
