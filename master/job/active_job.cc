#include "master/job/active_job.h"

#include <fmt/format.h>

#include <utility>

#include "common/protocol/job_folder.h"
#include "master/job/incidents.h"
#include "master/job/places.h"
#include "master/storage/file_system.h"

namespace faro {
namespace {

// Of the files and plans between steps. A job's earlier steps run again under a release with
// another.
constexpr uint32_t kStepRecordsVersion = 2;

// Something that keeps removing files would keep a job running for ever.
constexpr int kMostRestarts = 3;

proto::FinishedSteps IfIntact(proto::FinishedSteps finished,
                              const proto::Destination& destination) try {
  const bool intact = finished.records_version() == kStepRecordsVersion &&
                      FileSystem::Of(destination.path(), "output")
                          .KeepsSteps(destination, finished.count(), finished.named_files()) &&
                      AreAllUnchanged(finished.records());
  return intact ? std::move(finished) : proto::FinishedSteps();
} catch (const std::exception&) {
  return {};
}

InputFiles LabelledInputs(const proto::AcceptedJob& job) {
  InputFiles files;
  for (const proto::InputFile& file : job.inputs()) {
    if (!file.label().empty()) *files.Add() = file;
  }
  return files;
}

}  // namespace

ActiveJob::ActiveJob(proto::AcceptedJob accepted, fs::path folder, fs::path claim,
                     proto::FinishedSteps finished)
    : accepted_(std::move(accepted)),
      folder_(std::move(folder)),
      claim_(std::move(claim)),
      finished_(IfIntact(std::move(finished), accepted_.destination())),
      steps_(std::max(finished_.steps(), 1U)),
      ledger_(Spec(), finished_.accounts()),
      faults_(Spec()),
      stage_(FileSystem::OfStage(accepted_).OpenStage(accepted_, folder_, claim_, Step())) {
  try {
    BeginStep();
  } catch (const std::exception&) {
    stage_->Remove();
    throw;
  }
}

void ActiveJob::BeginStep() {
  later_inputs_ = finished_.records();
  for (const proto::InputFile& file : accepted_.inputs()) {
    if (file.label().empty() && !finished_.offers_job_input()) continue;
    proto::InputFile& offered = *later_inputs_.Add() = file;
    if (file.label().empty()) offered.set_label(std::string(raw::kJobInput));
  }
  tasks_ = std::make_unique<StepTasks>(accepted_, Inputs(), Step() == 0);
  is_gathered_ = false;
  ledger_.BeginStep(Step(), steps_);
  faults_.BeginStep(Step());
  timeline_.BeginStep(Step());
  // It may be too long for a message, and few plans need it.
  proto::InputList list;
  *list.mutable_files() = Inputs();
  ReplaceFile(stage_->InputList(), list.SerializeAsString(), Disk::kOutput, false);
}

proto::TaskSpec ActiveJob::TaskFor(const Attempt& attempt) const {
  const proto::JobSpec& spec = Spec();
  proto::TaskSpec task;
  task.set_job(attempt.task.job);
  task.set_job_id(Id());
  task.set_step(Step());
  task.set_steps(steps_);
  task.set_attempt(attempt.id);
  task.set_number(attempt.task.number);
  task.set_library(CapturedLibrary(folder_));
  task.set_side_folder(CapturedFiles(folder_));
  *task.mutable_settings() = spec.settings();
  task.set_handover(finished_.handover());
  task.set_skip_bad_records(spec.skip_bad_records());
  if (attempt.task.kind == TaskKind::kPlan) {
    task.set_kind(proto::TaskSpec::PLAN);
    *task.mutable_spec() = spec;
    // Of the inputs, which may be many, it needs only the folders.
    task.mutable_spec()->clear_inputs();
    for (const std::string& input : spec.inputs()) {
      if (spec.inputs_size() <= 1000 && FileSystem::Of(input, "input").MayBeFolder(spec, input))
        task.mutable_spec()->add_inputs(input);
    }
    task.mutable_spec()->clear_settings();
    task.set_input_list(stage_->InputList());
    task.set_may_guess(Step() == 0 && !has_guessed_wrong_ && !spec.has_trace());
    task.set_earlier_plan(finished_.plan());
    task.set_earlier_io_plan(finished_.io_plan());
  } else {
    task.set_kind(attempt.task.kind == TaskKind::kMap ? proto::TaskSpec::MAP
                                                      : proto::TaskSpec::REDUCE);
    task.set_no_sync(spec.no_sync());
    task.set_keeps_steps(!claim_.empty());
    stage_->Direct(task);
    task.set_check_all(spec.check_all());
    if (spec.has_trace()) *task.mutable_trace() = spec.trace();
  }
  if (attempt.task.kind == TaskKind::kReduce) {
    task.set_shuffled_records(ledger_.ShuffledRecords());
    if (spec.has_shuffle_ties_seed()) task.set_shuffle_ties_seed(spec.shuffle_ties_seed());
  }
  tasks_->Describe(attempt.task, task);
  return task;
}

std::string ActiveJob::NameOf(const TaskId& task) const { return NameOfTask(task, Step(), steps_); }

std::string ActiveJob::InputOf(const TaskId& task) const {
  return Step() != 0 && task.kind == TaskKind::kMap && !finished_.offers_job_input()
             ? fmt::format("records from step {}", Step())
             : tasks_->InputOf(task);
}

proto::Problem ActiveJob::Blame(const TaskId& task, int tries, proto::Problem problem) const {
  if (problem.kind() == proto::Problem::USAGE || problem.kind() == proto::Problem::WRONG_GUESS)
    return problem;
  // A job's first task fails for reasons that concern no task in particular.
  if (task.kind != TaskKind::kPlan || Step() != 0 || problem.kind() != proto::Problem::FATAL) {
    const std::string times = tries > 1 ? fmt::format(" {} times", tries) : "";
    problem.set_message(fmt::format("{} failed{}: {}", NameOf(task), times, problem.message()));
  }
  problem.set_kind(proto::Problem::FATAL);
  if (const proto::Place& place = problem.place();
      place.has_file_number() && std::cmp_less(place.file_number(), Inputs().size()))
    problem.mutable_place()->set_path(Inputs()[static_cast<int>(place.file_number())].path());
  if (problem.input().empty()) problem.set_input(InputOf(task));
  return problem;
}

void ActiveJob::Commit(const Attempt& attempt, uint32_t shuffle_port,
                       const proto::TaskResult& result) {
  tasks_->Commit(attempt, shuffle_port, result);
  if (attempt.task.kind == TaskKind::kPlan) {
    steps_ = result.steps();
    notes_.insert(notes_.end(), result.notes().begin(), result.notes().end());
    const uint32_t maps = tasks_->Progress(TaskKind::kMap, 0).tasks();
    const auto reduces = static_cast<uint32_t>(result.reducers());
    ledger_.BeginStep(Step(), steps_);
    faults_.OnPlanned(maps, reduces);
    timeline_.OnPlanned(maps, reduces, result.rules());
  }
  if (IsLastStep()) tasks_->OfferParts(*stage_);
  timeline_.OnCommit(attempt, result);
  ledger_.Record(attempt.task, result);
}

void ActiveJob::ShowProgress(proto::JobStatus& status) const {
  status.set_step(Step());
  status.set_steps(steps_);
  status.set_chaos(faults_.ChaosFlags());
  *status.mutable_warnings() = Spec().warnings();
  status.mutable_notes()->Assign(notes_.begin(), notes_.end());
  *status.mutable_map() = tasks_->Progress(TaskKind::kMap, 0);
  *status.mutable_reduce() = tasks_->Progress(TaskKind::kReduce, 0);
}

void ActiveJob::CheckStep() const {
  ledger_.ExpectNothingLost();
  if (Spec().strict()) ledger_.ExpectContractsKept();
  // The maps have checked what they read of the step before, and nothing reads it again.
  ExpectAllUnchanged(Step() == 0 || finished_.offers_job_input() ? accepted_.inputs()
                                                                 : LabelledInputs(accepted_));
}

std::optional<std::string> ActiveJob::StartAgainIfNeeded(
    const std::optional<proto::Problem>& failure) {
  if (!MayStartAgain(failure)) return std::nullopt;
  if (failure && failure->kind() == proto::Problem::WRONG_GUESS) {
    has_guessed_wrong_ = true;
    return StartAgain(failure->message() + ", so the job was started again");
  }
  if ((is_gathered_ || stage_->Holds(ResultSoFar())) &&
      (!failure || AreAllUnchanged(finished_.records())))
    return std::nullopt;
  if (++restarts_ > kMostRestarts) {
    throw FatalError(
        fmt::format("the files between the job's steps were lost {} times", restarts_),
        fmt::format("keep other programs out of the hidden .faro-stage folder beside {}",
                    accepted_.destination().path()));
  }
  // Each step's records are removed once the next has run, so only the input can make them again.
  return StartAgain(fmt::format(
      "files that earlier tasks had written were lost in step {}, so the job was started again",
      Step() + 1));
}

std::string ActiveJob::StartAgain(std::string news) {
  stage_->Remove();
  stage_ = FileSystem::OfStage(accepted_).OpenStage(accepted_, folder_, claim_, 0);
  finished_ = {};
  notes_.clear();
  ledger_.StartAgain();
  BeginStep();
  timeline_.AddIncident(Timeline::Incident::OTHER, 0, news);
  return news;
}

void ActiveJob::BeginNextStep(const std::function<void(const proto::FinishedSteps&)>& keep) {
  CheckStep();
  const std::vector<OutputStage::Written> files = tasks_->Files();
  proto::FinishedSteps finished;
  finished.set_job(Id());
  finished.set_count(Step() + 1);
  finished.set_steps(steps_);
  finished.set_records_version(kStepRecordsVersion);
  is_gathered_ = true;
  *finished.mutable_records() = stage_->GatherStep(Step(), files, !claim_.empty());
  finished.set_named_files(finished_.named_files() + CountNamedFiles(files));
  *finished.mutable_accounts() = ledger_.Accounts();
  finished.set_plan(tasks_->Plan().plan());
  finished.set_io_plan(tasks_->Plan().io_plan());
  finished.set_offers_job_input(tasks_->Plan().offers_job_input());
  const auto earlier = raw::Decode<detail::Handover>(finished_.handover());
  detail::Handover handover{Step() + 1, tasks_->Plan().program()};
  handover.rounds = handover.program == earlier.program ? earlier.rounds + 1 : 1;
  ledger_.HandOver(handover);
  finished.set_handover(raw::Encode(handover));
  keep(finished);

  if (Step() != 0) stage_->RemoveRecordsOf(Step() - 1);
  ledger_.EndStep();
  finished_ = std::move(finished);
  BeginStep();
}

uint64_t ActiveJob::Assemble(proto::JobStatus& status, const Checkpoint& checkpoint) {
  CheckStep();
  const OutputStage::Assembled output =
      stage_->Assemble(ResultSoFar(), !Spec().no_sync(), checkpoint);
  checkpoint();
  status.set_part_files(output.part_files);
  status.set_one_file(Spec().one_file());
  status.set_written_records(
      ledger_.OutputRecords(tasks_->MapOnly() ? TaskKind::kMap : TaskKind::kReduce));
  return output.id;
}

void ActiveJob::Report(proto::JobStatus& status) const {
  ReportSoFar(status);
  faults_.Report(status);
  LocatePlaces(Spec(), status);
}

}  // namespace faro
