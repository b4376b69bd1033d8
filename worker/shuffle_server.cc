#include "worker/shuffle_server.h"

#include "common/connections/token.h"
#include "common/errors/error.h"
#include "worker/scratch_layout.h"
#include "worker/spill/format.h"

namespace faro {

namespace {

proto::ShuffleSecrets NewSecrets() {
  proto::ShuffleSecrets secrets;
  secrets.set_token(NewToken());
  secrets.set_proof(NewToken());
  return secrets;
}

}  // namespace

ShuffleServer::ShuffleServer(EventLoop& loop, fs::path worker_folder)
    : loop_(loop),
      folder_(std::move(worker_folder)),
      secrets_(NewSecrets()),
      listener_(loop, secrets_.token(),
                [this](auto reducer, const auto&) { Admit(std::move(reducer)); }) {}

void ShuffleServer::Admit(std::shared_ptr<Connection> reducer) {
  Connection* const connection = reducer.get();
  reducers_[connection] = std::move(reducer);
  connection->Receive<proto::FetchRequest>(
      [this, connection](const auto& request) { Serve(*connection, request); },
      [this, connection] { reducers_.erase(connection); }, kKiB);
}

void ShuffleServer::Delay(Connection& reducer, proto::FetchRequest request) {
  const std::chrono::milliseconds delay(request.fault().delay_ms());
  request.mutable_fault()->clear_delay_ms();
  loop_.After(delay, [this, weak = reducer.weak_from_this(), request] {
    if (const auto waiting = weak.lock()) Serve(*waiting, request);
  });
}

void ShuffleServer::Serve(Connection& reducer, const proto::FetchRequest& request) {
  if (request.fault().delay_ms() != 0) {
    Delay(reducer, request);
    return;
  }
  // A reducer waits for each reply. One that does not would pile up open files.
  if (reducer.Backlog() != 0) {
    reducers_.erase(&reducer);
    return;
  }
  proto::FetchReply reply;
  reply.set_proof(secrets_.proof());
  try {
    auto spill = std::make_shared<File>(File::Open(
        SpillPath(AttemptScratch(folder_, request.job(), request.attempt()), request.spill())));
    const IndexEntry segment = FindSegment(*spill, request.partition());
    const uint64_t offset = std::min(request.offset(), segment.size);
    reply.set_segment_size(segment.size);
    reply.set_size(std::min(request.size(), segment.size - offset));
    const bool drop = request.fault().drop();
    if (!drop || reply.size() != 0) reducer.Send(reply);
    reducer.SendFile(std::move(spill), segment.offset + offset,
                     drop ? reply.size() / 2 : reply.size());
    if (drop) reducers_.erase(&reducer);
  } catch (const Error& error) {
    reply.set_error(error.what());
    reducer.Send(reply);
  }
}

}  // namespace faro
