#include "master/job/timeline.h"

#include <algorithm>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "master/job/divide_up.h"

namespace faro {
namespace {

using Entry = proto::Timeline::Attempt;

constexpr size_t kLongestInput = 256;
constexpr size_t kLongestMessage = 512;
constexpr size_t kLongestWords = 1024;
constexpr size_t kLongestLog = 8 * kKiB;

std::string Head(std::string_view text, size_t size) {
  return text.size() <= size ? std::string(text)
                             : std::string(text.substr(0, StartOfCharacter(text, size))) + "...";
}

std::string Tail(std::string_view text, size_t size) {
  return text.size() <= size
             ? std::string(text)
             : "..." + std::string(text.substr(StartOfCharacter(text, text.size() - size)));
}

Entry::Outcome OutcomeOf(Cause cause) {
  switch (cause) {
    case Cause::kFailed:
    case Cause::kFatal:
      return Entry::FAILED;
    case Cause::kTimedOut:
      return Entry::TIMED_OUT;
    case Cause::kWorkerLost:
      return Entry::WORKER_LOST;
    case Cause::kInputLost:
    case Cause::kInputChanged:
      return Entry::INPUT_LOST;
    case Cause::kOutputLost:
      return Entry::OUTPUT_LOST;
    case Cause::kOutrun:
      return Entry::OUTRUN;
    case Cause::kPreempted:
      return Entry::PREEMPTED;
    case Cause::kJobEnded:
      break;
  }
  return Entry::JOB_ENDED;
}

Entry::Kind KindOf(TaskKind kind) {
  if (kind == TaskKind::kPlan) return Entry::PLAN;
  return kind == TaskKind::kMap ? Entry::MAP : Entry::REDUCE;
}

bool AreAlike(const Entry& a, const Entry& b) {
  return a.outcome() == Entry::DONE && b.outcome() == Entry::DONE && a.kind() == b.kind() &&
         a.step() == b.step() && (a.earlier() == 0) == (b.earlier() == 0) &&
         a.heaviest_group().empty() && b.heaviest_group().empty() && !a.backup() && !b.backup();
}

}  // namespace

void Timeline::BeginStep(uint32_t step) {
  if (step == 0) {  // The job may be starting again.
    record_.clear_shuffle();
    record_.clear_later_shuffles();
    record_.clear_rules();
    record_.clear_plans();
    failed_job_ = nullptr;
  }
  step_ = step;
  shuffle_ = nullptr;
  plan_ = nullptr;
  map_in_shuffle_.clear();
  attempts_by_task_ = {{TaskKind::kPlan, {0}}};
}

void Timeline::OnPlanned(uint32_t maps, uint32_t reduces, const proto::StepRules& rules) {
  *record_.add_rules() = rules;
  attempts_by_task_[TaskKind::kMap].resize(maps);
  attempts_by_task_[TaskKind::kReduce].resize(reduces);
  if (maps == 0 || reduces == 0) return;
  map_in_shuffle_.resize(maps);
  shuffle_ = step_ == 0 ? record_.mutable_shuffle() : record_.add_later_shuffles();
  proto::Timeline::Shuffle& shuffle = *shuffle_;
  shuffle.set_step(step_);
  shuffle.set_maps_per_row(DivideUp(maps, kMostShuffleBands));
  shuffle.set_reducers_per_column(DivideUp(reduces, kMostShuffleBands));
  shuffle.set_columns(DivideUp(reduces, shuffle.reducers_per_column()));
  const uint32_t rows = DivideUp(maps, shuffle.maps_per_row());
  for (uint32_t cell = 0; cell < rows * shuffle.columns(); ++cell) shuffle.add_cells(0);
  for (uint32_t partition = 0; partition < reduces; ++partition) shuffle.add_partitions(0);
}

void Timeline::SetShuffle(std::span<const uint64_t> partitions) {
  if (shuffle_ == nullptr) return;
  proto::Timeline::Shuffle& shuffle = *shuffle_;
  shuffle.mutable_partitions()->Assign(partitions.begin(), partitions.end());
  const auto maps = static_cast<uint32_t>(map_in_shuffle_.size());
  for (uint32_t row = 0; row * shuffle.maps_per_row() < maps; ++row) {
    const uint32_t in_row = std::min(shuffle.maps_per_row(), maps - row * shuffle.maps_per_row());
    for (uint32_t i = 0; i < partitions.size(); ++i) {
      const auto cell =
          static_cast<int>(row * shuffle.columns() + i / shuffle.reducers_per_column());
      (*shuffle.mutable_cells())[cell] +=
          static_cast<uint64_t>(__uint128_t{partitions[i]} * in_row / maps);
    }
  }
}

uint32_t Timeline::OnStart(const Attempt& attempt, bool backup, std::string_view input) {
  Entry& entry = running_[attempt.id];
  entry.set_worker(attempt.worker);
  entry.set_step(step_);
  entry.set_kind(KindOf(attempt.task.kind));
  entry.set_number(attempt.task.number);
  entry.set_earlier(attempts_by_task_.at(attempt.task.kind).at(attempt.task.number)++);
  entry.set_backup(backup);
  entry.set_start_us(Now());
  if (attempt.task.kind == TaskKind::kMap) entry.set_input(Tail(input, kLongestInput));
  return entry.earlier();
}

void Timeline::Backdate(AttemptId attempt, uint32_t earlier, int64_t start, int64_t end) {
  const auto now = static_cast<int64_t>(Now());
  const int64_t began =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1) - now;
  Entry& entry = running_.at(attempt);
  entry.set_earlier(earlier);
  // Another host's clock may be off.
  entry.set_start_us(static_cast<uint64_t>(std::clamp<int64_t>(start - began, 0, now)));
  entry.set_end_us(static_cast<uint64_t>(std::clamp<int64_t>(end - began, 1, now)));
}

