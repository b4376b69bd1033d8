// The map side: rows in, records out.
#pragma once

#include <faro/raw/host.h>

#include "query/rows/operator_meter.h"

namespace faro::query {

raw::Collector CollectorFor(const RowPlan& plan);

// What the planning task learns from its sample of the input.
struct KeySample {
  std::vector<std::string> cuts;  // They share it out evenly.
  bool has_few_groups = false;
};

// The cells that SampleKeys reads, or none for all.
std::vector<uint32_t> SampledCells(const Step& step);
KeySample SampleKeys(const Step& step, raw::Host host);

// Maps every row that starts in the task's inputs.
void MapTable(const Step& step, const std::vector<std::string>& cuts, raw::Host host,
              OperatorMeter& meter, raw::RecordSink& out);

}  // namespace faro::query
