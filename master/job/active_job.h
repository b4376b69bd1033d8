// One accepted job, from its first step to its output.
#pragma once

#include "master/faults/fault_schedule.h"
#include "master/job/ledger.h"
#include "master/job/step_tasks.h"
#include "master/job/timeline.h"

namespace faro {

// Its steps run one after another. Between two of them, all that it has is in its output stage.
class ActiveJob {
 public:
  // Claims the output; `claim` is as for FolderStage. It goes on from `finished` if the stage still
  // holds what that lists, and otherwise starts anew. Blocks, and throws Error.
  ActiveJob(proto::AcceptedJob accepted, fs::path folder, fs::path claim,
            proto::FinishedSteps finished = {});
  ActiveJob(const ActiveJob&) = delete;
  ActiveJob& operator=(const ActiveJob&) = delete;

  JobId Id() const { return accepted_.id(); }
  const proto::AcceptedJob& Accepted() const { return accepted_; }
  const proto::JobSpec& Spec() const { return accepted_.spec(); }
  const fs::path& Folder() const { return folder_; }

  // From 0.
  uint32_t Step() const { return finished_.count(); }
  bool HasSeveralSteps() const { return steps_ > 1; }
  bool IsLastStep() const { return Step() + 1 >= steps_; }

  const StepTasks& Tasks() const { return *tasks_; }
  OutputStage& Stage() { return *stage_; }
  FaultSchedule& Faults() { return faults_; }
  Timeline& Events() { return timeline_; }
  void Count(const std::string& counter) { ledger_.Count(counter); }

  proto::TaskSpec TaskFor(const Attempt& attempt) const;

  // "map task 3", with its step in a job of several; and what it reads.
  std::string NameOf(const TaskId& task) const;
  std::string InputOf(const TaskId& task) const;

  // The job's error, from the problem of the attempt that ended it.
  proto::Problem Blame(const TaskId& task, int tries, proto::Problem problem) const;

  // As in StepTasks. Commit throws Error if the job is now past a limit.
  void Commit(const Attempt& attempt, uint32_t shuffle_port, const proto::TaskResult& result);
  bool Uncommit(const Attempt& attempt) { return tasks_->Uncommit(attempt); }

  // Sets the step, the progress of its finished tasks, and the notes.
  void ShowProgress(proto::JobStatus& status) const;

  // Comes when a step's tasks have ended, well or not. If a map has disproved a guess of the plan,
  // or files that a later step or the output needs have vanished from the stage, it goes back to
  // the first step, and returns that news. Blocks, and throws Error.
  std::optional<std::string> StartAgainIfNeeded(const std::optional<proto::Problem>& failure);
  bool MayStartAgain(const std::optional<proto::Problem>& failure) const {
    return HasSeveralSteps() || (failure && failure->kind() == proto::Problem::WRONG_GUESS);
  }

  // One of these follows a step whose tasks have all committed. Both block, and throw Error.

  // Checks the step, and begins the next. `keep` is given what a later master could go on from,
  // before anything older is removed.
  void BeginNextStep(const std::function<void(const proto::FinishedSteps&)>& keep);

  // Checks the job, and assembles its output in the stage. Returns that output's id.
  uint64_t Assemble(proto::JobStatus& status, const Checkpoint& checkpoint);

  // Adds the counters and warnings of the tasks that have committed so far.
  void ReportSoFar(proto::JobStatus& status) const { ledger_.Report(status); }

  // Adds counters and warnings, and the numbers of the lines that the status names. Blocks.
  void Report(proto::JobStatus& status) const;

 private:
  const InputFiles& Inputs() const { return Step() == 0 ? accepted_.inputs() : later_inputs_; }
  void BeginStep();
  void CheckStep() const;
  std::string StartAgain(std::string news);
  OutputStage::Result ResultSoFar() const {
    return {tasks_->Files(), Step(), finished_.named_files()};
  }

  proto::AcceptedJob accepted_;
  fs::path folder_;
  fs::path claim_;  // Empty unless it can outlive its master.
  int restarts_ = 0;
  bool has_guessed_wrong_ = false;
  proto::FinishedSteps finished_;
  uint32_t steps_;
  std::vector<std::string> notes_;
  InputFiles later_inputs_;  // What the step before passed on, and then the labelled ones.
  std::unique_ptr<StepTasks> tasks_;
  bool is_gathered_ = false;  // Whether their files have moved on, for the next step.
  Ledger ledger_;
  FaultSchedule faults_;
  Timeline timeline_;
  std::unique_ptr<OutputStage> stage_;
};

}  // namespace faro
