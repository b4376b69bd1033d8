// Runs one task in a task process, with no master and no worker.
#pragma once

#include <chrono>
#include <functional>

#include "proto/task.pb.h"

namespace faro {

// As a TaskReport has its times.
inline int64_t UnixMicros() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

// Fails a task that makes no progress for `timeout_ms`, unless that is 0, and one that is still
// running when `interrupted` says so.
proto::TaskResult RunAlone(proto::TaskSpec task, uint64_t timeout_ms,
                           const std::function<bool()>& interrupted);

}  // namespace faro
