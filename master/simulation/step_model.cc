#include "master/simulation/step_model.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/errors/error.h"
#include "common/protocol/task_counts.h"
#include "common/text/text.h"
#include "master/job/splitter.h"

namespace faro::simulation {
namespace {

// What a sample is too small to show. docs/internals/simulator.md lists these as assumptions.
constexpr double kSecondsPerMergeLevel = 3e-9;  // For each record.
constexpr double kSecondsPerRespilledByte = 1e-9;
constexpr double kSecondsPerFetch = 25e-6;
// The part of a map's measured time that goes with what it shuffles, and not with what it reads.
constexpr double kSecondsPerSortedByte = 10e-9;
constexpr double kMostShareOfSorting = 0.6;

// Beside its own bytes, what a record takes in a sort buffer, and a group in a hash table.
constexpr double kBytesOfSortedRecord = 16;
constexpr double kBytesOfHashedGroup = 48;

uint64_t Whole(double amount) { return static_cast<uint64_t>(std::min(amount + 0.5, 1e18)); }

uint32_t CountReducers(const StepProfile& step, bool is_last, uint64_t input_bytes,
                       const Scenario& scenario) {
  const proto::StepRules::Reducers rule = step.rules.reducers();
  const auto own = static_cast<uint32_t>(step.reducers);
  if (rule == proto::StepRules::FIXED || own == 0) return own;
  if (scenario.spec.reducers() != 0 && (is_last || rule != proto::StepRules::OWN))
    return static_cast<uint32_t>(scenario.spec.reducers());
  return rule == proto::StepRules::OWN
             ? own
             : static_cast<uint32_t>(DefaultReducers(step.rules, input_bytes, scenario.workers));
}

// How many times over its bytes are merged to disk, to leave no more than `most` runs.
double ExtraPasses(double runs, double most, uint64_t memory) {
  const auto fan_in =
      static_cast<double>(std::clamp<uint64_t>(memory / 2 / kLeastBufferOfRun, 2, kMostMergedRuns));
  most = std::min(most, fan_in);
  double passes = 0;
  while (runs > most) {
    passes += std::min(1.0, (runs - most) * fan_in / (fan_in - 1) / runs);
    runs = std::max(most, std::ceil(runs / fan_in));
  }
  return passes;
}

}  // namespace

void ExpectFewEnoughMaps(double maps) {
  if (maps <= kMostMaps) return;
  throw UsageError(fmt::format("that makes {}, and a simulation's limit is {}",
                               Plural(Whole(maps), "map task"), FormatCount(kMostMaps)),
                   "raise --split-size, or lower --scale-to");
}

StepModel::StepModel(const Profile& profile, size_t step, const Scenario& scenario,
                     std::mt19937_64& random)
    : profile_(profile.steps[step]),
      scenario_(scenario),
      times_(static_cast<double>(scenario.input_bytes) / profile.steps[0].input_bytes.measured),
      groups_(profile_.groups.At(times_)),
      output_records_(profile_.output_records.At(times_)),
      output_bytes_(profile_.output_bytes.At(times_)),
      is_last_(step + 1 == profile.steps.size()) {
  const double input_bytes = std::max(profile_.input_bytes.At(times_), 1.0);
  const uint32_t reducers = CountReducers(profile_, is_last_, Whole(input_bytes), scenario);
  has_reducers_ = reducers != 0;
  ModelMaps(input_bytes);
  if (has_reducers_) ShareOutKeys(reducers, random);
}

void StepModel::ModelMaps(double input_bytes) {
  InputFiles input;
  input.Add()->set_size(Whole(input_bytes));
  const uint64_t split_size = ChooseSplitSize(input, scenario_.spec.split_size(), scenario_.workers,
                                              profile_.rules.has_large_splits());
  const double maps =
      std::ceil(static_cast<double>(input[0].size()) / static_cast<double>(split_size));
  ExpectFewEnoughMaps(maps);
  maps_ = static_cast<uint32_t>(maps);
  const double split = input_bytes / maps;
  const double of_measured = split / std::max(profile_.input_bytes.measured, 1.0);
  proto::Tally& tally = map_.tally;
  tally.set_input_bytes(Whole(split));
  tally.set_input_records(Whole(profile_.input_records * of_measured));
  map_.cpu_seconds = profile_.map_seconds + profile_.map_seconds_per_gib * split / kGiB;
  if (!has_reducers_) {
    tally.set_output_records(Whole(output_records_ / maps));
    tally.set_output_bytes(Whole(output_bytes_ / maps));
    tally.set_written_bytes(is_last_ ? tally.output_bytes() : 0);
    map_.disk_bytes = split + output_bytes_ / maps;
    return;
  }

  const double emitted_records = profile_.emitted_records * of_measured;
  const double emitted_bytes = profile_.emitted_bytes * of_measured;
  const double size = split / profile_.split_bytes;
  const double held = profile_.rules.collects()
                          ? profile_.shuffled_bytes.At(size) +
                                kBytesOfHashedGroup * profile_.shuffled_records.At(size)
                          : emitted_bytes + kBytesOfSortedRecord * emitted_records;
  const double spills = std::max(std::ceil(2 * held / static_cast<double>(scenario_.memory)), 1.0);
  // Equal keys meet only within a spill. What was measured has its own spills in it.
  const double piece = std::max(size / spills, std::min(size, 1.0));
  const double bytes = size / piece * profile_.shuffled_bytes.At(piece);
  const double records = size / piece * profile_.shuffled_records.At(piece);
  const double passes = ExtraPasses(spills, kMostSpillsOfMap, scenario_.memory);
  const double sorting_seconds =
      std::min(kSecondsPerSortedByte * profile_.shuffled_bytes.measured,
               kMostShareOfSorting * profile_.map_seconds_per_gib * profile_.split_bytes / kGiB);
  map_.cpu_seconds +=
      sorting_seconds * (bytes / std::max(profile_.shuffled_bytes.measured, 1.0) - size) +
      passes * bytes * kSecondsPerRespilledByte;
  map_.disk_bytes = split + bytes * (1 + 2 * passes);
  tally.set_output_records(Whole(emitted_records));
  tally.set_output_bytes(Whole(emitted_bytes));
  tally.set_spilled_records(Whole(records * (1 + passes)));
  runs_ = maps * std::min<double>(spills, kMostSpillsOfMap);
  shuffled_bytes_ = maps * bytes;
  shuffled_records_ = maps * records;
}

// A key goes whole to one reducer, however many there are.
void StepModel::ShareOutKeys(uint32_t reducers, std::mt19937_64& random) {
  constexpr double kKeysForEvenShares = 100;  // For each reducer.
  if (profile_.partitions.size() == reducers) {
    shares_ = profile_.partitions;
    return;
  }
  shares_.resize(reducers);
  const std::vector<double>& heavy = profile_.heavy_keys;
  const bool is_by_range = profile_.rules.partitions_by_range();
  const auto place = [&](double share) {
    // Ranges are cut so as to even out the load.
    (is_by_range ? *std::ranges::min_element(shares_) : shares_[random() % reducers]) += share;
  };
  std::ranges::for_each(heavy, place);
  const double rest = std::max(1 - std::accumulate(heavy.begin(), heavy.end(), 0.0), 0.0);
  const uint64_t light_keys = Whole(std::max(groups_ - static_cast<double>(heavy.size()), 1.0));
  if (static_cast<double>(light_keys) <= (is_by_range ? 1 : kKeysForEvenShares) * reducers) {
    for (uint64_t key = 0; key < light_keys; ++key) place(rest / static_cast<double>(light_keys));
    return;
  }
  const auto room = [&](double share) {
    return is_by_range ? std::max(1.0 / reducers - share, 1e-12) : 1;
  };
  double all_room = 0;
  for (const double share : shares_) all_room += room(share);
  for (double& share : shares_) share += rest * room(share) / all_room;
}

Demand StepModel::DemandOfReducer(double share) const {
  const double bytes = shuffled_bytes_ * share;
  const double records = shuffled_records_ * share;
  const double passes = ExtraPasses(runs_, kMostMergedRuns, scenario_.memory);
  const double more_levels = std::max(Log2(runs_ / profile_.merged_runs), 0.0);
  // Its worker's disk serves other reducers meanwhile.
  const double served = bytes * std::min(1.0, static_cast<double>(Reducers()) / scenario_.workers);
  Demand demand{.cpu_seconds = profile_.reduce_seconds + runs_ * kSecondsPerFetch +
                               passes * bytes * kSecondsPerRespilledByte +
                               records * (profile_.reduce_seconds_per_million_records / 1e6 +
                                          more_levels * kSecondsPerMergeLevel),
                .disk_bytes = std::min(served, shuffled_bytes_ / scenario_.workers) +
                              2 * passes * bytes + output_bytes_ * share,
                .fetched_bytes = bytes};
  proto::Tally& tally = demand.tally;
  tally.set_input_bytes(Whole(bytes));
  tally.set_input_records(Whole(records));
  tally.set_input_groups(Whole(groups_ * share));
  tally.set_spilled_records(Whole(passes * records));
  tally.set_output_records(Whole(output_records_ * share));
  tally.set_output_bytes(Whole(output_bytes_ * share));
  tally.set_written_bytes(is_last_ ? tally.output_bytes() : 0);
  return demand;
}

Demand StepModel::DemandOf(const TaskId& task) const {
  if (task.kind == TaskKind::kPlan) return {.cpu_seconds = profile_.plan_seconds};
  return task.kind == TaskKind::kMap ? map_ : DemandOfReducer(shares_[task.number]);
}

}  // namespace faro::simulation
