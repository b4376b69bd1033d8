#include "jobs/group/steps.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/text/text.h"

namespace faro::group {
namespace {

std::string Spelling(const Texts& columns) {
  return Fold(fmt::format("{}", fmt::join(columns, ",")));
}

bool DoesMoreThanJoin(const Options& options) {
  Options rest = options;
  rest.join.reset();
  // An as-of join walks forward in time, whatever order is wanted.
  return rest.LooksAtGroups() || (options.join && options.join->is_as_of &&
                                  Spelling(options.sort).find(":desc") != std::string::npos);
}

bool MayHaveBuckets(const Options& step) {
  const auto any_in = [](const Texts& texts) { return std::ranges::any_of(texts, MayHaveBucket); };
  return any_in(step.where) || any_in(step.by) || any_in(step.sort) || any_in(step.folders) ||
         std::ranges::any_of(step.aggregates, MayHaveBucket, &FunctionCall::columns);
}

// Steps cut their parts no finer than the groups of those that could then do without a shuffle.
// Names are only a guide here. Each plan looks at what its columns have proved to be.
void LimitCuts(std::vector<Options>& steps) {
  std::string wanted;
  for (size_t left = steps.size(); left > 0; --left) {
    Options& step = steps[left - 1];
    const bool only_sorts = step.by.empty() && !step.LooksAtGroups();
    if (only_sorts && step.sort.empty()) continue;
    const std::string own = Spelling(only_sorts ? step.sort : step.by);
    if (!wanted.empty() && step.command.empty() && !step.apply && own.starts_with(wanted + ',')) {
      step.cut_width = static_cast<size_t>(std::ranges::count(wanted, ',')) + 1;
    } else {
      wanted = own;
    }
  }
}

}  // namespace

std::vector<Options> PlanSteps(const Settings& settings) {
  std::vector<Options> steps;
  Texts having;
  for (size_t number = 1; number <= ValuesOf(settings, "--then").size() + 1; ++number) {
    Options options = ReadOptions(settings, number);
    options.where.insert(options.where.begin(), having.begin(), having.end());
    having = std::exchange(options.having, {});
    if (options.join && DoesMoreThanJoin(options)) {
      steps.push_back({.where = std::exchange(options.where, {}),
                       .by = options.by,
                       .sort = options.sort,
                       .join = std::exchange(options.join, std::nullopt),
                       .writes_buckets = false});
    }
    steps.push_back(std::move(options));
  }
  const Texts folders = ValuesOf(settings, "--partition-by");
  if (!having.empty() || !steps.back().command.empty() || steps.back().apply ||
      (steps.back().join && !folders.empty()))
    steps.push_back({.where = having});
  for (const std::string& unit : ValuesOf(settings, "--deliver")) {
    if (const Options& last = steps.back();
        last.LooksAtGroups() || !last.by.empty() || !last.sort.empty())
      steps.emplace_back();
    steps.back().apply = {.takes_columns = unit == "batches"};
  }
  steps.back().folders = folders;
  std::vector<GivenType> types = ReadTypes(settings);
  for (Options& step : steps) {
    step.types = types;
    // What a function or a command gives back has types of its own.
    if (step.apply || !step.command.empty()) types.clear();
    for (const std::string& zone : ValuesOf(settings, "--time-zone")) step.time_zone = zone;
    step.is_first = &step == &steps.front();
    step.is_last = &step == &steps.back();
  }
  if (!steps[0].time_zone.empty() && std::ranges::none_of(steps, MayHaveBuckets)) {
    throw UsageError("--time-zone only says where time buckets start, and there are none",
                     "write one, as in --by ts:day or --where ts:day=2024-03-01, or leave it out");
  }
  LimitCuts(steps);
  return steps;
}

}  // namespace faro::group
