#include "master/worker_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "common/connections/channel.h"
#include "common/errors/error.h"
#include "common/files/installation.h"

namespace faro {
namespace {

constexpr int kMostFailedStarts = 8;
// Hundreds of workers may be starting at once, or removing gigabytes as they leave. One that runs
// may be waiting for a slow disk, which its successor would wait for too.
constexpr int kMostTicksIfAlive = 40 * WorkerPool::kMostSilentTicks;

}  // namespace

WorkerPool::WorkerPool(EventLoop& loop, proto::WorkerConfig config, Listener& listener)
    : loop_(loop), config_(std::move(config)), listener_(listener) {
  AdoptOrphans();
}

std::vector<WorkerId> WorkerPool::Resize(uint32_t size) {
  size_ = size;
  std::vector<WorkerId> surplus;
  uint32_t kept = 0;
  for (auto& [id, worker] : workers_) {
    if (!worker.Usable() || ++kept <= size) continue;
    if (worker.state == State::kStarting) {
      Retire(id);
    } else {
      worker.state = State::kDraining;
      surplus.push_back(id);
    }
  }
  Replenish();
  return surplus;
}

void WorkerPool::Need(uint32_t workers) {
  if (needed_ >= workers) return;
  needed_ = workers;
  Replenish();
}

// It starts a few at a time, so that the first can get their tasks meanwhile.
void WorkerPool::Replenish() {
  constexpr int kAtOnce = 2;
  auto usable =
      std::ranges::count_if(workers_, [](const auto& entry) { return entry.second.Usable(); });
  for (int started = 0; usable < Wanted() && failed_starts_ < kMostFailedStarts; ++started) {
    if (started == kAtOnce) {
      loop_.After(std::chrono::milliseconds(1), [this] { Replenish(); });
      return;
    }
    try {
      Spawn();
      ++usable;
    } catch (const Error& error) {
      ++failed_starts_;
      start_failure_ = error.what();
    }
  }
}

void WorkerPool::Spawn() {
  auto [ours, theirs] = MakeSocketPair();
  proto::WorkerConfig config = config_;
  config.set_id(++last_id_);
  config.set_scratch_folder(FolderOf(last_id_));
  Channel(std::move(ours)).Send(config);
  auto child = std::make_unique<Child>(SpawnOptions{
      .program = OwnProgram(),
      .arguments = {kWorkerRole},
      .descriptors = {SpawnOptions::kNothing, SpawnOptions::kNothing, STDERR_FILENO, theirs.Get()},
      .signal_on_parent_death = SIGTERM});
  workers_[last_id_].child = std::move(child);
}

void WorkerPool::Admit(std::shared_ptr<Connection> connection, const proto::Hello::Worker& hello) {
  const WorkerId id = hello.id();
  const auto found = workers_.find(id);
  if (found == workers_.end() || found->second.state != State::kStarting) return;
  Worker& worker = found->second;
  worker.connection = std::move(connection);
  worker.state = State::kServing;
  worker.shuffle_port = hello.shuffle_port();
  worker.shuffle_secrets = hello.shuffle_secrets();
  worker.silent_ticks = 0;
  failed_starts_ = 0;
  worker.connection->Receive<proto::FromWorker>(
      [this, id](const proto::FromWorker& report) {
        workers_.at(id).silent_ticks = 0;
        if (report.has_result()) listener_.OnResult(id, report.result());
        if (report.has_heartbeat()) listener_.OnHeartbeat(id, report.heartbeat());
      },
      [this, id] { Remove(id, workers_.at(id).child->Kill().Describe()); });
  listener_.OnJoined(id);
}

void WorkerPool::Tick() {
  std::vector<WorkerId> silent;
  for (auto& [id, worker] : workers_) {
    ++worker.silent_ticks;
    if (worker.silent_ticks > kMostSilentTicks &&
        (worker.silent_ticks > kMostTicksIfAlive || worker.child->IsStopped()))
      silent.push_back(id);
  }
  for (const WorkerId id : silent) Remove(id, "stopped answering");

  if (failed_starts_ < kMostFailedStarts) return;
  if (std::ranges::none_of(workers_, [](const auto& entry) { return entry.second.Usable(); })) {
    listener_.OnCannotStart(start_failure_);
  }
  --failed_starts_;  // From now on, one try a tick.
  Replenish();
}

void WorkerPool::OnChildEnded() {
  std::vector<std::pair<WorkerId, ExitStatus>> ended;
  for (auto& [id, worker] : workers_) {
    if (const auto status = worker.child->TryWait()) ended.emplace_back(id, *status);
  }
  for (const auto& [id, status] : ended) Remove(id, status.Describe());
  // Tasks may have left processes behind, and a worker that died its task process.
  if (ended.empty()) EndOrphans();
}

void WorkerPool::Remove(WorkerId worker, const std::string& how) {
  const State state = workers_.at(worker).state;
  workers_.erase(worker);
  if (!stopped_ || workers_.empty()) EndOrphans();
  if (stopped_) {
    if (workers_.empty()) stopped_();
    return;
  }
  loop_.InBackground([folder = FolderOf(worker)] { RemoveTree(folder); });
  if (state == State::kStarting) {
    ++failed_starts_;
    start_failure_ = "it " + how;
  }
  Replenish();
  if (state != State::kStarting && state != State::kLeaving) listener_.OnLost(worker, how);
}

void WorkerPool::SetAside(WorkerId worker) {
  workers_.at(worker).state = State::kSetAside;
  Replenish();
}

void WorkerPool::Retire(WorkerId worker) {
  Worker& leaving = workers_.at(worker);
  // One that has yet to register has nothing to clean up.
  leaving.child->Signal(leaving.state == State::kStarting ? SIGKILL : SIGCONT);
  leaving.state = State::kLeaving;
  leaving.connection.reset();
  leaving.silent_ticks = 0;
}

void WorkerPool::Stop(std::function<void()> stopped) {
  size_ = 0;
  stopped_ = std::move(stopped);
  for (const auto& [id, worker] : workers_) Retire(id);
  if (workers_.empty()) stopped_();
}

void WorkerPool::Send(WorkerId worker, const proto::ToWorker& order) {
  const auto found = workers_.find(worker);
  if (found != workers_.end() && found->second.connection) found->second.connection->Send(order);
}

void WorkerPool::Broadcast(const proto::ToWorker& order) {
  for (const auto& [id, worker] : workers_) Send(id, order);
}

void WorkerPool::Signal(WorkerId worker, int signal) {
  if (const auto found = workers_.find(worker); found != workers_.end())
    found->second.child->Signal(signal);
}

bool WorkerPool::AllRegistered() const {
  return std::ranges::count(workers_, State::kServing,
                            [](const auto& entry) { return entry.second.state; }) >= Wanted();
}

std::optional<std::string> WorkerPool::StartFailure() const {
  return failed_starts_ >= kMostFailedStarts - 1 ? std::optional(start_failure_) : std::nullopt;
}

void WorkerPool::Describe(proto::ClusterStatus& status) const {
  static constexpr std::array kStateNames = {"starting", "idle", "draining", "set-aside"};
  for (const auto& [id, worker] : workers_) {
    if (worker.state == State::kLeaving) continue;
    proto::WorkerStatus& described = *status.add_workers();
    described.set_id(id);
    described.set_pid(worker.child->Pid());
    described.set_state(kStateNames[static_cast<size_t>(worker.state)]);
  }
}

uint32_t WorkerPool::ShufflePort(WorkerId worker) const { return workers_.at(worker).shuffle_port; }

void WorkerPool::AddShuffleSecrets(proto::SpillList& spills) const {
  for (const auto& [id, worker] : workers_) {
    if (worker.connection)
      (*spills.mutable_secrets())[worker.shuffle_port] = worker.shuffle_secrets;
  }
}

fs::path WorkerPool::FolderOf(WorkerId worker) const {
  return fs::path(config_.scratch_folder()) / fmt::format("worker-{}", worker);
}

}  // namespace faro
