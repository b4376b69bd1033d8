#include "worker/worker_main.h"

#include <csignal>

#include "common/connections/channel.h"
#include "common/connections/token.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/problem.h"
#include "worker/faults.h"
#include "worker/scratch_layout.h"
#include "worker/shuffle_server.h"
#include "worker/task_slot.h"

namespace faro {
namespace {

class Worker {
 public:
  Worker(EventLoop& loop, const proto::WorkerConfig& config)
      : loop_(loop),
        folder_(config.scratch_folder()),
        memory_(config.memory()),
        slot_(loop, [this](const auto& task, auto result) { Report(task, std::move(result)); }),
        throttle_(loop, slot_),
        shuffle_(loop, folder_) {
    proto::Hello hello = MakeHello(config.token());
    hello.mutable_worker()->set_id(config.id());
    hello.mutable_worker()->set_shuffle_port(shuffle_.Port());
    *hello.mutable_worker()->mutable_shuffle_secrets() = shuffle_.Secrets();
    master_ = Connection::Adopt(
        loop, Channel::Connect(static_cast<uint16_t>(config.master_port()), hello).Release());
    master_->Receive<proto::ToWorker>([this](proto::ToWorker& order) { Obey(order); },
                                      [&loop] { loop.Stop(); });
    loop.Every(kHeartbeatInterval, [this] {
      proto::FromWorker message;
      *message.mutable_heartbeat() = slot_.Sample();
      master_->Send(message);
    });
  }

 private:
  void Obey(proto::ToWorker& order) {
    switch (order.order_case()) {
      case proto::ToWorker::kRun:
        Run(std::move(*order.mutable_run()));
        break;
      case proto::ToWorker::kKillAttempt:
        slot_.Kill(order.kill_attempt());
        break;
      case proto::ToWorker::kDiscard:
        Remove(AttemptScratch(folder_, order.discard().job(), order.discard().attempt()));
        break;
      case proto::ToWorker::kEndJob:
        throttle_.End(order.end_job());
        slot_.EndJob(order.end_job());
        Remove(JobScratch(folder_, order.end_job()));
        break;
      case proto::ToWorker::kCorrupt:
        CorruptSpill(AttemptScratch(folder_, order.corrupt().job(), order.corrupt().attempt()));
        break;
      case proto::ToWorker::kSlowDown:
        throttle_.Start(order.slow_down().job(), order.slow_down().factor());
        break;
      case proto::ToWorker::ORDER_NOT_SET:
        break;
    }
  }

  void Run(proto::TaskSpec task) {
    if (task.kind() == proto::TaskSpec::START_ARROW) return slot_.Prepare(task);
    task.set_memory(memory_);
    task.set_scratch_folder(AttemptScratch(folder_, task.job(), task.attempt()));
    try {
      MakeFolder(folder_, Disk::kScratch);
      MakeFolder(JobScratch(folder_, task.job()), Disk::kScratch);
    } catch (const Error& error) {
      proto::TaskResult result;
      result.set_attempt(task.attempt());
      *result.mutable_problem() = ProblemOf(error);
      Report(task, std::move(result));
      return;
    }
    slot_.Run(std::move(task));
  }

  void Report(const proto::TaskSpec& task, proto::TaskResult result) {
    const bool has_output = result.spills_size() != 0 && !result.has_problem();
    if (!has_output && ::access(task.scratch_folder().c_str(), F_OK) == 0) {
      Remove(task.scratch_folder());
    }
    proto::FromWorker message;
    *message.mutable_result() = std::move(result);
    master_->Send(message);
  }

  // Removing gigabytes takes long enough to miss heartbeats.
  void Remove(const fs::path& path) {
    loop_.InBackground([path] { RemoveTree(path); });
  }

  EventLoop& loop_;
  fs::path folder_;
  uint64_t memory_;
  TaskSlot slot_;
  Throttle throttle_;
  ShuffleServer shuffle_;
  std::shared_ptr<Connection> master_;
};

}  // namespace

int WorkerMain() {
  proto::WorkerConfig config;
  if (!Channel::ToParent().Receive(config)) return 1;
  {
    EventLoop loop;
    for (const int signal : {SIGTERM, SIGHUP, SIGINT}) loop.OnSignal(signal, [&] { loop.Stop(); });
    Worker worker(loop, config);  // NOLINT(misc-const-correctness): its callbacks change it.
    loop.Run();
  }
  RemoveTree(config.scratch_folder());
  return 0;
}

}  // namespace faro
