#include "client/spark/spark_job.h"

#include <fmt/format.h>

#include <utility>

#include "client/report/progress.h"
#include "client/session/lone_task.h"
#include "client/spark/driver.h"
#include "client/spark/envelope.h"
#include "client/spark/reports.h"
#include "common/protocol/job_folder.h"
#include "common/protocol/problem.h"
#include "formats/objects/object_store.h"
#include "master/job/deadline.h"
#include "master/job_storage.h"
#include "master/storage/object_stage.h"
#include "proto/spark.pb.h"

namespace faro::spark {
namespace {

using proto::JobStatus;
using proto::TaskSpec;

constexpr uint64_t kMostShippedInput = 256 * kMiB;
constexpr int kMostReduceRounds = 4;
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
  SparkRun(const Target& target, ActiveJob& job, fs::path work_folder, uint64_t memory,
           const ReportStyle& style, const OnProgress& on_progress, JobStatus& status)
      : target_(target),
        job_(job),
        work_folder_(std::move(work_folder)),
        memory_(memory),
        is_verbose_(style.verbose),
        on_progress_(on_progress),
        status_(status),
        display_(style),
        reports_(job, status) {}

  // Returns false if it was interrupted. Throws Error if the job has failed.
  bool Run(Interrupts& interrupts) {
    if (IsApart()) CaptureInputs(job_);
    for (;;) {
      std::exception_ptr failure;
      try {
        if (!RunStep(interrupts)) return false;
      } catch (const Error&) {
        failure = std::current_exception();
      }
      if (const auto news =
              job_.StartAgainIfNeeded(failure ? std::optional(ProblemOf(failure)) : std::nullopt)) {
        reports_.AddIncident(*news);
        continue;
      }
      if (failure) std::rethrow_exception(failure);
      if (job_.IsLastStep()) return true;
      job_.BeginNextStep([](const auto& /*finished*/) {});
    }
  }

 private:
  // Whether the executors share no disk with this machine.
  bool IsApart() const { return ObjectStage::IsFor(job_.Accepted()) && !target_.IsLocal(); }

  bool RunStep(Interrupts& interrupts) {
    if (!Plan(interrupts)) return false;
    Prepare();
    Show(0, 0);
    if (!driver_) StartDriver();
    if (!driver_->RunStep(status_.reduce().tasks(), interrupts)) return false;
    const fs::path reports = work_folder_ / "reports";
    for (int rounds = 1; !ReducesReadTheSameMaps(reports); ++rounds) {
      if (rounds == kMostReduceRounds) {
        throw FatalError(
            fmt::format("Spark lost maps' output in the midst of the reduces {} times in a row, "
                        "and the maps gave other output each time",
                        rounds),
            "find out why executors are lost, or make the mapper deterministic");
      }
      reports_.AddIncident(
          "a map gave other output when Spark ran it again, so the reduce tasks "
          "had to start again");
      if (!driver_->RunReducesAgain(interrupts)) return false;
    }
    reports_.TakeStep(reports, display_);
    return true;
  }

  void StartDriver() {
    const auto show = [this](uint32_t maps, uint32_t reduces) { Show(maps, reduces); };
    const auto log = [this](std::string_view line) {
      if (is_verbose_) display_.Note(line);
    };
    driver_.emplace(target_,
                    Submission{job_.Spec().name(), job_.Folder(), work_folder_,
                               !job_.Spec().no_backup_tasks(), IsApart()},
                    Listener{show, log});
  }

  void Show(uint32_t maps_done, uint32_t reduces_done) {
    SetDone(maps_done, *status_.mutable_map());
    SetDone(reduces_done, *status_.mutable_reduce());
    StampElapsed(status_);
    if (const auto late = PastDeadline(job_.Spec(), status_.elapsed_ms())) throw Error(*late);
    display_.ShowNews(status_);
    display_.Show(status_);
    if (on_progress_) on_progress_(status_);
  }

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
      for (const auto& [name, value, is_file] : objects::Access()) {
        proto::Setting& variable = is_file ? *shared.add_files() : *shared.add_variables();
        variable.set_name(name);
        variable.set_value(is_file ? ReadFile(value) : value);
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

  const Target& target_;
  ActiveJob& job_;
  fs::path work_folder_;
  uint64_t memory_;
  bool is_verbose_;
  const OnProgress& on_progress_;
  JobStatus& status_;
  ProgressDisplay display_;
  Reports reports_;
  std::optional<Driver> driver_;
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
    const bool finished =
        SparkRun(target, *job, scratch.Path(), size.memory(), style, on_progress, status)
            .Run(interrupts);
    status.set_state(finished ? JobStatus::SUCCEEDED : JobStatus::KILLED);
  } catch (const std::exception&) {
    status.set_state(JobStatus::FAILED);
    *status.mutable_problem() = ProblemOf(std::current_exception());
  }
  if (report.Wanted()) report.SetTimeline(job->Events().Snapshot(true).SerializeAsString());
  storage.Conclude(*job, {}, status, [&] { return interrupts.Pending(); });
  return status;
}

}  // namespace faro::spark
