// All that the scheduler is told, and all that it decides.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <variant>

namespace faro {

using WorkerId = uint32_t;  // None of these is ever used twice.
using JobId = uint64_t;
using AttemptId = uint64_t;
using Millis = std::chrono::milliseconds;  // As a time, since any fixed moment.

enum class TaskKind : uint8_t { kPlan, kMap, kReduce };

struct TaskId {
  JobId job = 0;
  TaskKind kind = TaskKind::kPlan;
  uint32_t number = 0;

  auto operator<=>(const TaskId&) const = default;
};

struct Attempt {
  AttemptId id = 0;
  TaskId task;
  WorkerId worker = 0;
};

// Why an attempt, or a finished map's output, came to nothing.
enum class Cause : uint8_t {
  kFailed,
  kFatal,  // It failed, and would again.
  kTimedOut,
  kWorkerLost,
  kInputLost,   // A reduce could not get a map's output.
  kOutputLost,  // That map.
  kOutrun,      // Another attempt at the task committed.
  kPreempted,   // Another job needed its worker.
  kJobEnded,
  kInputChanged,  // A map that the reduce had read ran again, and gave other output.
};

// Events may come late or twice. One about something that the scheduler no longer knows is ignored.
namespace event {

struct WorkerJoined {
  WorkerId worker;
};
struct WorkerLost {
  WorkerId worker;
};
// It gets no more tasks, and retires once nothing needs it.
struct WorkerDraining {
  WorkerId worker;
};
struct JobSubmitted {
  JobId job;
  Millis task_timeout{0};  // 0 for none.
  bool backups = true;
  int map_tries = 0;  // Both are 0 for the usual number.
  int reduce_tries = 0;
};
struct JobAborted {
  JobId job;
};
struct AttemptReported {
  AttemptId attempt;
  bool advanced;
  uint64_t bytes_read;
};
struct AttemptSucceeded {
  AttemptId attempt;
  uint64_t bytes_read = 0;
  uint32_t maps = 0;  // What a planning task decided.
  uint32_t reduces = 0;
  uint64_t output_digest = 0;  // Of a map. Equal digests mean equal output.
};
// A killed attempt is reported too: until then its worker counts as busy.
struct AttemptFailed {
  AttemptId attempt;
  Cause cause = Cause::kFailed;  // Or kFatal, or kInputLost.
  AttemptId lost_map = 0;
};
struct Tick {};

}  // namespace event

using Event = std::variant<event::WorkerJoined, event::WorkerLost, event::WorkerDraining,
                           event::JobSubmitted, event::JobAborted, event::AttemptReported,
                           event::AttemptSucceeded, event::AttemptFailed, event::Tick>;

namespace action {

// A reduce reads the maps' attempts that are committed at this moment, which is all of them.
struct Start {
  Attempt attempt;
  bool backup;
};
struct Kill {
  Attempt attempt;
  Cause cause;
};
// Comes only in answer to the attempt's own AttemptSucceeded.
struct Commit {
  Attempt attempt;
};
// Nobody will read what it wrote.
struct Discard {
  Attempt attempt;
};
// Its task will run again, or goes on in its other attempt. If it was committed, it no longer is.
struct Retry {
  Attempt attempt;
  Cause cause;
};
struct CompleteJob {
  JobId job;
};
struct FailJob {
  Attempt attempt;
  Cause cause;
  int tries;
};
// It keeps failing tasks that others can do, and is now draining.
struct SetAside {
  WorkerId worker;
};
// The scheduler has forgotten it.
struct Retire {
  WorkerId worker;
};

}  // namespace action

using Action =
    std::variant<action::Start, action::Kill, action::Commit, action::Discard, action::Retry,
                 action::CompleteJob, action::FailJob, action::SetAside, action::Retire>;

}  // namespace faro
