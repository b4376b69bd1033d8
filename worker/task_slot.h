// A worker's hold on its task process.
#pragma once

#include "common/connections/connection.h"
#include "common/files/mapping.h"
#include "common/processes/process.h"
#include "proto/cluster.pb.h"
#include "worker/pipeline/task_vitals.h"

namespace faro {

// Runs one task at a time. The process is kept while tasks of one job succeed, and replaced
// otherwise, so nothing that a job's code did outlives the job or a failure.
class TaskSlot {
 public:
  using Finished = std::function<void(const proto::TaskSpec&, proto::TaskResult)>;

  // Starts a process at once, so that it is ready by the first task.
  TaskSlot(EventLoop& loop, Finished finished);

  // Each Run leads to exactly one call of `finished`, whatever happens to the process.
  void Run(proto::TaskSpec task);
  // Passes on an order of the kind START_ARROW, unless it has a task.
  void Prepare(const proto::TaskSpec& order);
  void Kill(uint64_t attempt);
  void EndJob(uint64_t job);

  // Signals the task process and its children, if it is that job's.
  void Signal(uint64_t job, int signal);

  // Says whether the task has shown life since the last call.
  proto::Heartbeat Sample();

 private:
  struct Process {
    Child child;
    std::shared_ptr<Connection> connection;
    std::unique_ptr<Watched> output;
    std::optional<uint64_t> job;
  };

  void Spawn();
  // Makes sure of a process that has served no other job.
  void Dedicate(uint64_t job);
  void AwaitOutput();
  bool DrainOutput();
  void SampleMemory();
  void BlameMemory(proto::Problem& problem) const;
  void OnDeath();
  void Fail(proto::Problem problem);
  void Finish(proto::TaskResult result);

  EventLoop& loop_;

  Finished finished_;
  Fd vitals_file_;
  Mapping vitals_mapping_;
  TaskVitals& vitals_;
  std::unique_ptr<Process> process_;
  std::optional<proto::TaskSpec> task_;
  std::string log_;
  uint64_t peak_memory_ = 0;
  uint64_t earlier_kills_ = 0;  // For lack of memory, when the task started.
  std::pair<uint64_t, const char*> last_sign_;
};

}  // namespace faro
