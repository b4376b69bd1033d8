#include "master/job/incidents.h"

#include <fmt/format.h>

#include "common/text/text.h"

namespace faro {
namespace {

std::vector<std::string> CountersOfFailure(const TaskId& task, Cause cause) {
  if (cause != Cause::kFailed && cause != Cause::kTimedOut && cause != Cause::kFatal) return {};
  return {task.kind == TaskKind::kReduce ? "Failed reduce tasks" : "Failed map tasks"};
}

}  // namespace

std::string NameOfTask(const TaskId& task, uint32_t step, uint32_t steps) {
  const std::string of_step = steps > 1 ? fmt::format(" of step {}", step + 1) : "";
  if (task.kind == TaskKind::kPlan) return "the planning task" + of_step;
  return fmt::format("{} task {}{}", task.kind == TaskKind::kMap ? "map" : "reduce", task.number,
                     of_step);
}

std::string OnWorker(const std::string& task, WorkerId worker) {
  return fmt::format("{} on worker {}", task, worker);
}

std::vector<std::string> CountersOf(const action::Start& start) {
  std::vector<std::string> counters;
  if (start.attempt.task.kind == TaskKind::kMap) counters.emplace_back("Launched map tasks");
  if (start.attempt.task.kind == TaskKind::kReduce) counters.emplace_back("Launched reduce tasks");
  if (start.backup) counters.emplace_back("Backup tasks");
  return counters;
}

std::vector<std::string> CountersOf(const action::Retry& retry) {
  std::vector<std::string> counters = CountersOfFailure(retry.attempt.task, retry.cause);
  counters.emplace_back("Retried tasks");
  if (retry.cause == Cause::kInputLost) counters.emplace_back("Failed Shuffles");
  return counters;
}

std::vector<std::string> CountersOf(const action::FailJob& fail) {
  return CountersOfFailure(fail.attempt.task, fail.cause);
}

std::string DescribeCause(Cause cause) {
  switch (cause) {
    case Cause::kWorkerLost:
      return "its worker was lost";
    case Cause::kPreempted:
      return "another job needed its worker";
    case Cause::kOutputLost:
      return "a reducer could not get its output whole";
    case Cause::kInputChanged:
      return "a map that it had read gave other output";
    default:
      return {};
  }
}

std::string DescribeBackup(const std::string& task, WorkerId worker) {
  return fmt::format("{} was slow, so worker {} started a backup", task, worker);
}

std::string DescribeOutrun(const std::string& attempt) {
  return attempt + " was stopped: its other attempt finished first";
}

std::string DescribeRetry(const std::string& attempt, const std::string& why) {
  return fmt::format("{} was run again: {}", attempt, why);
}

std::string DescribeLoss(WorkerId worker, const std::string& how) {
  return fmt::format("worker {} {}, and was replaced", worker, how);
}

std::string DescribeLostMaps(WorkerId worker, uint64_t maps) {
  return fmt::format("the output of {} was lost with worker {}, to be made again",
                     Plural(maps, "finished map task"), worker);
}

std::string DescribeSetAside(WorkerId worker) {
  return fmt::format("worker {} kept failing tasks that others could do, and was set aside",
                     worker);
}

}  // namespace faro
