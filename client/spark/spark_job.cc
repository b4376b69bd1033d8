#include "client/spark/spark_job.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "client/progress.h"
#include "client/spark/driver.h"
#include "client/spark/envelope.h"
#include "client/spark/lone_task.h"
#include "common/protocol/problem.h"
#include "common/protocol/reporting.h"
#include "common/text/text.h"
#include "master/job_storage.h"
#include "proto/spark.pb.h"

namespace faro::spark {
namespace {

using proto::JobStatus;
using proto::TaskSpec;

constexpr JobId kJob = 1;

class SparkRun {
 public:
  SparkRun(ActiveJob& job, fs::path work_folder, uint64_t memory, JobStatus& status)
      : job_(job), work_folder_(std::move(work_folder)), memory_(memory), status_(status) {}

  // Returns false if it was interrupted. Throws Error if the job has failed.
  bool Run(const Target& target, const ReportStyle& style, Interrupts& interrupts,
           const OnProgress& on_progress) {
    ProgressDisplay display(style);
    const auto show = [&](uint32_t maps, uint32_t reduces) {
      SetDone(maps, *status_.mutable_map());
      SetDone(reduces, *status_.mutable_reduce());
      StampElapsed(status_);
      display.ShowNews(status_);
      display.Show(status_);
      if (on_progress) on_progress(status_);
    };
    const auto log = [&](std::string_view line) {
      if (style.verbose) display.Note(line);
    };
    for (std::optional<Driver> driver; Plan(interrupts);
         job_.BeginNextStep([](const auto& /*finished*/) {})) {
      Prepare();
      show(0, 0);
      if (!driver) {
        driver.emplace(target,
                       Submission{job_.Spec().name(), job_.Folder(), work_folder_,
                                  !job_.Spec().no_backup_tasks()},
                       Listener{show, log});
      }
      if (!driver->RunStep(status_.reduce().tasks(), interrupts)) break;
      TakeReports(display);
      if (job_.IsLastStep()) return true;
    }
    return false;
  }

 private:
  static void SetDone(uint32_t done, proto::PhaseProgress& phase) {
    phase.set_done(std::min(done, phase.tasks()));
    phase.set_fraction(static_cast<float>(phase.done()) /
                       static_cast<float>(std::max(phase.tasks(), 1U)));
  }

  TaskSpec TaskFor(TaskKind kind, uint32_t number = 0) const {
    return job_.TaskFor({1, {kJob, kind, number}});
  }

  void Commit(const TaskId& task, uint32_t tries, const proto::TaskResult& result) {
    if (result.has_problem()) throw ProblemError(job_.Blame(task, tries, ProblemWithLog(result)));
    const Attempt attempt{result.attempt(), task};
    job_.Events().OnStart(attempt, false, {});
    job_.Commit(attempt, 0, result);
    job_.ShowProgress(status_);
  }

  // It runs here, since what it unpacks has to be shipped.
  bool Plan(Interrupts& interrupts) {
    TaskSpec task = TaskFor(TaskKind::kPlan);
    task.set_scratch_folder(work_folder_ / "plan");
    task.set_memory(memory_);
    bool interrupted = false;
    const proto::TaskResult result = RunAlone(std::move(task), job_.Spec().task_timeout_ms(), [&] {
      return interrupted = interrupted || interrupts.Pending();
    });
    if (!interrupted) Commit({kJob, TaskKind::kPlan}, 1, result);
    return !interrupted;
  }

  void Prepare() const {
    proto::SparkStep shared;
    (*shared.mutable_map() = TaskFor(TaskKind::kMap)).clear_slices();
    if (status_.reduce().tasks() != 0) *shared.mutable_reduce() = TaskFor(TaskKind::kReduce);
    shared.set_attempts_folder(job_.Stage().AttemptFolder(0).parent_path());
    shared.set_task_timeout_ms(job_.Spec().task_timeout_ms());
    shared.set_memory(memory_);
    ReplaceFile(work_folder_ / "step", Envelope(0, shared), Disk::kScratch, false);

    std::string maps;
    for (uint32_t map = 0; map < status_.map().tasks(); ++map) {
      TaskSpec own;
      *own.mutable_slices() = TaskFor(TaskKind::kMap, map).slices();
      maps += Envelope(map, own);
    }
    ReplaceFile(work_folder_ / "maps", maps, Disk::kScratch, false);
  }

  void TakeReports(ProgressDisplay& display) {
    const fs::path path = work_folder_ / "reports";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> reports(std::fopen(path.c_str(), "rbe"),
                                                                  std::fclose);
    if (!reports) FailOn(errno, "read", path, Disk::kScratch);
    std::set<TaskId> reported;
    for (proto::Parcel parcel; ReadEnvelope(reports.get(), parcel);) {
      const proto::TaskReport& report = parcel.report();
      const TaskId task{kJob, report.kind() == TaskSpec::MAP ? TaskKind::kMap : TaskKind::kReduce,
                        report.number()};
      if (!reported.insert(task).second) continue;
      if (report.result().has_printed()) display.Show(report.result().printed());
      Commit(task, report.tries(), report.result());
      if (report.tries() > 1 && std::cmp_less(status_.incidents_size(), kMostIncidents)) {
        status_.add_incidents(
            fmt::format("{} took Spark {} tries", job_.NameOf(task), report.tries()));
      }
    }
    const uint64_t tasks = uint64_t{status_.map().tasks()} + status_.reduce().tasks();
    if (reported.size() != tasks) {
      throw FatalError(
          fmt::format("Spark finished only {} of {}", reported.size(), Plural(tasks, "task")));
    }
  }

  ActiveJob& job_;
  fs::path work_folder_;
  uint64_t memory_;
  JobStatus& status_;
};

}  // namespace

JobStatus RunJob(const Target& target, const proto::JobSpec& spec, const proto::ClusterSize& size,
                 const ReportStyle& style, Interrupts& interrupts, const OnProgress& on_progress) {
  SweepScratch(size.scratch());
  const ScratchFolder scratch(size.scratch());
  const JobStorage storage(scratch, nullptr);
  const std::unique_ptr<ActiveJob> job = storage.Admit(kJob, spec, size.workers());
  JobStatus status = StatusOf(job->Accepted());
  try {
    const bool finished = SparkRun(*job, scratch.Path(), size.memory(), status)
                              .Run(target, style, interrupts, on_progress);
    status.set_state(finished ? JobStatus::SUCCEEDED : JobStatus::KILLED);
  } catch (const std::exception&) {
    status.set_state(JobStatus::FAILED);
    *status.mutable_problem() = ProblemOf(std::current_exception());
  }
  storage.Conclude(*job, {}, status);
  return status;
}

}  // namespace faro::spark
