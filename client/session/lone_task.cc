#include "client/session/lone_task.h"

#include "common/protocol/heartbeat.h"
#include "common/protocol/reporting.h"
#include "worker/task_slot.h"

namespace faro {

proto::TaskResult RunAlone(proto::TaskSpec task, uint64_t timeout_ms,
                           const std::function<bool()>& interrupted) {
  EventLoop loop;
  proto::TaskResult result;
  TaskSlot slot(loop, [&](const proto::TaskSpec&, proto::TaskResult finished) {
    result = std::move(finished);
    loop.Stop();
  });
  const uint64_t attempt = task.attempt();
  uint64_t stalled_ms = 0;
  loop.Every(kHeartbeatInterval, [&] {
    const proto::Heartbeat heartbeat = slot.Sample();
    stalled_ms = heartbeat.advanced() ? 0 : stalled_ms + kHeartbeatInterval.count();
    const bool timed_out =
        timeout_ms != 0 && stalled_ms > timeout_ms && heartbeat.attempt() == attempt;
    if (timed_out || interrupted()) slot.Kill(attempt);
    if (timed_out) BlameTimeout(timeout_ms, *result.mutable_problem());
  });
  loop.Post([&] { slot.Run(std::move(task)); });
  loop.Run();
  return result;
}

}  // namespace faro
