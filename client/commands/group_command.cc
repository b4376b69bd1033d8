// `faro group`: it hands its query to the job in query/, and its table to a file or a pipe.

#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>
#include <map>

#include "client/commands/commands.h"
#include "client/commands/group_query.h"
#include "client/explain/explain.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/session/cluster_choice.h"
#include "client/session/device_output.h"
#include "client/session/input_copies.h"
#include "client/trials/scenario_options.h"
#include "client/trials/simulate.h"
#include "common/processes/process.h"
#include "common/text/text.h"

namespace faro {
namespace {

OptionGroup GroupFileOptions() {
  OptionGroup group = TableOptionsOfQuery();
  group.options.insert(
      group.options.begin() + 1,
      {{"--output", "FILE",
        "Write this instead of stdout; x.csv.gz or x.parquet is as its name says, and x/ is a "
        "folder of parts"},
       {"--partition-by", "COLUMNS",
        "Make --output a folder, with one like day=2024-03-01 for each value",
        Option::Count::kRepeated},
       {"--overwrite-partitions", "", "Replace only those of its folders that this run writes"},
       // These two are for the Python package.
       {"--modules", "PATH", "", Option::Count::kRepeated},
       {"--events", "", ""}});
  return group;
}

void SetPartitions(const Arguments& arguments, proto::JobSpec& spec) {
  if (arguments.Has("--partition-by")) spec.set_partitions(proto::PARTITIONED);
  if (!arguments.Has("--overwrite-partitions")) return;
  if (!arguments.Has("--partition-by"))
    throw UsageError("--overwrite-partitions only goes with --partition-by");
  if (spec.overwrite()) {
    throw UsageError("--overwrite deletes the folders that --overwrite-partitions would keep",
                     "give one of them");
  }
  spec.set_overwrite(true);
  spec.set_partitions(proto::REPLACES_ITS_OWN);
}

// Executors may lack the user's folders. A place that ends in a slash stands for the modules and
// packages in it, and any other is one itself.
void ShipModules(const std::vector<std::string>& places, proto::JobSpec& spec) {
  std::map<fs::path, fs::path> modules;  // By name. As in Python, the first has it.
  for (const std::string& text : places) {
    const fs::path place = text;
    std::error_code error;
    if (place.has_filename()) {
      modules.try_emplace(place.filename(), place);
      continue;
    }
    for (const fs::path& entry : fs::directory_iterator(place, error)) {
      if (fs::is_regular_file(entry.extension() == ".py" ? entry : entry / "__init__.py", error))
        modules.try_emplace(entry.filename(), entry);
    }
  }
  for (const auto& [name, path] : modules) spec.add_side_files()->set_path(path);
}

// The job's tasks call functions in the user's own Python, and from the user's folder.
void AddPython(const Arguments& arguments, proto::Query& query, proto::JobSpec& spec) {
  const std::string wanted = Environment("FARO_PYTHON", "python3");
  const std::optional<fs::path> python = FindProgram(wanted, Environment("PATH"));
  if (!python) {
    throw UsageError(fmt::format("--apply needs Python, and there is no {}", ShellQuote(wanted)),
                     "put python3 on the PATH, or name an interpreter in FARO_PYTHON");
  }
  query.set_python(fs::absolute(*python));
  query.set_python_folder(spec.client_folder());
  query.set_skips_bad_records(spec.skip_bad_records() != 0);
  std::vector<std::string> module_places = arguments.All("--modules");
  for (const proto::Operator& op : query.operators()) {
    const std::string& function = op.apply().function();
    if (function.empty()) continue;
    if (function.ends_with(".pickle")) {  // From the package.
      spec.add_side_files()->set_path(function);
    } else {
      module_places.push_back(fs::absolute(function).parent_path() / "");
    }
  }
  if (arguments.Text("--engine") == "spark") ShipModules(module_places, spec);
}

proto::JobSpec GroupSpec(const Arguments& arguments, const std::string& output) {
  proto::JobSpec spec = ExecutionFrom(arguments);
  if (arguments.Has("--query")) spec.clear_command();  // The Python package wrote it.
  proto::Query query = QueryFrom(arguments);
  if (std::ranges::any_of(query.operators(), &proto::Operator::has_apply))
    AddPython(arguments, query, spec);
  SetQuery(arguments, query, spec);
  SetPartitions(arguments, spec);
  spec.set_output(output);
  spec.set_one_file(!arguments.Has("--partition-by") && !output.ends_with('/'));
  spec.set_output_is_printed(IsDevice(output));
  SetOutputForm(arguments, spec);
  return spec;
}

std::string DescribeUnmatched(const proto::JobStatus& status) {
  std::string text;
  for (const proto::Counter& counter : status.counters()) {
    if (counter.group() == "join" && ExitStatusOf(status) == 0)
      text += fmt::format("{}: {}\n", Printable(counter.name()), FormatCount(counter.value()));
  }
  return text;
}

int RunGroup(const Arguments& arguments) {
  const std::string output = arguments.Text("--output").value_or("-");
  proto::JobSpec spec = GroupSpec(arguments, output);
  if (WantsSimulation(arguments)) return SimulateAndReport(spec, arguments);
  if (arguments.Has("--reducers"))
    throw UsageError("faro group takes --reducers only with --simulate",
                     "it chooses the number itself");
  if (explain::IsWanted(arguments)) return explain::Explain(spec, arguments);
  ReportStyle style = ReportStyleFrom(arguments);
  style.silent_start = true;
  style.events = arguments.Has("--events");
  if (style.events) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  DeviceOutput device(spec, style);
  if (device.IsWanted() && !spec.one_file())
    throw UsageError("--partition-by writes a folder", "add --output DIR");
  const ClusterChoice cluster(arguments);
  ReportFile report(arguments, output);

  Workspace workspace(cluster.Scratch());
  device.Redirect(workspace, spec);
  CopyInputs(arguments, cluster.Memory(), workspace, spec);
  proto::JobStatus status = cluster.Run(spec, style, workspace.Signals(), report);
  device.Collect(status);
  workspace.Close();

  PrintToStderr(DescribeResult(status, {.quiet = true}));
  if (!style.quiet) PrintToStderr(DescribeIncidents(status) + DescribeUnmatched(status));
  if (!style.quiet && !device.IsWanted() && ExitStatusOf(status) == 0) {
    const std::string files = spec.one_file() ? "" : Plural(status.part_files(), "file") + " in ";
    PrintToStderr(fmt::format("wrote {} to {}{}\n", Plural(status.written_records(), "row"), files,
                              Printable(output)));
  }
  device.Send();
  if (style.events) PrintToStdout(AsEvent(status));
  if (style.json) PrintToStdout(AsJson(status));
  report.Write(status);
  return ExitStatusOf(status);
}

}  // namespace

Command GroupCommand() {
  std::vector<OptionGroup> options = StepOptions();
  options.insert(options.end(),
                 {GroupFileOptions(), InputOptions(), OutputOptions(), ExecutionOptions(),
                  ClusterChoice::Options(), spark::EngineOptions(), ReportOptions(),
                  explain::OptionsWithSwitch(), SimulationOptionsWithSwitch()});
  options.back().options.push_back({"--reducers", "N", "How many reducers to simulate"});
  return {
      .name = "group",
      .summary = "Group and sort the rows of CSV, JSON Lines or Parquet files, of any size",
      .examples =
          "  faro group sales.csv --by store --sort amount:desc --top 3\n"
          "  faro group clicks.csv --by user --sort ts --session 30m --agg "
          "n=count,span:ts,distinct:page\n"
          "  faro group clicks.csv --where event=view --by ts:day,page --agg median:ms,p95:ms\n"
          "  faro group orders.csv --add 'total=price * qty' --filter 'total > 100' --by shop "
          "--agg sum:total\n"
          "  faro group payments.csv --by visitor --sort time --start debt=0 --scan "
          "'debt=greatest(0, debt + cents)'\n"
          "  faro group changes.jsonl --by id --sort lsn:desc --top 1 --having 'op!=D'\n"
          "  faro group trades.csv --by symbol --sort time --as-of quotes.csv --output "
          "priced.parquet\n"
          "  faro group events.csv --by visitor --sort time --apply debts.py:peak_debt\n"
          "  faro group clicks.csv --by user --sort ts --exec 'python3 funnel.py'\n"
          "  faro group clicks.csv.gz --by user --agg n=count --then --by n:num --agg users=count",
      .options = std::move(options),
      .run = RunGroup};
}

}  // namespace faro
