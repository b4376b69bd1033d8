// The engine's side of HostApi: the services that a job's code calls during one task.
#pragma once

#include <functional>
#include <map>

#include "common/errors/error.h"
#include "common/protocol/problem.h"
#include "worker/pipeline/io_planner.h"
#include "worker/pipeline/task_output.h"
#include "worker/sort/job_runs.h"

namespace faro {

class Tracer;

class TaskHost {
 public:
  // What the job counts, warns of and plans goes into `result`.
  TaskHost(const proto::TaskSpec& task, TaskVitals& vitals, proto::TaskResult& result);
  TaskHost(const TaskHost&) = delete;
  TaskHost& operator=(const TaskHost&) = delete;

  const detail::HostApi& Api() const { return api_; }
  const proto::TaskSpec& Task() const { return task_; }
  TaskVitals& Vitals() const { return vitals_; }
  proto::Tally& Tally() const { return *result_.mutable_tally(); }

  void SetReducers(int reducers) { result_.set_reducers(api_.reducers = reducers); }

  void ConfirmStart() { input_.ConfirmStart(); }

  raw::Collector Collector() const { return io_plan_.input.collector; }

  // `lend` is told whether the job wants memory for a hash table, and returns what it gets.
  void OnLend(std::function<std::span<char>(bool)> lend) { lend_ = std::move(lend); }

  // Null unless the task is traced.
  Tracer* Trace() const { return tracer_; }

  void SetHeaviestGroup(std::string name, float share) {
    result_.set_heaviest_group(std::move(name));
    result_.set_heaviest_share(share);
  }

  // Keeps a contract check's finding, unless the task has one with that code.
  void Report(proto::Warning finding);
  bool HasFound(std::string_view code) const;

  // Runs a check. It may ask the job's code what the job itself never would, so an exception from
  // there ends the check and not the task, and what the code writes, counts or warns of is dropped.
  void Check(const std::function<void()>& check);

  // These come before and after a map's or a reduce's work. `tracer` may be null.
  void BeginOutput(Tracer* tracer);
  void FinishOutput();

  // After a planning task's.
  void FinishPlan();

  // Runs `work` at the C interface: what it throws is kept for Expect, and becomes false. After one
  // failure every call fails, so a job cannot carry on past it.
  template <class Work>
  bool Guard(Work work) noexcept {
    try {
      if (!failure_) work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
    return !failure_;
  }

  // Takes the result of a call into the job, and throws the first failure, even a swallowed one.
  void Expect(bool succeeded) const;

  // Adds the mapper's current line to an error.
  ProblemError AtCurrentLine(const Error& error) const;

 private:
  detail::HostApi MakeApi();
  template <InputForm kForm>
  static bool ReadTexts(void* self, detail::Batch* batch);
  raw::Rows Read(InputForm form);
  void Refuse(const BadRow& row);
  void ServeRuns(const void* set, detail::RunsCall call, detail::Batch* records);
  void Serve(detail::Service service, std::string_view argument);
  raw::Text Setting(std::string_view name);
  void Write(std::string_view output, std::string_view bytes, uint64_t records);
  void Add(detail::Tallied what, uint64_t amount) const;
  void Cut(uint64_t begin, uint64_t end);
  void Count(std::string_view group, std::string_view name, int64_t amount);
  void Warn(std::string_view code, std::string_view message, std::string_view evidence);
  void Share(uint64_t type, std::string_view value);
  void Print(std::string_view text);
  void RaiseDoubt(const InferenceWarning& doubt);
  void SkipLine(std::string_view reason);
  ProblemError ErrorFor(const detail::Failure& failure) const;

  const proto::TaskSpec& task_;
  TaskVitals& vitals_;
  proto::TaskResult& result_;
  IoPlan io_plan_;
  TaskInput input_;
  SourceBatch unread_;
  std::optional<IoPlanner> planner_;
  std::map<const void*, std::unique_ptr<JobRuns>> runs_;
  uint64_t sets_of_runs_ = 0;
  std::string answer_;
  std::function<std::span<char>(bool)> lend_;
  std::optional<TaskOutput> output_;
  std::vector<raw::Text> setting_names_;
  // By group and name, which the counter holds.
  std::map<std::pair<std::string_view, std::string_view>, proto::Counter*> counters_;
  std::optional<InputPlace> blamed_;  // These two are for the job's own failure.
  std::string detail_;
  std::exception_ptr failure_;
  Tracer* tracer_ = nullptr;
  size_t shared_bytes_ = 0;
  bool is_checking_ = false;

  detail::HostApi api_;
};

}  // namespace faro
