#include "client/trials/scenario_options.h"

#include <faro/detail/numbers.h>
#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/protocol/heartbeat.h"
#include "common/text/text.h"
#include "master/simulation/virtual_clock.h"

namespace faro {
namespace {

using simulation::Micros;
using simulation::Scenario;

constexpr size_t kMostSweptValues = 32;

[[noreturn]] void RefuseValue(std::string_view option, std::string_view form,
                              const std::string& text) {
  throw UsageError(fmt::format("{} takes {}, not {}", option, form, ShellQuote(text)));
}

std::optional<double> NumberWithin(std::string_view text, double least, double most) {
  double number = 0;
  return detail::ParseText(text, number).empty() && number >= least && number <= most
             ? std::optional(number)
             : std::nullopt;
}

// The text before a mark, and that after it, which is empty if there is no mark.
std::pair<std::string_view, std::string_view> SplitAt(std::string_view text, char mark) {
  const size_t at = std::min(text.find(mark), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

// As networks are sold, 1Gb is a thousand million bits a second. Anything else is a size.
double RateOf(const Arguments& arguments, const std::string& option) {
  const std::optional<std::string> given = arguments.Text(option);
  if (!given) return simulation::kUnlimited;
  std::string_view text = *given;
  for (const std::string_view ending : {"/s", "ps", "it"}) {
    if (text.ends_with(ending)) text.remove_suffix(ending.size());
  }
  double rate = static_cast<double>(ParseSize(text).value_or(0));
  for (double bits = 1e3; const std::string_view unit : {"Kb", "Mb", "Gb", "Tb"}) {
    if (text.ends_with('b') && Fold(text).ends_with(Fold(unit)))
      rate = NumberWithin(text.substr(0, text.size() - 2), 0, 1e9).value_or(0) * bits / 8;
    bits *= 1e3;
  }
  if (rate < kKiB)
    RefuseValue(option, "a rate from 1K, such as 40M for bytes a second or 1Gb for bits", *given);
  return rate;
}

std::optional<Micros> TimeOf(std::string_view text) {
  const std::optional<std::chrono::milliseconds> time = ParseDuration(text);
  return time && *time <= std::chrono::years(1) ? std::optional<Micros>(*time) : std::nullopt;
}

simulation::Slowness SlownessOf(const std::string& text) {
  const auto [part, times] = SplitAt(text, ':');
  const bool is_percent = part.ends_with('%');
  const auto share =
      NumberWithin(part.substr(0, part.size() - (is_percent ? 1 : 0)), 0, is_percent ? 100 : 1);
  const auto factor = NumberWithin(times, 1, 1e6);
  if (!share || !factor) RefuseValue("--slow", "SHARE:FACTOR, such as 1%:10", text);
  return {*share / (is_percent ? 100 : 1), *factor};
}

simulation::Outage OutageOf(const std::string& option, const std::string& text, uint32_t workers) {
  const bool is_cut = option == "--cut";
  const auto [count, when] = SplitAt(text, '@');
  const auto [start_text, length_text] =
      is_cut ? SplitAt(when, ':') : std::pair(when, std::string_view());
  uint32_t number = 0;
  const std::optional<Micros> start = TimeOf(start_text);
  const std::optional<Micros> length = TimeOf(length_text);
  if (!detail::ParseText(count, number).empty() || number == 0 || !start || (is_cut && !length))
    RefuseValue(option, is_cut ? "N@TIME:LENGTH, such as 50@60s:10s" : "N@TIME, such as 200@60s",
                text);
  if (number > workers)
    throw UsageError(
        fmt::format("{} {} is for more than the {}", option, text, Plural(workers, "worker")),
        "raise --workers");
  return {number, *start, length};
}

Scenario ScenarioFrom(const Arguments& arguments, const proto::JobSpec& spec,
                      const simulation::Profile& profile) {
  const auto time = [&](const std::string& option, Micros otherwise, Micros least) {
    const std::optional<std::string> text = arguments.Text(option);
    const std::optional<Micros> given = text ? TimeOf(*text) : otherwise;
    if (!given || *given < least)
      RefuseValue(option, "a time such as 500ms or 3s", text.value_or(""));
    return *given;
  };
  Scenario scenario{
      .spec = spec,
      .input_bytes = arguments.Size("--scale-to", 1)
                         .value_or(static_cast<uint64_t>(profile.steps[0].input_bytes.measured)),
      .seed = arguments.Number("--seed", 0, UINT64_MAX).value_or(0),
      .workers = static_cast<uint32_t>(arguments.Number("--workers", 1, simulation::kMostWorkers)
                                           .value_or(static_cast<uint64_t>(profile.workers))),
      .memory = std::min(
          arguments.Size("--memory", kLeastMemory).value_or(static_cast<uint64_t>(profile.memory)),
          kMostUsefulMemory),
      .disk = RateOf(arguments, "--disk"),
      .link = RateOf(arguments, "--network"),
      .backbone = RateOf(arguments, "--backbone"),
      .startup = time("--startup", simulation::MicrosIn(profile.start_seconds), {}),
      .heartbeat = time("--heartbeat", kHeartbeatInterval, std::chrono::milliseconds(1))};
  scenario.spec.clear_settings();
  scenario.spec.clear_warnings();
  if (const auto size = arguments.Size("--split-size", 1)) scenario.spec.set_split_size(*size);
  if (const auto reducers = arguments.Number("--reducers", 0, detail::kMaxReducers))
    scenario.spec.set_reducers(static_cast<int>(*reducers));
  if (const auto text = arguments.Text("--cpu")) {
    const std::optional<double> speed = NumberWithin(*text, 1e-3, 1e3);
    if (!speed)
      RefuseValue("--cpu", "a speed from 0.001 to 1000, as a multiple of this machine's", *text);
    scenario.cpu_speed = *speed;
  }
  for (const std::string& text : arguments.All("--slow")) scenario.slow.push_back(SlownessOf(text));
  for (const std::string option : {"--kill", "--cut"}) {
    for (const std::string& text : arguments.All(option))
      scenario.outages.push_back(OutageOf(option, text, scenario.workers));
  }
  return scenario;
}

}  // namespace

OptionGroup SimulationOptions() {
  using enum Option::Count;
  return {"Simulation options",
          {{"--scale-to", "SIZE", "The input's size in the simulation (default: as it is)"},
           {"--cpu", "SPEED", "Each worker's, as a multiple of this machine's"},
           {"--disk", "RATE", "Each worker's disk, such as 40M a second (default: no limit)"},
           {"--network", "RATE", "Each worker's link, such as 1Gb (default: no limit)"},
           {"--backbone", "RATE", "What the whole network can carry (default: no limit)"},
           {"--startup", "TIME", "How long a worker takes to start (default: as measured)"},
           {"--heartbeat", "TIME", "Between reports (default 100ms); 30 missed lose a worker"},
           {"--slow", "SHARE:FACTOR", "Make some workers slow, as in 1%:10", kRepeated},
           {"--kill", "N@TIME", "Kill so many workers, as in 200@60s", kRepeated},
           {"--cut", "N@TIME:LENGTH", "Part so many from the network for a while", kRepeated},
           {"--seed", "N", "Decides which workers those are, and where keys go"},
           {"--sweep", "NAME=A,B,...", "Try each value of workers, reducers, split-size or memory"},
           {"--save-profile", "FILE", "Keep the measurements, as JSON"},
           {"--profile", "FILE", "Use those measurements, and run nothing"}}};
}

OptionGroup SimulationOptionsWithSwitch() {
  OptionGroup group = SimulationOptions();
  group.options.insert(
      group.options.begin(),
      {"--simulate", "", "Measure the job and play it on a modelled cluster; write no output"});
  return group;
}

bool WantsSimulation(const Arguments& arguments) {
  const bool is_wanted = arguments.Has("--simulate");
  std::vector<Option> misplaced = SimulationOptions().options;
  if (is_wanted) misplaced = {{"--explain"}, {"--cluster"}, {"--engine"}};
  for (const Option& option : misplaced) {
    if (arguments.Has(option.name))
      throw UsageError(option.name +
                       (is_wanted ? " cannot go with --simulate" : " goes with --simulate"));
  }
  return is_wanted;
}

Sweep ScenariosFrom(const Arguments& arguments, const proto::JobSpec& spec,
                    const simulation::Profile& profile) {
  const std::optional<std::string> text = arguments.Text("--sweep");
  if (!text) return {.scenarios = {ScenarioFrom(arguments, spec, profile)}};
  auto [name, list] = SplitAt(*text, '=');
  Sweep sweep{std::string(name)};
  std::ranges::replace_if(sweep.name, [](char byte) { return byte == '_' || byte == ' '; }, '-');
  if (sweep.name == "split") sweep.name = "split-size";
  const bool is_size = sweep.name == "split-size" || sweep.name == "memory";
  if (list.empty() || (!is_size && sweep.name != "workers" && sweep.name != "reducers"))
    RefuseValue(
        "--sweep",
        "workers, reducers, split-size or memory and its values, such as workers=10,100,1000",
        *text);
  while (!list.empty()) {
    if (sweep.labels.size() == kMostSweptValues)
      throw UsageError(fmt::format("--sweep takes at most {} values", kMostSweptValues));
    const auto [value, rest] = SplitAt(list, ',');
    Arguments changed = arguments;
    changed.Set("--" + sweep.name, {sweep.labels.emplace_back(value)});
    sweep.scenarios.push_back(ScenarioFrom(changed, spec, profile));
    sweep.values.push_back(static_cast<double>(ParseSize(value).value_or(0)));
    if (sweep.values.back() == 0) RefuseValue("--sweep", "values from 1", *text);
    list = rest;
  }
  return sweep;
}

std::string DescribeScenario(const Scenario& scenario) {
  std::string text =
      fmt::format("{} of input on {} with {} of memory", FormatSize(scenario.input_bytes),
                  Plural(scenario.workers, "worker"), FormatSize(scenario.memory));
  const auto add_rate = [&](std::string_view what, double rate) {
    text += fmt::format("; {} {}", what,
                        rate == simulation::kUnlimited
                            ? "no limit"
                            : FormatSize(static_cast<uint64_t>(rate)) + "/s");
  };
  add_rate("disks:", scenario.disk);
  add_rate("links:", scenario.link);
  if (scenario.backbone != simulation::kUnlimited) add_rate("backbone:", scenario.backbone);
  return text;
}

}  // namespace faro
