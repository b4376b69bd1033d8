#include "jobs/group/options.h"

#include <fmt/format.h>

#include <sstream>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "jobs/group/added_column.h"

namespace faro::group {
namespace {

class StepFlags {
 public:
  StepFlags(const Settings& settings, size_t step)
      : settings_(settings), prefix_(step == 1 ? "" : fmt::format("{} ", step)) {}

  Texts All(std::string_view flag) const {
    return ValuesOf(settings_, prefix_ + std::string(flag));
  }

  std::optional<std::string> One(std::string_view flag) const {
    const Texts values = All(flag);
    if (values.empty()) return std::nullopt;
    if (values.size() > 1)
      throw UsageError(fmt::format("{} is given twice in one step", flag),
                       "give it once, or put --then between them");
    if (values[0].empty()) throw UsageError(fmt::format("{} is empty", flag));
    return values[0];
  }

 private:
  const Settings& settings_;
  std::string prefix_;
};

std::optional<JoinOption> ReadJoin(const StepFlags& flags, const Options& options, size_t step) {
  const std::optional<std::string> joined = flags.One("--join");
  const std::optional<std::string> as_of = flags.One("--as-of");
  const std::optional<std::string> within = flags.One("--within");
  const bool is_inner = !flags.All("--inner").empty();
  if (within && !as_of) throw UsageError("--within only goes with --as-of");
  if (!joined && !as_of) {
    if (is_inner) throw UsageError("--inner only goes with --join or --as-of");
    return std::nullopt;
  }
  if (joined && as_of)
    throw UsageError("a step has one join", "put --then between --join and --as-of");
  if (joined && options.by.empty())
    throw UsageError("--join matches rows by the --by columns", "add --by COLUMNS");
  if (as_of && options.sort.empty())
    throw UsageError("--as-of matches rows by the first --sort column", "add --sort TIME");
  return JoinOption{joined ? *joined : as_of.value_or(""), std::to_string(step), as_of.has_value(),
                    is_inner, within ? std::optional(ParseGap(*within, "--within")) : std::nullopt};
}

std::optional<ApplyOption> ReadApply(const StepFlags& flags, const Options& options,
                                     const Settings& settings) {
  const std::optional<std::string> function = flags.One("--apply");
  if (!function) return std::nullopt;
  if (!options.aggregates.empty() || !options.added.empty() || !options.command.empty()) {
    throw UsageError(fmt::format("--apply cannot share a step with {}",
                                 !options.command.empty() ? "--exec"
                                 : options.added.empty()  ? "--agg"
                                                          : options.added.begin()->first),
                     "put --then between them, and give the second its own --by and --sort");
  }
  const std::string unit = flags.One("--apply-to").value_or("groups");
  return ApplyOption{*function,
                     unit != "rows",
                     unit == "batches",
                     settings.Get("python", ""),
                     settings.Get("folder", ""),
                     !settings.Get("skips", "").empty()};
}

}  // namespace

std::vector<GivenType> ReadTypes(const Settings& settings) {
  using enum raw::CellKind;
  static const std::map<std::string, raw::CellKind> kKinds = {
      {"int", kInteger}, {"float", kReal}, {"decimal", kDecimal}, {"str", kText},
      {"bool", kBool},   {"date", kDate},  {"datetime", kTime}};
  std::vector<GivenType> types;
  for (const std::string& text : ValuesOf(settings, "--types")) {
    const size_t equals = text.rfind('=');
    const auto kind = kKinds.find(Fold(text.substr(equals + 1)));
    if (equals == std::string::npos || kind == kKinds.end()) {
      throw UsageError("--types takes COLUMN=TYPE, not " + ShellQuote(text),
                       "a type is int, float, decimal, str, bool, date or datetime");
    }
    types.push_back({text.substr(0, equals), kind->second});
  }
  return types;
}

Texts ValuesOf(const Settings& settings, std::string_view flag) {
  Texts values;
  std::istringstream joined(settings.Get(flag, ""));
  for (std::string value; std::getline(joined, value, '\0');) values.push_back(value);
  return values;
}

Options ReadOptions(const Settings& settings, size_t step) {
  const StepFlags flags(settings, step);
  Options options{.where = flags.All("--where"),
                  .by = flags.All("--by"),
                  .sort = flags.All("--sort"),
                  .top = std::stoull(flags.One("--top").value_or("0")),
                  .selected = flags.All("--select"),
                  .command = flags.One("--exec").value_or(""),
                  .having = flags.All("--having")};
  options.join = ReadJoin(flags, options, step);
  for (const AddedKind& kind : Registered<AddedKind>()) {
    if (Texts values = flags.All(kind.flag); !values.empty())
      options.added.emplace(kind.flag, std::move(values));
  }
  for (const std::string& list : flags.All("--agg"))
    std::ranges::move(ParseCalls(list, "--agg"), std::back_inserter(options.aggregates));
  if (const auto gap = flags.One("--session")) {
    const Gap session = ParseGap(*gap, "--session");
    if (options.sort.empty())
      throw UsageError("--session measures gaps in the first --sort column", "add --sort TIME");
    if (!options.aggregates.empty()) {
      options.session = session;
      options.added.erase("--session");
    }
  }
  if (!options.aggregates.empty() && (!options.added.empty() || !options.selected.empty())) {
    throw UsageError(fmt::format("{} is for rows, and --agg replaces them with one for each group",
                                 options.added.empty() ? "--select" : options.added.begin()->first),
                     "put --then between them, to make two steps");
  }
  options.apply = ReadApply(flags, options, settings);
  return options;
}

}  // namespace faro::group
