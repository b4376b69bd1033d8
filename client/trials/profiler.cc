#include "client/trials/profiler.h"

#include <fmt/format.h>

#include <cmath>

#include "common/errors/stated_limits.h"
#include "common/hadoop/config_values.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"
#include "master/job/divide_up.h"

namespace faro {
namespace {

using simulation::Growing;
using simulation::StepProfile;
using Entry = proto::Timeline::Attempt;

constexpr uint32_t kMostMeasuringWorkers = 4;  // More would make the splits of a sample too small.
constexpr int kMostMeasuredReducers = 64;
constexpr uint64_t kLongestRepeatedMs = 2000;  // A shorter job is timed three times.
constexpr double kLeastMeasuredSeconds = 0.05;
constexpr double kNoiseSeconds = 0.004;
// docs/internals/simulator.md lists these as assumptions.
constexpr double kUsualMapSecondsPerGib = 20;
constexpr double kUsualReduceSecondsPerMillion = 0.2;

// What the committed tasks of one kind, in one step, add up to.
struct PhaseTotals {
  double Each(double total) const { return total / std::max(tasks, 1.0); }

  double tasks = 0;
  double seconds = 0;
  double input_bytes = 0;
  double input_records = 0;
  double groups = 0;
  double output_records = 0;
  double output_bytes = 0;
};

struct StepTotals {
  const PhaseTotals& Writers() const { return reduce.tasks != 0 ? reduce : map; }