Entry* Timeline::Find(AttemptId attempt) {
  if (const auto found = running_.find(attempt); found != running_.end()) return &found->second;
  const auto found = ended_.find(attempt);
  return found == ended_.end() ? nullptr : found->second;
}

void Timeline::OnProgress(AttemptId attempt, float progress) {
  if (Entry* const entry = Find(attempt)) entry->set_progress(progress);
}

void Timeline::OnResult(AttemptId attempt, const proto::TaskResult& result) {
  Entry* const entry = Find(attempt);
  if (entry == nullptr || !result.has_problem()) return;
  const bool failed_itself = entry->outcome() == Entry::RUNNING;
  if (!failed_itself && entry->outcome() != Entry::TIMED_OUT) return;
  const proto::Problem& problem = result.problem();
  if (failed_itself) entry->set_message(Head(problem.message(), kLongestMessage));
  const std::string& log = problem.has_log() ? problem.log() : result.log();
  if (log.empty() || logs_ == kMostLogs) return;
  ++logs_;
  entry->set_log(Tail(log, kLongestLog));
}

void Timeline::OnCommit(const Attempt& attempt, const proto::TaskResult& result) {
  Entry& entry = running_.at(attempt.id);
  entry.set_input_records(result.tally().input_records());
  entry.set_input_bytes(result.tally().input_bytes());
  entry.set_input_groups(result.tally().input_groups());
  entry.set_output_records(result.tally().output_records());
  entry.set_output_bytes(result.tally().output_bytes());
  entry.set_heaviest_group(Head(result.heaviest_group(), kLongestInput));
  entry.set_heaviest_share(result.heaviest_share());
  End(attempt.id, Entry::DONE);
  if (attempt.task.kind == TaskKind::kMap) AddShuffle(attempt.task.number, result);
  attempt.task.kind == TaskKind::kPlan ? AddPlan(result) : AddToPlan(attempt.task, result);
}

void Timeline::AddPlan(const proto::TaskResult& result) {
  int operators = result.operators_size();
  for (const proto::Timeline::Plan& plan : record_.plans()) operators += plan.operators_size();
  if (result.operators().empty() || operators > kMostOperators) return;
  plan_ = record_.add_plans();
  plan_->set_step(step_);
  *plan_->mutable_operators() = result.operators();
  for (proto::StepOperator& op : *plan_->mutable_operators()) {
    op.set_action(Head(op.action(), kLongestInput));
    op.set_words(Head(op.words(), kLongestWords));
  }
  for (const auto& [kind, tasks] : attempts_by_task_)
    task_in_plan_[kind].assign(tasks.size(), false);
}

