#include "master/server.h"

#include <fmt/format.h>

#include <csignal>

#include "common/connections/token.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/problem.h"

namespace faro {
namespace {

// A client that is not reading misses progress and log lines, but never the result.
constexpr uint64_t kMostBacklog = 4 * kMiB;

void Refuse(Connection& client, const Error& error) {
  proto::Reply reply;
  *reply.mutable_refusal() = ProblemOf(error);
  client.Send(reply);
}

std::shared_ptr<JobLifecycle::Watcher> WatcherFor(Connection& client, bool with_log) {
  const auto send = [&client](const proto::Reply& reply) {
    const bool is_result =
        reply.has_refusal() || reply.status().state() != proto::JobStatus::RUNNING;
    if (is_result || client.Backlog() < kMostBacklog) client.Send(reply);
  };
  return std::make_shared<JobLifecycle::Watcher>(JobLifecycle::Watcher{send, with_log});
}

}  // namespace

Server::Server(EventLoop& loop, const proto::ClusterSize& size, const ScratchFolder& scratch,
               const ClusterFolder& folder, ClusterStore* store)
    : loop_(loop),
      size_(size),
      store_(store),
      token_(NewToken()),
      listener_(loop, token_,
                [this](auto peer, const auto& hello) { Admit(std::move(peer), hello); }),
      jobs_(loop, scratch, store, WorkerConfigFor(scratch)) {
  const Disk disk = store != nullptr ? Disk::kCluster : Disk::kScratch;
  ReplaceFile(folder.Token(), token_, disk, false);
  ReplaceFile(folder.Address(), fmt::format("127.0.0.1:{}\n", listener_.Port()), disk, false);
  loop.OnSignal(SIGCHLD, [this] { jobs_.Work().Pool().OnChildEnded(); });
  loop.Every(kHeartbeatInterval, [this] {
    jobs_.Tick();
    CheckSettled();
  });
  if (store == nullptr) jobs_.Work().StartWorkersOnDemand();
  Resize(size.workers());
  jobs_.ResumeJobs();
}

proto::WorkerConfig Server::WorkerConfigFor(const ScratchFolder& scratch) const {
  proto::WorkerConfig workers;
  workers.set_master_port(listener_.Port());
  workers.set_token(token_);
  workers.set_memory(size_.memory());
  workers.set_scratch_folder(scratch.Path());
  return workers;
}

void Server::Stop() {
  if (std::exchange(stopping_, true)) return;
  jobs_.Close([this] { jobs_.Work().Pool().Stop([this] { loop_.Stop(); }); });
}

void Server::Admit(std::shared_ptr<Connection> peer, const proto::Hello& hello) {
  if (hello.protocol_version() != kProtocolVersion) {
    Refuse(*peer,
           FatalError("the cluster runs another release of Faro", "stop it, and start it again"));
  } else if (hello.has_worker()) {
    jobs_.Work().Pool().Admit(std::move(peer), hello.worker());
    CheckSettled();
  } else {
    Connection* const connection = peer.get();
    Client& client = clients_[connection] = {std::move(peer)};
    connection->Receive<proto::Request>(
        [this, &client](const proto::Request& request) { Serve(client, request); },
        [this, connection] { clients_.erase(connection); });
  }
}

void Server::Serve(Client& client, const proto::Request& request) {
  Connection& connection = *client.connection;
  if (stopping_ && (request.has_submit() || request.has_size())) {
    Refuse(connection, FatalError("the cluster is stopping"));
  } else if (request.has_submit()) {
    client.watcher = WatcherFor(connection, request.submit().with_log());
    client.submitted = jobs_.Submit(request.submit().spec(), client.watcher);
  } else if (request.has_kill()) {
    jobs_.Kill(request.kill() != 0 ? request.kill() : client.submitted);
  } else if (request.has_watch()) {
    client.watcher = WatcherFor(connection, request.watch().with_log());
    jobs_.Watch(request.watch().job(), client.watcher);
  } else if (request.has_list()) {
    proto::Reply reply;
    *reply.mutable_jobs() = jobs_.List();
    connection.Send(reply);
  } else if (request.has_view()) {
    jobs_.View(request.view(),
               [weak = std::weak_ptr(client.connection)](const proto::Reply& reply) {
                 if (const auto waiting = weak.lock()) waiting->Send(reply);
               });
  } else if (request.has_size()) {
    const auto answer = [this, weak = std::weak_ptr(client.connection)](
                            const std::optional<proto::Problem>& problem) {
      proto::Reply reply;
      *reply.mutable_cluster() = Status();
      if (problem) *reply.mutable_refusal() = *problem;
      if (const auto waiting = weak.lock()) waiting->Send(reply);
    };
    if (request.size() == 0) {
      answer(std::nullopt);
    } else {
      Resize(std::min<uint32_t>(request.size(), kMaxWorkers));
      WhenSettled(answer);
    }
  }
}

void Server::Resize(uint32_t workers) {
  size_.set_workers(workers);
  if (store_ != nullptr) {
    proto::JournalRecord record;
    *record.mutable_running_as() = size_;
    store_->Remember(record);
    store_->Log(fmt::format("the cluster's size is {}", workers));
  }
  jobs_.Work().Resize(workers);
}

proto::ClusterStatus Server::Status() {
  proto::ClusterStatus status;
  status.set_pid(::getpid());
  status.set_port(listener_.Port());
  status.set_page(page_address_);
  *status.mutable_size() = size_;
  jobs_.Work().DescribeWorkers(status);
  return status;
}

void Server::WhenSettled(std::function<void(const std::optional<proto::Problem>&)> settled) {
  awaiting_workers_.push_back(std::move(settled));
  CheckSettled();
}

void Server::CheckSettled() {
  const WorkerPool& pool = jobs_.Work().Pool();
  std::optional<proto::Problem> problem;
  if (const auto why = pool.StartFailure())
    problem = ProblemOf(FatalError("a worker cannot start: " + *why));
  if (!problem && !pool.AllRegistered()) return;
  for (const auto& settled : std::exchange(awaiting_workers_, {})) settled(problem);
}

}  // namespace faro
