#include "client/spark/reports.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "client/spark/envelope.h"
#include "common/protocol/problem.h"
#include "common/protocol/reporting.h"
#include "common/text/text.h"

namespace faro::spark {
namespace {

TaskId TaskOf(const proto::TaskReport& report) {
  const TaskKind kind = report.kind() == proto::TaskSpec::PLAN  ? TaskKind::kPlan
                        : report.kind() == proto::TaskSpec::MAP ? TaskKind::kMap
                                                                : TaskKind::kReduce;
  return {kJob, kind, report.number()};
}

void ForEachReport(const fs::path& file, auto visit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"),
                                                               std::fclose);
  if (!stream) FailOn(errno, "read", file, Disk::kScratch);
  for (proto::Parcel parcel; ReadEnvelope(stream.get(), parcel);) visit(parcel.report());
}

}  // namespace

bool ReducesReadTheSameMaps(const fs::path& file) {
  std::set<uint64_t> digests;
  ForEachReport(file, [&](const proto::TaskReport& report) {
    if (report.kind() == proto::TaskSpec::REDUCE) digests.insert(report.input_digest());
  });
  return digests.size() <= 1;
}

void Reports::AddIncident(const std::string& text) {
  if (std::cmp_less(status_.incidents_size(), kMostIncidents)) status_.add_incidents(text);
}

void Reports::Take(const proto::TaskReport& report) {
  const proto::TaskResult& result = report.result();
  const TaskId task = TaskOf(report);
  const auto next_worker = static_cast<WorkerId>(workers_.size() + 1);
  const Attempt attempt{result.attempt(), task,
                        workers_.try_emplace(report.slot(), next_worker).first->second};
  Timeline& events = job_.Events();
  events.OnStart(attempt, false, job_.InputOf(task));
  events.Backdate(attempt.id, report.tries() - 1, report.start_us(), report.end_us());
  if (result.has_problem()) {
    events.OnResult(attempt.id, result);
    events.OnSetback(attempt.id, Cause::kFailed);
    events.OnJobFailedBy(attempt.id);
    throw ProblemError(job_.Blame(task, static_cast<int>(report.tries()), ProblemWithLog(result)));
  }
  job_.Commit(attempt, 0, result);
  job_.ShowProgress(status_);
  if (report.tries() > 1)
    AddIncident(fmt::format("{} took Spark {} tries", job_.NameOf(task), report.tries()));
}

void Reports::TakeStep(const fs::path& file, ProgressDisplay& display) {
  std::set<TaskId> reported;
  ForEachReport(file, [&](const proto::TaskReport& report) {
    if (!reported.insert(TaskOf(report)).second) return;
    if (report.result().has_printed()) display.Show(report.result().printed());
    Take(report);
  });
  const uint64_t tasks = uint64_t{status_.map().tasks()} + status_.reduce().tasks();
  if (reported.size() != tasks) {
    throw FatalError(
        fmt::format("Spark finished only {} of {}", reported.size(), Plural(tasks, "task")));
  }
}

}  // namespace faro::spark
