#include "client/commands/commands.h"
#include "client/options/cluster_options.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/session/cluster_choice.h"
#include "client/session/device_output.h"
#include "client/session/input_copies.h"

namespace faro {
namespace {

int Run(const Arguments& arguments) {
  const ClusterChoice cluster(arguments);
  proto::JobSpec spec = JobSpecFrom(arguments);
  const ReportStyle style = ReportStyleFrom(arguments);
  ReportFile report(arguments, spec.output());
  DeviceOutput device(spec, style);
  Workspace workspace(cluster.Scratch());
  device.Redirect(workspace, spec);
  CopyInputs(arguments, cluster.Memory(), workspace, spec);
  proto::JobStatus status = cluster.Run(spec, style, workspace.Signals(), report);
  device.Collect(status);
  workspace.Close();
  device.Send();
  const int exit_status = ReportResult(status, style);
  report.Write(status);
  return exit_status;
}

}  // namespace

Command RunCommand() {
  return {.name = "run",
          .summary = "Run a job on a cluster that lasts as long as it does",
          .examples =
              "  faro run max-temp --input weather.txt --output out\n"
              "  faro run my_job.cc --input logs/ --output out -D top=3 --workers 4\n"
              "  zcat events.gz | faro run my_job.cc --input - --output out --compress zstd",
          .options = {JobChoiceOptions(), InputOptions(), OutputOptions(), ExecutionOptions(),
                      ClusterOptions(), spark::EngineOptions(), ReportOptions()},
          .run = Run};
}

}  // namespace faro
