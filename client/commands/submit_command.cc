#include <fmt/format.h>

#include "client/commands/commands.h"
#include "client/options/cluster_options.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/session/device_output.h"
#include "client/session/job_watch.h"
#include "client/session/machine.h"

namespace faro {
namespace {

int Submit(const Arguments& arguments) {
  const ReportStyle style = ReportStyleFrom(arguments);
  proto::JobSpec spec = JobSpecFrom(arguments);
  ReportFile report(arguments, spec.output());
  DeviceOutput device(spec, style);
  if (device.IsWanted() && arguments.Has("--detach"))
    throw UsageError("--detach does not wait for output to print", "give --output a folder");
  if (report.Wanted() && arguments.Has("--detach")) {
    throw UsageError("--report cannot go with --detach",
                     "later, run: faro job wait ID --report FILE");
  }
  Channel master = ConnectToRunning(ClusterFolderFrom(arguments));
  if (arguments.Has("--detach")) {
    proto::Reply reply = Ask(master, SubmitRequest(spec, style));
    while (!reply.has_status()) reply = ReceiveReply(master);
    PrintToStdout(style.json ? AsJson(reply.status()) : fmt::format("{}\n", reply.status().id()));
    return 0;
  }
  // Only Ctrl-C means that the user wants the job ended. If we die in any other way, it runs on.
  Workspace workspace(DefaultSize({}).scratch(), {SIGINT});
  device.Redirect(workspace, spec);
  proto::JobStatus status = Follow(master, SubmitRequest(spec, style), style, workspace.Signals());
  device.Collect(status);
  workspace.Close();
  device.Send();
  const int exit_status = ReportResult(status, style);
  report.Collect(master, status);
  report.Write(status);
  return exit_status;
}

}  // namespace

Command SubmitCommand() {
  return {.name = "submit",
          .summary = "Run a job on a standing cluster",
          .examples =
              "  faro submit wordcount --input books/ --output counts\n"
              "  id=$(faro submit my_job.cc --input logs/ --output out --detach)",
          .options = {ClusterFolderOption(),
                      {"Options", {{"--detach", "", "Print the job's ID, and do not wait"}}},
                      JobChoiceOptions(),
                      InputOptions(false),
                      OutputOptions(),
                      ExecutionOptions(),
                      ReportOptions()},
          .run = Submit};
}

}  // namespace faro
