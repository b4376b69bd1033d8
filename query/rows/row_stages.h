// The stages that work on each row alone, a batch at a time.
#pragma once

#include <faro/raw/host.h>

#include "query/plan/step_plan.h"
#include "query/rows/row_sink.h"

namespace faro::query {

// Each takes the rows that its stage reads. The stage and `next` outlive it.
std::unique_ptr<RowSink> MakeCalculator(const Stage& stage, raw::Host host, RowSink& next);
std::unique_ptr<RowSink> MakeExploder(const Stage& stage, raw::Host host, RowSink& next);

inline std::unique_ptr<RowSink> MakeRowStage(const Stage& stage, raw::Host host, RowSink& next) {
  return (stage.calculation ? MakeCalculator : MakeExploder)(stage, host, next);
}

}  // namespace faro::query
