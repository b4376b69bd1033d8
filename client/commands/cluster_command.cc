#include <fmt/format.h>

#include <csignal>

#include "client/commands/commands.h"
#include "client/options/cluster_options.h"
#include "client/report/report.h"
#include "client/session/master_link.h"
#include "common/text/text.h"

namespace faro {
namespace {

constexpr std::chrono::seconds kPatience{60};

proto::ClusterStatus AskForSize(Channel master, uint32_t workers) {
  proto::Request request;
  request.set_size(workers);
  master.SetTimeout(kPatience);
  return Ask(master, request).cluster();
}

std::string Headline(const proto::ClusterStatus& cluster, const ClusterFolder& folder) {
  return fmt::format("{} of {} at 127.0.0.1:{} (master {}), in {}\n",
                     Plural(cluster.size().workers(), "worker"),
                     FormatSize(cluster.size().memory()), cluster.port(), cluster.pid(),
                     Printable(folder.Path().string()));
}

std::string PageLine(const proto::ClusterStatus& cluster) {
  return fmt::format("job page: {}\n", cluster.page());
}

int PrintCluster(const Arguments& arguments, const proto::ClusterStatus& cluster,
                 const std::string& text) {
  PrintToStdout(arguments.Has("--json") ? AsJson(cluster) : text);
  return 0;
}

int Start(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  proto::MasterConfig config = MasterConfigFrom(arguments);
  config.set_folder(folder.Path());
  config.set_owner(static_cast<int>(arguments.Number("--owner", 1, INT32_MAX).value_or(0)));
  folder.Create();
  const Fd lock = LockForChange(folder);

  // A master that has just been killed may still hold its lock, but answers nothing.
  if (const auto pid = folder.Master()) {
    try {
      const proto::ClusterStatus cluster = AskForSize(ConnectTo(folder), 0);
      proto::ClusterSize wanted = cluster.size();
      wanted.MergeFrom(config.given());
      if (wanted.SerializeAsString() != cluster.size().SerializeAsString()) {
        PrintToStderr(
            "warning: the running cluster keeps its own options; resize it, or stop it first\n");
      }
      return PrintCluster(arguments, cluster,
                          "already running: " + Headline(cluster, folder) + PageLine(cluster));
    } catch (const Error&) {
      if (!AwaitExit(*pid, std::chrono::seconds(2))) throw;
    }
  }

  File crash_log = File::OpenToAppend(folder.CrashLog(), Disk::kCluster);
  if (static_cast<uint64_t>(crash_log.Stat().st_size) > kMiB) crash_log.Truncate(0);
  StartedMaster(config, crash_log.Descriptor()).process->Release();
  const proto::ClusterStatus cluster = AskForSize(ConnectTo(folder), 0);
  return PrintCluster(arguments, cluster,
                      "started " + Headline(cluster, folder) + PageLine(cluster));
}

int ShowCluster(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const proto::ClusterStatus cluster = AskForSize(ConnectToRunning(folder), 0);
  std::string text =
      Headline(cluster, folder) + PageLine(cluster) + "WORKER  PID      STATE      TASK\n";
  for (const proto::WorkerStatus& worker : cluster.workers()) {
    text += fmt::format("{:<8}{:<9}{:<11}{}\n", worker.id(), worker.pid(), worker.state(),
                        worker.job() == 0 ? "-"
                                          : fmt::format("job {}, {} {}", worker.job(),
                                                        worker.task_kind(), worker.task_number()));
  }
  return PrintCluster(arguments, cluster, text);
}

int Resize(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const auto workers = static_cast<uint32_t>(arguments.Number("N", 1, kMaxWorkers).value_or(0));
  const proto::ClusterStatus cluster = AskForSize(ConnectToRunning(folder), workers);
  const auto leaving = static_cast<uint64_t>(cluster.workers_size()) -
                       std::min<uint64_t>(workers, static_cast<uint64_t>(cluster.workers_size()));
  return PrintCluster(
      arguments, cluster,
      "resized to " + Headline(cluster, folder) +
          (leaving == 0 ? ""
                        : fmt::format("{} more will leave once no job needs them\n", leaving)));
}

int Stop(const Arguments& arguments) {
  const ClusterFolder folder = ClusterFolderFrom(arguments);
  const Fd lock = LockForChange(folder);
  const auto pid = folder.Master();
  if (!pid) {
    PrintToStdout(fmt::format("no cluster is running in {}\n", Printable(folder.Path().string())));
    return 0;
  }
  // By signal, so that it also works on a master of another release, or one that has been frozen.
  if (*pid <= 0 || ::kill(*pid, SIGTERM) != 0) {
    throw FatalError("cannot signal the master of " + folder.Path().string(),
                     "stop it as the user, and in the container, that started it");
  }
  ::kill(*pid, SIGCONT);
  if (!AwaitExit(*pid, kPatience)) {
    throw FatalError(fmt::format("the master, process {}, is still stopping after a minute", *pid),
                     "wait, or end it with kill -9; the next start clears up after it");
  }
  PrintToStdout(fmt::format("stopped the cluster in {}\n", Printable(folder.Path().string())));
  return 0;
}

}  // namespace

Command ClusterCommand() {
  const OptionGroup folder = ClusterFolderOption();
  const OptionGroup json = {"Options",
                            {{"--json", "", "Print the cluster's status as one JSON object"}}};
  const OptionGroup owner = {"Cluster options",
                             {{"--owner", "PID", "Stop the cluster when this process ends"}}};
  const OptionGroup size = {"Options",
                            {{"N", "N", "How many workers to have", Option::Count::kOnce, true}}};
  return {
      .name = "cluster",
      .summary = "Start, inspect, resize or stop a standing cluster",
      .examples = "  faro cluster start --workers 4\n  faro cluster stop",
      .subcommands = {
          {"start",
           "Start it, and resume any jobs that it left unfinished",
           "  faro cluster start --workers 4 --memory 1G",
           {folder, json, ClusterOptions(), owner},
           Start},
          {"status",
           "Show its master, its workers and their tasks",
           "  faro cluster status --json",
           {folder, json},
           ShowCluster},
          {"resize",
           "Add workers, or drain them",
           "  faro cluster resize 8",
           {size, folder, json},
           Resize},
          {"stop", "Kill its jobs, and end its processes", "  faro cluster stop", {folder}, Stop}}};
}

}  // namespace faro
