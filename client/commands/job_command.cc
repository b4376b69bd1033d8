#include <fmt/chrono.h>

#include <algorithm>

#include "client/commands/commands.h"
#include "client/options/cluster_options.h"
#include "client/options/job_options.h"
#include "client/report/progress.h"
#include "client/session/job_watch.h"
#include "common/text/text.h"
#include "master/store/job_history.h"
#include "master/store/timeline_file.h"

namespace faro {
namespace {

using proto::JobStatus;

// A cluster that is not running still has its history.
JobHistory HistoryOf(const ClusterFolder& folder) {
  if (!StatEntry(folder.Journal())) throw NotRunning(folder);
  return JobHistory::Read(folder.Journal());
}

proto::JobList ListJobs(const ClusterFolder& folder) {
  auto master = ConnectIfRunning(folder);
  if (master) {
    proto::Request request;
    request.set_list(true);
    return Ask(*master, request).jobs();
  }
  return HistoryOf(folder).List();
}

// The job that was named, or else the latest.
JobId ChosenJob(const Arguments& arguments, const ClusterFolder& folder) {
  if (const auto id = arguments.Number("ID", 1, UINT64_MAX)) return *id;
  const proto::JobList list = ListJobs(folder);
  if (list.jobs().empty()) throw UsageError("the cluster has had no job yet");
  return list.jobs().rbegin()->id();
}

JobStatus EndedStatus(const ClusterFolder& folder, JobId job) {
  const auto status = HistoryOf(folder).Find(job);
  if (!status) throw NoSuchJob(job);
  if (status->state() == JobStatus::RUNNING) throw NotRunning(folder);
  return *status;
}

JobStatus CurrentStatus(const ClusterFolder& folder, JobId job) {
  auto master = ConnectIfRunning(folder);
  return master ? Ask(*master, WatchRequest(job, {})).status() : EndedStatus(folder, job);
}

proto::JobView ViewOf(const ClusterFolder& folder, JobId job) {
  if (auto master = ConnectIfRunning(folder)) return AskForView(*master, job);
  proto::JobView view;
  *view.mutable_status() = EndedStatus(folder, job);
  view.set_timeline(ReadTimelineFile(folder.JobTimeline(job)));
  return view;
}

JobStatus Await(const ClusterFolder& folder, JobId job, const ReportStyle& style, bool kill) {
  auto master = ConnectIfRunning(folder);
  if (!master) return EndedStatus(folder, job);
  if (kill) {
    proto::Request request;
    request.set_kill(job);
    master->Send(request);
  }
  Interrupts none({});
  return Follow(*master, WatchRequest(job, style), style, none);
}

int List(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const proto::JobList list = ListJobs(folder);
  if (std::ranges::count(list.jobs(), JobStatus::RUNNING, &JobStatus::state) != 0 &&
      !folder.Master()) {
    PrintToStderr("warning: the cluster is not running; `faro cluster start` resumes its jobs\n");
  }
  constexpr std::string_view kRow = "{:<5} {:<10} {:<20} {:>9}  {:<12} {}\n";
  std::string text = fmt::format(kRow, "ID", "STATE", "SUBMITTED", "TIME", "NAME", "OUTPUT");
  for (const JobStatus& job : list.jobs()) {
    text += fmt::format(kRow, job.id(), StateName(job.state()),
                        fmt::format("{:%F %T}", fmt::localtime(job.submitted_ms() / 1000)),
                        FormatSeconds(job.elapsed_ms()), Printable(job.name()),
                        Printable(job.output()));
  }
  PrintToStdout(arguments.Has("--json") ? AsJson(list) : text);
  return 0;
}

int ShowJob(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const JobStatus job = CurrentStatus(folder, ChosenJob(arguments, folder));
  const bool running = job.state() == JobStatus::RUNNING;
  PrintToStdout(
      arguments.Has("--json")
          ? AsJson(job)
          : fmt::format("job {}: {}\n{}", job.id(), StateName(job.state()),
                        running ? DescribeProgress(job) + '\n' : DescribeResult(job, {})));
  return 0;
}

int Wait(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const ReportStyle style = ReportStyleFrom(arguments);
  const JobId job = ChosenJob(arguments, folder);
  const ReportFile report(arguments,
                          arguments.Has("--report") ? CurrentStatus(folder, job).output() : "");
  const int exit_status = ReportResult(Await(folder, job, style, false), style);
  if (report.Wanted()) report.WriteView(ViewOf(folder, job));
  return exit_status;
}

int Report(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const proto::JobView view = ViewOf(folder, ChosenJob(arguments, folder));
  const JobId job = view.status().id();
  const std::string path =
      arguments.Text("--output")
          .value_or(::isatty(STDOUT_FILENO) != 0 ? fmt::format("job-{}.html", job) : "-");
  ReportFile("--output", path, view.status().output()).WriteView(view);
  if (path != "-")
    PrintToStderr(fmt::format("wrote the page of job {} to {}\n", job, Printable(path)));
  return 0;
}

int Kill(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const JobStatus job = Await(folder, ChosenJob(arguments, folder), {.quiet = true}, true);
  PrintToStdout(job.state() == JobStatus::KILLED
                    ? fmt::format("job {} was killed\n", job.id())
                    : fmt::format("job {} had already {}\n", job.id(), StateName(job.state())));
  return 0;
}

int Logs(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const JobId job = ChosenJob(arguments, folder);
  if (!HistoryOf(folder).Find(job)) throw NoSuchJob(job);
  for (const fs::path& log : {folder.OlderJobLog(job), folder.JobLog(job)}) {
    if (StatEntry(log)) PrintToStdout(Printable(ReadFile(log)));
  }
  return 0;
}

}  // namespace

Command JobCommand() {
  const OptionGroup folder = ClusterFolderOption();
  const OptionGroup json = {"Options", {{"--json", "", "Print one JSON object"}}};
  const OptionGroup id = {"Options", {{"ID", "ID", "The job (default: the latest)"}}};
  const OptionGroup required_id = {"Options",
                                   {{"ID", "ID", "The job", Option::Count::kOnce, true}}};
  const OptionGroup output = {
      "Options", {{"--output", "FILE", "Where (default: stdout, or job-ID.html on a terminal)"}}};
  return {.name = "job",
          .summary = "List, inspect, await or kill the jobs of a standing cluster",
          .examples = "  faro job list\n  faro job wait 3",
          .subcommands = {{"list", "List its jobs", "  faro job list", {folder, json}, List},
                          {"status",
                           "Show a job's progress or result",
                           "  faro job status 3 --json",
                           {id, folder, json},
                           ShowJob},
                          {"wait",
                           "Wait for a job, and exit with its status",
                           "  faro job wait 3",
                           {id, folder, ReportOptions()},
                           Wait},
                          {"kill",
                           "End a job, leaving no output",
                           "  faro job kill 3",
                           {required_id, folder},
                           Kill},
                          {"logs",
                           "Print a job's events, and what its tasks printed",
                           "  faro job logs 3",
                           {id, folder},
                           Logs},
                          {"report",
                           "Write a job's page as one HTML file",
                           "  faro job report 3 --output job.html",
                           {id, folder, output},
                           Report}}};
}

}  // namespace faro
