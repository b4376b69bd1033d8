#include "client/spark/spark_job.h"

#include <fmt/format.h>

#include <utility>

#include "client/progress.h"
#include "client/spark/driver.h"
#include "client/spark/envelope.h"
#include "client/spark/lone_task.h"
#include "client/spark/reports.h"
#include "common/protocol/job_folder.h"
#include "common/protocol/problem.h"
#include "formats/objects/object_store.h"
#include "master/job/object_stage.h"
#include "master/job_storage.h"
#include "proto/spark.pb.h"

namespace faro::spark {
namespace {

using proto::JobStatus;
using proto::TaskSpec;

constexpr uint64_t kMostShippedInput = 256 * kMiB;
constexpr uint64_t kMostReportedSegments = 10'000'000;

// The bucket of an input, if one is on S3.
std::string InputBucket(const proto::JobSpec& spec) {
  std::vector<std::string> inputs(spec.inputs().begin(), spec.inputs().end());
  for (const proto::LabelledInput& input : spec.labelled_inputs()) inputs.push_back(input.path());
  const auto url = std::ranges::find_if(inputs, IsObjectUrl);
  return url == inputs.end() ? "" : fmt::format("s3://{}", BucketOf(*url));
}

// A job that uses S3 is taken to have no disk in common with its executors, so the files of this
// machine that it reads go with it, if they are small.
void CaptureInputs(const ActiveJob& job) {
  InputFiles files;
  for (const proto::InputFile& file : job.Accepted().inputs()) {
    if (file.etag().empty()) *files.Add() = file;
  }
  if (TotalSize(files) > kMostShippedInput) return;
  for (const proto::InputFile& file : files) {
    const fs::path copy = CapturedInput(job.Folder(), file.path());
    fs::create_directories(copy.parent_path());
    if (!StatEntry(copy)) File::Create(copy, Disk::kScratch).Append(File::Open(file.path()));
  }
}

class SparkRun {
 public:
  SparkRun(ActiveJob& job, fs::path work_folder, uint64_t memory, JobStatus& status)
      : job_(job),
        work_folder_(std::move(work_folder)),
        memory_(memory),
        status_(status),
        reports_(job, status) {}

  // Returns false if it was interrupted. Throws Error if the job has failed.
  bool Run(const Target& target, const ReportStyle& style, Interrupts& interrupts,
           const OnProgress& on_progress) {
    ProgressDisplay display(style);
    const bool is_apart = ObjectStage::IsFor(job_.Accepted()) && !target.IsLocal();
    if (is_apart) CaptureInputs(job_);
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
                                  !job_.Spec().no_backup_tasks(), is_apart},
                       Listener{show, log});
      }
      if (!driver->RunStep(status_.reduce().tasks(), interrupts)) break;
      reports_.TakeStep(work_folder_ / "reports", display);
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

  // It runs here, since what it unpacks has to be shipped.
  bool Plan(Interrupts& interrupts) {
    TaskSpec task = TaskFor(TaskKind::kPlan);
    task.set_scratch_folder(work_folder_ / "plan");
    task.set_memory(memory_);
    bool interrupted = false;
    proto::TaskReport report;
    report.set_kind(TaskSpec::PLAN);
    report.set_tries(1);
    report.set_start_us(UnixMicros());
    *report.mutable_result() = RunAlone(std::move(task), job_.Spec().task_timeout_ms(), [&] {
      return interrupted = interrupted || interrupts.Pending();
    });
    report.set_end_us(UnixMicros());
    if (!interrupted) reports_.Take(report);
    return !interrupted;
  }

  void Prepare() const {
    proto::SparkStep shared;
    (*shared.mutable_map() = TaskFor(TaskKind::kMap)).clear_slices();
    if (status_.reduce().tasks() != 0) *shared.mutable_reduce() = TaskFor(TaskKind::kReduce);
    shared.mutable_map()->set_map_seeks_split_groups(true);
    shared.set_reports_partitions(uint64_t{status_.map().tasks()} * status_.reduce().tasks() <=
                                  kMostReportedSegments);
    if (ObjectStage::IsFor(job_.Accepted()) || !InputBucket(job_.Spec()).empty()) {
      for (const auto& [name, value] : objects::Access()) {
        proto::Setting& variable = *shared.add_variables();
        variable.set_name(name);
        variable.set_value(value);
      }
    }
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

  ActiveJob& job_;
  fs::path work_folder_;
  uint64_t memory_;
  JobStatus& status_;
  Reports reports_;
};

}  // namespace

JobStatus RunJob(const Target& target, proto::JobSpec spec, const proto::ClusterSize& size,
                 const ReportStyle& style, Interrupts& interrupts, ReportFile& report,
                 const OnProgress& on_progress) {
  spec.set_object_stage(target.stage.empty() && !target.IsLocal() ? InputBucket(spec)
                                                                  : target.stage);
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
  if (report.Wanted()) report.SetTimeline(job->Events().Snapshot(true).SerializeAsString());
  storage.Conclude(*job, {}, status);
  return status;
}

}  // namespace faro::spark