  double plan_seconds = 0;  // From the end of the step before.
  PhaseTotals map;
  PhaseTotals reduce;
  double output_bytes = 0;
  std::vector<double> records_by_reducer;
};

struct Measured {
  std::vector<StepTotals> steps;
  double start_seconds = 0;
  double commit_seconds = 0;
};

double SecondsBetween(uint64_t start_us, uint64_t end_us) {
  return static_cast<double>(end_us - std::min(start_us, end_us)) / 1e6;
}

void AddAttempt(const Entry& attempt, StepTotals& step) {
  PhaseTotals& phase = attempt.kind() == Entry::MAP ? step.map : step.reduce;
  phase.tasks += 1 + attempt.merged();
  phase.seconds += SecondsBetween(attempt.start_us(), attempt.end_us());
  phase.input_bytes += static_cast<double>(attempt.input_bytes());
  phase.input_records += static_cast<double>(attempt.input_records());
  phase.groups += static_cast<double>(attempt.input_groups());
  phase.output_records += static_cast<double>(attempt.output_records());
  phase.output_bytes += static_cast<double>(attempt.output_bytes());
  if (attempt.kind() == Entry::MAP) return;
  step.records_by_reducer.resize(
      std::max<size_t>(step.records_by_reducer.size(), attempt.number() + 1));
  step.records_by_reducer[attempt.number()] = static_cast<double>(attempt.input_records());
}

Measured TotalsOf(const Trial& trial) {
  Measured measured;
  if (!trial.Succeeded()) return measured;
  uint64_t last_end_us = 0;
  for (const Entry& attempt : trial.timeline.attempts()) {
    if (attempt.outcome() != Entry::DONE) continue;
    if (attempt.kind() != Entry::PLAN) {
      AddAttempt(attempt, measured.steps.at(attempt.step()));
    } else if (attempt.step() == 0) {  // The job may have started again.
      measured = {{{SecondsBetween(attempt.start_us(), attempt.end_us())}},
                  SecondsBetween(last_end_us, attempt.start_us())};
    } else {
      measured.steps.push_back({SecondsBetween(last_end_us, attempt.end_us())});
    }
    last_end_us = std::max(last_end_us, attempt.end_us());
  }
  measured.commit_seconds = SecondsBetween(last_end_us, 1000 * trial.status.elapsed_ms());
  for (size_t i = 0; i < measured.steps.size(); ++i) {
    StepTotals& step = measured.steps[i];
    const double written = step.Writers().output_bytes;
    step.output_bytes = written == 0 && i + 1 < measured.steps.size()
                            ? measured.steps[i + 1].map.input_bytes
                            : written;
  }
  return measured;
}

// So that a person can read the profile.
double Rounded(double number) { return std::stod(fmt::format("{:.4g}", number)); }

struct Observation {
  double cause;
  double amount;
};

// They are from the largest to the smallest.
Growing FitGrowth(std::span<const Observation> seen) {
  const auto exponent = [&](size_t i) -> std::optional<double> {
    if (i + 1 >= seen.size() || seen[i + 1].amount <= 0 || seen[i + 1].cause <= 0 ||
        seen[i].cause < 1.5 * seen[i + 1].cause)
      return std::nullopt;
    return std::clamp(
        std::log(seen[i].amount / seen[i + 1].amount) / std::log(seen[i].cause / seen[i + 1].cause),
        0.0, 1.0);
  };
  // A thousandfold growth would turn the noise in an exponent near 1 into a large error.
  const double growth = exponent(0).value_or(1) > 0.96 ? 1 : exponent(0).value_or(1);
  return {std::round(seen[0].amount), Rounded(growth), Rounded(exponent(1).value_or(growth))};
}

// A task's fixed seconds, and those for each unit of its input. The least two tell the first best.
// If the second is lost in the noise, it is at most `usual`.
std::pair<double, double> FitCost(std::span<const Observation> seen, double usual) {
  double fixed = 0;
  if (seen.size() > 1 && seen.end()[-2].cause > 1.5 * seen.back().cause) {
    const auto [more, least] = std::pair(seen.end()[-2], seen.back());
    const double slope = std::max(more.amount - least.amount, 0.0) / (more.cause - least.cause);
    fixed = std::max(least.amount - slope * least.cause, 0.0);
  }
  if (seen[0].cause <= 0) return {Rounded(seen[0].amount), 0};
  fixed = std::min(fixed, 0.9 * seen[0].amount);
  const double rest = seen[0].amount - fixed;
  const bool is_noise = rest < std::max(kNoiseSeconds, fixed / 2);
  return {Rounded(fixed),
          Rounded(is_noise ? std::min(rest / seen[0].cause, usual) : rest / seen[0].cause)};
}

std::vector<double> SharesOf(std::vector<double> amounts, double total) {
  for (double& amount : amounts) amount = Rounded(amount / std::max(total, 1.0));
  return amounts;
}

// With thousands of reducers, one that has far more than most has a heavy key.
std::vector<double> HeavyKeysIn(const StepTotals& step) {
  constexpr size_t kMostHeavyKeys = 256;
  std::vector<double> records = step.records_by_reducer;
  if (records.size() <= kMostMeasuredReducers) return {};
  std::ranges::sort(records, std::greater());
  const double usual = records[records.size() / 2];
  std::erase_if(records, [&](double own) { return own < 2 * usual + 6 * std::sqrt(usual) + 8; });
  records.resize(std::min(records.size(), kMostHeavyKeys));
  for (double& own : records) own -= usual;
  return SharesOf(records, step.reduce.input_records);
}

// `sizes` has the runs on all the input and on less.
StepProfile FitStep(std::span<const Measured> sizes, size_t number) {
  // `of` gives a cause and an amount from a step's totals, given the job's input.
  const auto observe = [&](auto of) {
    std::vector<Observation> seen;
    for (const Measured& run : sizes) {
      if (number < run.steps.size())
        seen.push_back(of(run.steps[number], run.steps[0].map.input_records));
    }
    return seen;
  };
  const auto of_job = [&](auto amount) {
    return FitGrowth(observe(
        [&](const StepTotals& step, double input) { return Observation{input, amount(step)}; }));
  };
  const auto of_map = [&](double PhaseTotals::* shuffled) {
    return FitGrowth(observe([&](const StepTotals& step, double /*input*/) {
      return Observation{step.map.Each(step.map.input_records),
                         step.map.Each(step.reduce.*shuffled)};
    }));
  };
  const StepTotals& whole = sizes[0].steps[number];
  StepProfile step{
      .plan_seconds = Rounded(whole.plan_seconds),
      .input_bytes = number == 0
                         ? Growing{whole.map.input_bytes}
                         : of_job([](const StepTotals& own) { return own.map.input_bytes; }),
      .groups = of_job([](const StepTotals& own) { return own.reduce.groups; }),
      .output_records = of_job([](const StepTotals& own) { return own.Writers().output_records; }),
      .output_bytes = of_job([](const StepTotals& own) { return own.output_bytes; }),
      .input_records = whole.map.input_records,
      .emitted_records = whole.map.output_records,
      .emitted_bytes = whole.map.output_bytes,
      .split_bytes = std::max(std::round(whole.map.Each(whole.map.input_bytes)), 1.0),
      .shuffled_records = of_map(&PhaseTotals::input_records),
      .shuffled_bytes = of_map(&PhaseTotals::input_bytes),
      .merged_runs = whole.map.tasks,
      .partitions = whole.reduce.tasks <= kMostMeasuredReducers
                        ? SharesOf(whole.records_by_reducer, whole.reduce.input_records)
                        : std::vector<double>()};
  // A part of a compressed file is known only by its records.
  const double gib_per_record =
      whole.map.input_bytes / kGiB / std::max(whole.map.input_records, 1.0);
  std::tie(step.map_seconds, step.map_seconds_per_gib) =
      FitCost(observe([&](const StepTotals& own, double /*input*/) {
                return Observation{own.map.Each(own.map.input_records) * gib_per_record,
                                   own.map.Each(own.map.seconds)};
              }),
              kUsualMapSecondsPerGib);
  std::tie(step.reduce_seconds, step.reduce_seconds_per_million_records) =
      FitCost(observe([](const StepTotals& own, double /*input*/) {
                return Observation{own.reduce.Each(own.reduce.input_records) / 1e6,
                                   own.reduce.Each(own.reduce.seconds)};
              }),
              kUsualReduceSecondsPerMillion);
  return step;
}

class Profiler {
 public:
  Profiler(TrialRunner& runner, uint32_t workers)
      : runner_(runner), spec_(runner.Spec()), size_(runner.Size()) {
    size_.set_workers(std::min({workers, size_.workers(), kMostMeasuringWorkers}));
    split_size_ =
        std::min(DivideUp(runner.InputBytes() + 64 * kKiB, uint64_t{size_.workers()}), 64 * kMiB);
    if (spec_.split_size() != 0) split_size_ = std::min(split_size_, spec_.split_size());
    spec_.clear_faults();
    spec_.clear_chaos_seed();
    spec_.clear_deadline_ms();
    spec_.set_no_backup_tasks(true);
    if (spec_.reducers() > kMostMeasuredReducers)
      SetReducers(spec_, static_cast<int>(size_.workers()));
  }

