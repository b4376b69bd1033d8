// The master's worker processes: it starts them, listens to them, and replaces those that die.
#pragma once

#include <map>

#include "common/connections/connection.h"
#include "common/processes/process.h"
#include "master/scheduler/events.h"
#include "proto/cluster.pb.h"

namespace faro {

class WorkerPool {
 public:
  // A worker whose process is stopped is ended once it has missed this many ticks in a row. Ticks
  // are
  // counted, not timed, so that a machine that was suspended does not lose all its workers at once.
  static constexpr int kMostSilentTicks = 30;

  // None is called from within a call to the pool, other than Admit, Tick and OnChildEnded.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnJoined(WorkerId worker) = 0;
    // Nothing more is heard from it, and its process has been killed.
    virtual void OnLost(WorkerId worker, const std::string& how) = 0;
    virtual void OnHeartbeat(WorkerId worker, const proto::Heartbeat& heartbeat) = 0;
    virtual void OnResult(WorkerId worker, const proto::TaskResult& result) = 0;
    // Workers die before they register, so there is no use in starting more for now.
    virtual void OnCannotStart(const std::string& why) = 0;
  };

  // `config` is what every worker gets, but its scratch folder is the parent of theirs.
  WorkerPool(EventLoop& loop, proto::WorkerConfig config, Listener& listener);

  // Starts workers until `size` are usable. Returns those over that number, which it now counts as
  // draining.
  std::vector<WorkerId> Resize(uint32_t size);
  uint32_t Size() const { return size_; }

  // Once this has been called, it starts no more of them than the most that were ever needed.
  void Need(uint32_t workers);

  // Counts it as draining, and starts another in its place.
  void SetAside(WorkerId worker);
  // Lets it clean up and exit.
  void Retire(WorkerId worker);
  // Retires them all, and calls `stopped` when no process that they started is left.
  void Stop(std::function<void()> stopped);

  void Admit(std::shared_ptr<Connection> connection, const proto::Hello::Worker& hello);
  void Tick();
  void OnChildEnded();

  // These pass over a worker that has gone.
  void Send(WorkerId worker, const proto::ToWorker& order);
  void Broadcast(const proto::ToWorker& order);
  void Signal(WorkerId worker, int signal);

  uint32_t ShufflePort(WorkerId worker) const;
  void AddShuffleSecrets(proto::SpillList& spills) const;
  bool AllRegistered() const;
  // Why workers die before they register, if they keep doing so.
  std::optional<std::string> StartFailure() const;
  // Adds every worker that is not leaving, as if it had no task.
  void Describe(proto::ClusterStatus& status) const;

 private:
  enum class State : uint8_t { kStarting, kServing, kDraining, kSetAside, kLeaving };

  struct Worker {
    std::unique_ptr<Child> child;
    std::shared_ptr<Connection> connection;
    State state = State::kStarting;
    uint32_t shuffle_port = 0;
    proto::ShuffleSecrets shuffle_secrets;
    int silent_ticks = 0;

    bool Usable() const { return state == State::kStarting || state == State::kServing; }
  };

  uint32_t Wanted() const { return std::min(size_, needed_.value_or(size_)); }
  void Replenish();
  void Spawn();
  void Remove(WorkerId worker, const std::string& how);

  fs::path FolderOf(WorkerId worker) const;

  EventLoop& loop_;
  proto::WorkerConfig config_;
  Listener& listener_;
  std::map<WorkerId, Worker> workers_;
  WorkerId last_id_ = 0;
  uint32_t size_ = 0;
  std::optional<uint32_t> needed_;
  int failed_starts_ = 0;
  std::string start_failure_;
  std::function<void()> stopped_;
};

}  // namespace faro
