// What a job costs, as measured on a sample of its input. docs/simulate.md describes each field.
#pragma once

#include <string>
#include <vector>

#include "proto/timeline.pb.h"

namespace faro::simulation {

// These two use only arithmetic that IEEE 754 defines to the last bit, as the C library's do not.
double Log2(double number);
double Exp2(double power);

// An amount that may grow more slowly than what it comes from, as a vocabulary does with a text.
struct Growing {
  // The amount for so many times as much.
  double At(double times) const;

  double measured = 0;
  // Exponents, where 1 is in proportion and 0 is no growth: from a quarter of the sample to all of
  // it, and from a sixteenth to a quarter. If the earlier is greater, the growth is levelling off.
  double growth = 1;
  double earlier_growth = 0;
};

struct StepProfile {
  proto::StepRules rules;
  double reducers = 0;  // It counts under the rules OWN and FIXED.
  double plan_seconds = 0;

  // These grow with the job's input,
  Growing input_bytes;
  Growing groups;
  Growing output_records;
  Growing output_bytes;
  // these in proportion to the step's,
  double input_records = 0;
  double emitted_records = 0;
  double emitted_bytes = 0;
  // and these, which are of one map, with its split.
  double split_bytes = 1;
  Growing shuffled_records;
  Growing shuffled_bytes;

  // A task's time is a fixed part, and a part for what it reads.
  double map_seconds = 0;
  double map_seconds_per_gib = 0;
  double reduce_seconds = 0;
  double reduce_seconds_per_million_records = 0;
  double merged_runs = 1;  // By each reducer, as that was measured.

  // Shares of the shuffled records: of the keys that have most, and of each measured reducer.
  std::vector<double> heavy_keys;
  std::vector<double> partitions;
};

struct Profile {
  std::string job;
  double workers = 1;  // These two are what it was measured with.
  double memory = 0;
  double start_seconds = 0;
  double commit_seconds = 0;
  std::vector<StepProfile> steps;  // At least one.
};

}  // namespace faro::simulation
