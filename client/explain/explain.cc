#include "client/explain/explain.h"

#include <fmt/format.h>

#include "client/explain/follow_key.h"
#include "client/explain/story_output.h"
#include "client/explain/trace_reader.h"
#include "client/options/job_options.h"
#include "client/session/cluster_choice.h"
#include "client/session/input_copies.h"
#include "common/processes/process.h"
#include "common/protocol/input_file.h"

namespace faro::explain {
namespace {

constexpr uint64_t kDefaultLimit = 100;
constexpr uint64_t kHighestLimit = 100'000;

bool WantsColour() {
  return ::isatty(STDOUT_FILENO) != 0 && Environment("TERM") != "dumb" &&
         Environment("NO_COLOR").empty();
}

struct Outcome {
  proto::JobStatus status;
  Stories stories;
};

void NameFiles(const proto::JobSpec& spec, const proto::Place& failure, Story& story) {
  for (Event& event : story.events) {
    if (event.file.empty()) continue;
    event.file = ShownPath(spec, event.file);
    event.failed = event.line == failure.line() && event.file == failure.path();
  }
}

Outcome RunTraced(proto::JobSpec& spec, const Arguments& arguments, ReportFile& report) {
  const ClusterChoice cluster(arguments);
  Workspace workspace(cluster.Scratch());
  proto::Trace& trace = *spec.mutable_trace();
  trace.set_limit(arguments.Number("--limit", 1, kHighestLimit).value_or(kDefaultLimit));
  trace.set_folder(workspace.Folder() / "trace");
  trace.set_comparisons(arguments.Has("--comparisons"));
  MakeFolder(trace.folder(), Disk::kScratch);
  spec.set_output(
      workspace.Folder() /
      ("output" + (spec.one_file() ? '-' + fs::path(spec.output()).filename().native() : "")));
  spec.set_no_sync(true);
  spec.set_check_all(true);
  spec.set_no_backup_tasks(true);  // So a task's last attempt is the one that counted.
  CopyInputs(arguments, cluster.Memory(), workspace, spec);

  ReportStyle style = ReportStyleFrom(arguments);
  style.silent_start = true;
  proto::JobStatus status = cluster.Run(spec, style, workspace.Signals(), report);
  status.clear_output();

  Stories stories =
      status.state() == proto::JobStatus::KILLED ? Stories() : ReadStories(trace.folder());
  stories.resize(status.step() + 1);
  // In a job that failed, some of them may not have started.
  stories.back().maps = status.map().tasks();
  stories.back().job.set_reducers(status.reduce().tasks());
  for (Story& story : stories) story.with_comparisons = trace.comparisons();
  for (Story& story : stories) NameFiles(spec, status.problem().place(), story);
  return {std::move(status), std::move(stories)};
}

}  // namespace

OptionGroup Options() {
  return {"Explain options",
          {{"--limit", "N",
            fmt::format("Read only the first N lines or rows (default {})", kDefaultLimit)},
           {"--comparisons", "", "Show each comparator call, or the key bytes that decided"},
           {"--key", "TEXT", "Follow only the records with this key, or this field of it"}}};
}

OptionGroup OptionsWithSwitch() {
  OptionGroup group = Options();
  group.options.insert(group.options.begin(),
                       {"--explain", "", "Write no output, and show each stage instead"});
  return group;
}

bool IsWanted(const Arguments& arguments) {
  if (arguments.Has("--explain")) return true;
  for (const Option& option : Options().options) {
    if (arguments.Has(option.name)) throw UsageError(option.name + " only goes with --explain");
  }
  return false;
}

int Explain(proto::JobSpec spec, const Arguments& arguments, const Warnings& advice) {
  ReportFile report(arguments, "");
  auto [status, stories] = RunTraced(spec, arguments, report);
  const bool succeeded = status.state() == proto::JobStatus::SUCCEEDED;
  if (const auto key = arguments.Text("--key"); key && succeeded) {
    FollowKey(*key, stories);
    stories[0].followed_key = key;
  }

  const bool json = arguments.Has("--json");
  const bool has_text = !json && (succeeded || !stories[0].events.empty());
  if (has_text) PrintToStdout(AsText(stories, status, WantsColour()));
  const std::string trouble = DescribeResult(status, {.quiet = true});
  if (!trouble.empty()) PrintToStderr((has_text ? "\n" : "") + trouble);

  status.mutable_warnings()->MergeFrom(advice);
  if (json) PrintToStdout(AsJson(stories, status));
  if (report.Wanted()) report.Write(status, AsPageJson(stories, status));
  return ExitStatusOf(status);
}

}  // namespace faro::explain
