#include <fmt/format.h>

#include "client/commands/commands.h"
#include "client/explain/explain.h"
#include "client/options/job_options.h"
#include "client/options/s3_properties.h"
#include "client/session/cluster_choice.h"
#include "client/session/device_output.h"
#include "client/session/job_watch.h"
#include "client/streaming/advice.h"
#include "client/streaming/hadoop_log.h"
#include "client/streaming/job_properties.h"
#include "client/streaming/job_spec.h"
#include "client/streaming/options.h"
#include "client/trials/check.h"
#include "client/trials/scenario_options.h"
#include "client/trials/simulate.h"
#include "common/errors/error.h"
#include "common/processes/process.h"
#include "common/text/text.h"

namespace faro {
namespace streaming {
namespace {

// They are printed before the job starts, when there is still time to stop it.
Warnings Warn(const Arguments& arguments, const Properties& properties, const Config& config) {
  Warnings warnings;
  for (const auto& list :
       {AdviseOnWording(arguments, properties, config), AdviseOnShuffle(properties, config)}) {
    for (const Advice& advice : list) {
      proto::Warning& warning = *warnings.Add();
      warning.set_code(advice.code);
      warning.set_message(advice.message);
      warning.set_count(1);
      PrintToStderr(DescribeWarning(warning));
    }
  }
  return warnings;
}

int RunAndReport(const ClusterChoice& cluster, proto::JobSpec spec, const Arguments& arguments,
                 const Config& config, ReportFile& report) {
  ReportStyle style = ReportStyleFrom(arguments);
  style.zero_counters = true;
  style.warnings_shown = spec.warnings_size();
  DeviceOutput device(spec, style);

  // A job on a standing cluster outlives a client that is not interrupted from the keyboard.
  Workspace workspace =
      cluster.IsStanding() ? Workspace(cluster.Scratch(), {SIGINT}) : Workspace(cluster.Scratch());
  device.Redirect(workspace, spec);
  std::optional<HadoopLog> log;
  if (Environment("FARO_HADOOP_LOG") == "1") log.emplace(config);
  proto::JobStatus status =
      cluster.Run(spec, log ? ReportStyle{.quiet = true} : style, workspace.Signals(), report,
                  [&](const proto::JobStatus& running) {
                    if (log) log->Show(running);
                  });
  device.Collect(status);
  log ? log->Finish(status, style.warnings_shown) : PrintToStderr(DescribeResult(status, style));
  workspace.Close();
  device.Send();
  if (style.json) PrintToStdout(AsJson(status));
  report.Write(status);
  return ExitStatusOf(status);
}

// Sets up what reaches S3, and leaves out its secrets.
Properties TaskPropertiesFrom(const Arguments& arguments) {
  Properties properties = PropertiesFrom(arguments);
  if (UseS3Properties(properties) && arguments.Has("--cluster")) {
    throw UsageError("a job's fs.s3a properties cannot go with --cluster",
                     "a standing cluster reaches S3 by the AWS variables that it was started with");
  }
  std::erase_if(properties, [](const auto& entry) { return IsS3Secret(entry.first); });
  return properties;
}

// For the commands that only try the job.
proto::JobSpec TrialSpec(Arguments arguments) {
  arguments.Set("-output", {"output"});
  const Properties properties = TaskPropertiesFrom(arguments);
  const Config config = ReadConfig(properties);
  Warn(arguments, properties, config);
  return StreamingSpec(arguments, properties, config);
}

int Check(const Arguments& arguments) { return CheckAndReport(TrialSpec(arguments), arguments); }

int Run(const Arguments& arguments) {
  if (WantsSimulation(arguments)) return SimulateAndReport(TrialSpec(arguments), arguments);
  if (!arguments.Has("-output"))
    throw UsageError("-output is required", "see faro streaming --help");
  const ClusterChoice cluster(arguments);
  const bool explaining = explain::IsWanted(arguments);
  const Properties properties = TaskPropertiesFrom(arguments);
  const Config config = ReadConfig(properties);
  proto::JobSpec spec = StreamingSpec(arguments, properties, config);
  ReportFile report(arguments, spec.output());
  if (arguments.Has("--verbose")) {
    for (const auto& [name, value] : properties) {
      if (!name.starts_with("faro.")) PrintToStderr(Printable(fmt::format("{}={}\n", name, value)));
    }
  }
  const Warnings warnings = Warn(arguments, properties, config);

  if (explaining) return explain::Explain(spec, arguments, warnings);
  *spec.mutable_warnings() = warnings;
  return RunAndReport(cluster, std::move(spec), arguments, config, report);
}

}  // namespace
}  // namespace streaming

Command StreamingCommand() {
  return {.name = "streaming",
          .summary = "Run a Hadoop Streaming job, with Hadoop's arguments",
          .examples =
              "  faro streaming -input logs/ -output out -mapper 'cut -f 2' -reducer 'uniq -c'\n"
              "  faro streaming -files map.py,reduce.py -input data.tsv -output out \\\n"
              "    -mapper 'python3 map.py' -reducer 'python3 reduce.py' -numReduceTasks 4",
          .options = streaming::StreamingOptions(),
          .run = streaming::Run,
          .respell = streaming::DeclaredName};
}

Command CheckStreamingCommand() {
  return {.name = "check-streaming",
          .summary = "As faro check, for a Hadoop Streaming job",
          .examples =
              "  faro check streaming -input sample.txt -mapper ./map.py -reducer ./reduce.py "
              "--expect out",
          .options = CheckOptionsWith({streaming::JobOptions()}),
          .run = streaming::Check,
          .respell = streaming::DeclaredName};
}

}  // namespace faro