  simulation::Profile Measure(Warnings& warnings) {
    const Trial first = Run(spec_, 1);
    if (!first.Succeeded()) throw ProblemError(first.status.problem());
    warnings.MergeFrom(first.status.warnings());
    const std::array sizes{TotalsOf(MedianOf(first, 1)), TotalsOf(MedianOf(Run(spec_, 4), 4)),
                           TotalsOf(MedianOf(Run(spec_, 16), 16))};
    const Measured& whole = sizes[0];
    if (whole.steps[0].map.input_records == 0)
      throw UsageError("the input has no records, so there is nothing to measure");
    const Measured spread = TotalsOf(RunWithManyReducers(first));

    simulation::Profile profile{spec_.name(), static_cast<double>(size_.workers()),
                                static_cast<double>(size_.memory()), Rounded(whole.start_seconds),
                                Rounded(whole.commit_seconds)};
    for (size_t i = 0;
         i < std::min<size_t>(whole.steps.size(), static_cast<size_t>(first.timeline.rules_size()));
         ++i) {
      StepProfile& step = profile.steps.emplace_back(FitStep(sizes, i));
      step.rules = first.timeline.rules(static_cast<int>(i));
      step.reducers = whole.steps[i].reduce.tasks;
      if (step.rules.reducers() == proto::StepRules::OWN && runner_.Spec().has_reducers())
        step.reducers = runner_.Spec().reducers();
      if (i < spread.steps.size()) step.heavy_keys = HeavyKeysIn(spread.steps[i]);
    }
    if (whole.steps[0].map.seconds - whole.steps[0].map.tasks * profile.steps[0].map_seconds <
        kLeastMeasuredSeconds) {
      proto::Warning& warning = FindOrAddWarning(
          warnings, "small-sample",
          "the input is too small to time well, so the simulated times may be far off");
      warning.set_evidence(
          fmt::format("its {} took the maps under 50 ms; give it some tens of megabytes",
                      FormatSize(runner_.InputBytes())));
      warning.set_count(1);
    }
    return profile;
  }

 private:
  // On that fraction of the input, in as many splits as all of it has.
  Trial Run(proto::JobSpec spec, uint64_t divisor) {
    SetSplitSize(spec, DivideUp(split_size_, divisor));
    if (divisor != 1) spec.set_input_limit(DivideUp(runner_.InputBytes(), divisor));
    return runner_.Run(spec, size_);
  }

  Trial MedianOf(const Trial& first, uint64_t divisor) {
    if (!first.Succeeded() || first.status.elapsed_ms() > kLongestRepeatedMs) return first;
    std::array trials{first, Run(spec_, divisor), Run(spec_, divisor)};
    std::ranges::sort(trials, {}, [](const Trial& trial) { return trial.status.elapsed_ms(); });
    return trials[1].Succeeded() ? trials[1] : first;
  }

  // The numbers are prime, so that a partitioner which takes a remainder spreads its keys too.
  Trial RunWithManyReducers(const Trial& first) {
    const int steps = first.timeline.rules_size();
    if (first.status.reduce().tasks() == 0 && steps == 1) return {};
    proto::JobSpec spec = spec_;
    SetReducers(spec, steps == 1 ? 2003 : steps <= 8 ? 251 : 67);
    // Only what the reducers get matters here, and a command would take long to start so often.
    if (IsStreaming(spec)) {
      auto& settings = *spec.mutable_settings();
      const auto reducer =
          std::ranges::find(settings, streaming::property::kReducer.command, &proto::Setting::name);
      if (reducer != settings.end()) settings.erase(reducer);
    }
    return Run(spec, 1);
  }

  TrialRunner& runner_;
  proto::JobSpec spec_;
  proto::ClusterSize size_;
  uint64_t split_size_ = 0;
};

}  // namespace

simulation::Profile MeasureJob(TrialRunner& runner, uint32_t workers, Warnings& warnings) {
  return Profiler(runner, workers).Measure(warnings);
}

}  // namespace faro
