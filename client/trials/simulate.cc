#include "client/trials/simulate.h"

#include <fmt/format.h>

#include <cmath>

#include "client/options/job_options.h"
#include "client/page/report_file.h"
#include "client/report/profile_json.h"
#include "client/trials/profiler.h"
#include "client/trials/scenario_options.h"
#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "master/simulation/simulation.h"
#include "master/simulation/step_model.h"

namespace faro {
namespace {

// It refuses what is wrong with the options, or too large, before any time goes into measuring.
uint32_t CheckOptions(const Arguments& arguments, const proto::JobSpec& spec) {
  const simulation::Profile unknown{
      .workers = simulation::kMostWorkers, .memory = kDefaultMemory, .steps = {{}}};
  uint32_t most_workers = 0;
  for (const simulation::Scenario& scenario : ScenariosFrom(arguments, spec, unknown).scenarios) {
    const uint64_t largest_split =
        scenario.spec.split_size() != 0 ? std::max(scenario.spec.split_size(), 64 * kKiB) : kGiB;
    simulation::ExpectFewEnoughMaps(
        std::ceil(static_cast<double>(scenario.input_bytes) / static_cast<double>(largest_split)));
    most_workers = std::max(most_workers, scenario.workers);
  }
  return most_workers;
}

simulation::Profile ProfileFor(const proto::JobSpec& spec, const Arguments& arguments,
                               Warnings& warnings) {
  const uint32_t workers = CheckOptions(arguments, spec);
  const std::optional<std::string> saved = arguments.Text("--save-profile");
  if (saved) ExpectRoomForProfile(*saved);
  simulation::Profile profile;
  if (const auto path = arguments.Text("--profile")) {
    profile = ReadProfile(*path);
  } else {
    Arguments for_this_machine = arguments;
    for_this_machine.Remove("--workers");
    TrialRunner runner(spec, for_this_machine);
    if (!arguments.Has("--quiet"))
      PrintToStderr(fmt::format("measuring {} on {}\n", Printable(spec.name()),
                                FormatSize(runner.InputBytes())));
    profile = MeasureJob(runner, workers, warnings);
  }
  if (saved) WriteProfile(profile, *saved);
  return profile;
}

void AddPoint(const proto::JobStatus& status, const Sweep& sweep, proto::Simulation& all) {
  const auto number = static_cast<size_t>(all.sweep_size());
  proto::Simulation::Point& point = *all.add_sweep();
  point.set_label(sweep.labels[number]);
  point.set_value(sweep.values[number]);
  point.set_succeeded(status.state() == proto::JobStatus::SUCCEEDED);
  point.set_seconds(static_cast<double>(status.elapsed_ms()) / 1000);
  point.set_shuffled_bytes(status.simulation().shuffled_bytes());
  point.set_wasted_seconds(status.simulation().wasted_seconds());
  point.set_bound_by(status.simulation().bound_by());
}

std::string FormatTime(double seconds) {
  return FormatSeconds(static_cast<uint64_t>(std::llround(1000 * seconds)));
}

std::string DescribeSweep(const proto::Simulation& simulation) {
  constexpr std::string_view kRow = "  {:>10}  {:>14}  {:>10}  {:>12}  {}\n";
  std::string text =
      fmt::format("Simulated, for each value of {}:\n", simulation.swept()) +
      fmt::format(kRow, simulation.swept(), "time", "shuffled", "thrown away", "bound by");
  for (const proto::Simulation::Point& point : simulation.sweep()) {
    text += fmt::format(
        kRow, point.label(), point.succeeded() ? FormatTime(point.seconds()) : "failed",
        FormatSize(point.shuffled_bytes()), FormatTime(point.wasted_seconds()), point.bound_by());
  }
  return text;
}

uint64_t CountOf(const proto::JobStatus& status, std::string_view name) {
  const auto counter = std::ranges::find(status.counters(), name, &proto::Counter::name);
  return counter == status.counters().end() ? 0 : static_cast<uint64_t>(counter->value());
}

std::string DescribeSimulation(const proto::JobStatus& status) {
  constexpr int kMostIncidentsShown = 5;
  const proto::Simulation& simulation = status.simulation();
  std::string text =
      fmt::format("Simulated: {}, {}\n", Printable(status.name()), simulation.setting());
  const auto add = [&](const std::string& label, const std::string& value) {
    text += fmt::format("  {:<14}{}\n", label, value);
  };
  add(status.has_problem() ? "failed after" : "time",
      FormatSeconds(status.elapsed_ms()) + " (simulated)");
  for (const proto::Simulation::Phase& phase : simulation.phases()) {
    add(status.steps() > 1 ? fmt::format("  {} {}", phase.name(), phase.step() + 1)
                           : "  " + phase.name(),
        fmt::format("{}, {}", FormatTime(phase.seconds()), Plural(phase.tasks(), "task")));
  }
  add("shuffled", FormatSize(simulation.shuffled_bytes()));
  add("thrown away",
      fmt::format("{} of workers' time, {:.1f}% of all", FormatTime(simulation.wasted_seconds()),
                  100 * simulation.wasted_seconds() / std::max(simulation.work_seconds(), 1e-9)));
  add("bound by", fmt::format("{}: {}", simulation.bound_by(), simulation.evidence()));
  if (status.incidents_size() <= kMostIncidentsShown) {
    for (const std::string& incident : status.incidents()) add("on the way", incident);
  } else {
    add("on the way", fmt::format("{} lost, {} run again, {} started",
                                  Plural(CountOf(status, "Lost workers"), "worker"),
                                  Plural(CountOf(status, "Retried tasks"), "task"),
                                  Plural(CountOf(status, "Backup tasks"), "backup")));
  }
  return simulation.sweep().empty() ? text : text + DescribeSweep(simulation);
}

}  // namespace

int SimulateAndReport(const proto::JobSpec& spec, const Arguments& arguments) {
  const ReportStyle style = ReportStyleFrom(arguments);
  const ReportFile report(arguments, "");
  Warnings warnings;
  const simulation::Profile profile = ProfileFor(spec, arguments, warnings);
  const Sweep sweep = ScenariosFrom(arguments, spec, profile);
  proto::JobView view;
  proto::Simulation swept;
  for (const simulation::Scenario& scenario : sweep.scenarios) {
    view = simulation::Simulate(profile, scenario);
    if (!sweep.name.empty()) AddPoint(view.status(), sweep, swept);
  }
  proto::JobStatus& status = *view.mutable_status();
  status.set_command(arguments.CommandLine());
  swept.set_swept(sweep.name);
  swept.set_setting(DescribeScenario(sweep.scenarios.back()));
  status.mutable_simulation()->MergeFrom(swept);
  status.mutable_warnings()->MergeFrom(warnings);
  if (status.has_problem())
    status.mutable_problem()->set_message("in the simulation, " + status.problem().message());

  if (!style.quiet) (style.json ? PrintToStderr : PrintToStdout)(DescribeSimulation(status));
  const int exit_status = ReportResult(status, {.json = style.json, .quiet = true});
  report.WriteView(view);
  return exit_status;
}

}  // namespace faro