// Only a task's first commit counts.
void Timeline::AddToPlan(const TaskId& task, const proto::TaskResult& result) {
  if (plan_ == nullptr || task_in_plan_[task.kind].at(task.number)) return;
  task_in_plan_[task.kind][task.number] = true;
  const bool is_map = task.kind == TaskKind::kMap;
  const bool writes_output = !is_map || task_in_plan_[TaskKind::kReduce].empty();
  for (int i = 0; i < plan_->operators_size(); ++i) {
    proto::StepOperator own;
    if (i < result.operators_size()) own = result.operators(i);
    if (i == 0) own.set_rows_in(is_map ? result.tally().input_records() : 0);
    if (i + 1 == plan_->operators_size())
      own.set_rows_out(writes_output ? result.tally().output_records() : 0);
    proto::StepOperator& total = *plan_->mutable_operators(i);
    total.set_rows_in(total.rows_in() + own.rows_in());
    total.set_rows_out(total.rows_out() + own.rows_out());
    total.set_nanoseconds(total.nanoseconds() + own.nanoseconds());
  }
}

void Timeline::OnSetback(AttemptId attempt, Cause cause) {
  if (running_.contains(attempt)) {
    End(attempt, OutcomeOf(cause));
  } else if (Entry* const entry = Find(attempt); entry && entry->outcome() == Entry::DONE) {
    entry->set_outcome(Entry::OUTPUT_LOST);
  }
}

void Timeline::End(AttemptId attempt, Entry::Outcome outcome) {
  Entry entry = std::move(running_.extract(attempt).mapped());
  entry.set_outcome(outcome);
  if (entry.end_us() == 0) entry.set_end_us(Now());
  if (record_.attempts_size() >= kMostDetailed && MergeIntoLast(entry)) return;
  if (record_.attempts_size() == kMostEntries) {
    record_.set_omitted_attempts(record_.omitted_attempts() + 1);
    last_ended_.erase(entry.worker());
    return;
  }
  Entry& kept = *record_.add_attempts() = std::move(entry);
  ended_[attempt] = &kept;
  last_ended_[kept.worker()] = {attempt, &kept};
}

bool Timeline::MergeIntoLast(const Entry& entry) {
  const auto found = last_ended_.find(entry.worker());
  if (found == last_ended_.end()) return false;
  const auto [first_attempt, last] = found->second;
  if (!AreAlike(*last, entry)) return false;
  ended_.erase(first_attempt);
  last->set_merged(last->merged() + 1);
  last->set_end_us(entry.end_us());
  last->clear_input();
  last->set_input_records(last->input_records() + entry.input_records());
  last->set_input_bytes(last->input_bytes() + entry.input_bytes());
  last->set_input_groups(last->input_groups() + entry.input_groups());
  last->set_output_records(last->output_records() + entry.output_records());
  last->set_output_bytes(last->output_bytes() + entry.output_bytes());
  return true;
}

// A map that runs again leaves about the same bytes, so only its first commit counts.
void Timeline::AddShuffle(uint32_t map, const proto::TaskResult& result) {
  if (shuffle_ == nullptr || map_in_shuffle_[map]) return;
  map_in_shuffle_[map] = true;
  proto::Timeline::Shuffle& shuffle = *shuffle_;
  const auto row_start = static_cast<int>(map / shuffle.maps_per_row() * shuffle.columns());
  const auto per_column = static_cast<int>(shuffle.reducers_per_column());
  const int partitions = std::min(result.partition_bytes_size(), shuffle.partitions_size());
  for (int partition = 0; partition < partitions; ++partition) {
    const uint64_t bytes = result.partition_bytes(partition);
    (*shuffle.mutable_cells())[row_start + partition / per_column] += bytes;
    (*shuffle.mutable_partitions())[partition] += bytes;
  }
}

void Timeline::AddIncident(Incident::Kind kind, WorkerId worker, std::string_view text) {
  if (record_.incidents_size() == kMostIncidents) {
    record_.set_omitted_incidents(record_.omitted_incidents() + 1);
    return;
  }
  Incident& incident = *record_.add_incidents();
  incident.set_kind(kind);
  incident.set_at_us(Now());
  incident.set_worker(worker);
  incident.set_text(Head(text, kLongestMessage));
}

proto::Timeline Timeline::Snapshot(bool job_ended) const {
  proto::Timeline snapshot = record_;
  snapshot.set_end_us(Now());
  for (int i = 0; failed_job_ != nullptr && i < record_.attempts_size(); ++i)
    snapshot.mutable_attempts(i)->set_failed_job(&record_.attempts(i) == failed_job_);
  for (const auto& [id, running] : running_) {
    Entry& entry = *snapshot.add_attempts() = running;
    entry.set_end_us(snapshot.end_us());
    if (job_ended) entry.set_outcome(Entry::JOB_ENDED);
  }
  return snapshot;
}

}  // namespace faro
