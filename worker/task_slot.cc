#include "worker/task_slot.h"

#include <fmt/format.h>

#include "common/files/installation.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"
#include "worker/memory_watch.h"
#include "worker/task_main.h"

namespace faro {
namespace {

constexpr size_t kLogTail = 64 * kKiB;

Error DeathError(const ExitStatus& status, const TaskVitals& vitals) {
  if (status.Signal() == SIGKILL) return TransientError("the task process " + status.Describe());
  if (status.Signal()) {
    return TransientError(fmt::format("{} crashed: it {}", vitals.Culprit(), status.Describe()));
  }
  return TransientError(
      fmt::format("{} {} before the task had ended", vitals.Culprit(), status.Describe()),
      "to fail a job, throw an exception");
}

}  // namespace

TaskSlot::TaskSlot(EventLoop& loop, Finished finished)
    : loop_(loop),
      finished_(std::move(finished)),
      vitals_file_(MakeMemoryFile(sizeof(TaskVitals))),
      vitals_mapping_(vitals_file_.Get(), sizeof(TaskVitals)),
      vitals_(vitals_mapping_.As<TaskVitals>()) {
  Spawn();
}

void TaskSlot::Spawn() {
  process_.reset();
  auto [ours, theirs] = MakeSocketPair();
  auto [output, printed] = MakePipe();
  const SpawnOptions options{.program = OwnProgram(),
                             .arguments = {kTaskRole},
                             .descriptors = {SpawnOptions::kNothing, printed.Get(), printed.Get(),
                                             theirs.Get(), vitals_file_.Get()},
                             .signal_on_parent_death = kWorkerDeathSignal};
  // NOLINTNEXTLINE(modernize-make-unique): a Child cannot be moved.
  process_.reset(new Process{Child(options), Connection::Adopt(loop_, std::move(ours)),
                             loop_.Watch(std::move(output))});

  process_->connection->Receive<proto::TaskResult>(
      [this](proto::TaskResult& result) { Finish(std::move(result)); }, [this] { OnDeath(); });
  AwaitOutput();
}

void TaskSlot::AwaitOutput() {
  process_->output->WhenReadable([this] {
    if (DrainOutput()) AwaitOutput();
  });
}

// Takes what the pipe can hold at most, so a task that floods it cannot starve the heartbeats.
// Returns false once the pipe has closed.
bool TaskSlot::DrainOutput() {
  std::string bytes(kLogTail, '\0');
  const std::optional<size_t> got = process_->output->Read(bytes);
  log_.append(bytes, 0, got.value_or(0));
  if (log_.size() > kLogTail) log_.erase(0, StartOfCharacter(log_, log_.size() - kLogTail));
  return got.has_value();
}

void TaskSlot::Dedicate(uint64_t job) {
  if (!process_ || process_->job.value_or(job) != job) Spawn();
  process_->job = job;
}

void TaskSlot::Prepare(const proto::TaskSpec& order) try {
  if (task_) return;
  Dedicate(order.job());
  process_->connection->Send(order);
} catch (const Error&) {
  return;  // A task will meet the same failure, and report it.
}

void TaskSlot::Run(proto::TaskSpec task) {
  task_ = std::move(task);
  peak_memory_ = 0;
  earlier_kills_ = OutOfMemoryKills();
  try {
    Dedicate(task_->job());
  } catch (const Error& error) {
    Fail(ProblemOf(error));
    return;
  }
  std::ranges::fill(vitals_mapping_.Bytes(), 0);
  log_.clear();
  process_->connection->Send(*task_);
}

void TaskSlot::Kill(uint64_t attempt) {
  if (task_ && task_->attempt() == attempt) Fail(ProblemOf(TransientError("it was stopped")));
}

void TaskSlot::EndJob(uint64_t job) {
  if (task_ && task_->job() == job) Kill(task_->attempt());
  if (process_ && process_->job == job) process_.reset();
}

void TaskSlot::Signal(uint64_t job, int signal) {
  if (process_ && process_->job == job) ::kill(-process_->child.Pid(), signal);
}

proto::Heartbeat TaskSlot::Sample() {
  // The socket stays open past the process's death if the job forked.
  if (process_ && process_->child.TryWait()) OnDeath();
  proto::Heartbeat heartbeat;
  if (!task_) return heartbeat;
  SampleMemory();
  const std::pair<uint64_t, const char*> sign(+vitals_.pulse.beats, +vitals_.pulse.line);
  heartbeat.set_attempt(task_->attempt());
  heartbeat.set_advanced(std::exchange(last_sign_, sign) != sign || vitals_.waiting);
  heartbeat.set_progress(vitals_.progress >= 0 && vitals_.progress <= 1 ? vitals_.progress : 0);
  heartbeat.set_bytes_read(vitals_.bytes_read);
  if (auto line = vitals_.CurrentLine(*task_); line && !heartbeat.advanced()) {
    *heartbeat.mutable_line() = std::move(*line);
  }
  return heartbeat;
}

void TaskSlot::SampleMemory() {
  if (process_ && !process_->child.TryWait())
    peak_memory_ = std::max(peak_memory_, PeakMemoryOfTree(process_->child.Pid()));
}

// The kernel's victim may be the task process, or a program of the job's whose end failed the task.
void TaskSlot::BlameMemory(proto::Problem& problem) const {
  if (problem.kind() != proto::Problem::TRANSIENT || OutOfMemoryKills() == earlier_kills_) return;
  problem.set_message(fmt::format(
      "the system ran out of memory and killed a process, when the task held {} or more: {}",
      FormatSize(peak_memory_), problem.message()));
  problem.set_hint(
      "--memory bounds Faro's own buffers, and not what the job's code keeps: have the code\n"
      "keep less, or make room for it with fewer --workers or less --memory");
}

void TaskSlot::OnDeath() {
  const ExitStatus status = process_->child.Kill();
  if (task_) {
    Fail(ProblemOf(DeathError(status, vitals_)));
  } else {
    process_.reset();
  }
}

void TaskSlot::Fail(proto::Problem problem) {
  if (process_) {
    process_->child.Kill();
    if (auto line = vitals_.CurrentLine(*task_)) *problem.mutable_place() = std::move(*line);
  }
  proto::TaskResult result;
  *result.mutable_problem() = std::move(problem);
  Finish(std::move(result));
}

void TaskSlot::Finish(proto::TaskResult result) {
  if (!task_) return;
  if (process_) DrainOutput();
  SampleMemory();
  result.mutable_tally()->set_peak_memory(peak_memory_);
  if (result.has_problem()) {
    BlameMemory(*result.mutable_problem());
    process_.reset();
  }
  const proto::TaskSpec task = *std::exchange(task_, std::nullopt);
  result.set_attempt(task.attempt());
  if (result.has_printed()) result.mutable_printed()->set_errors(log_);
  result.set_log(std::exchange(log_, {}));
  finished_(task, std::move(result));
}

}  // namespace faro
