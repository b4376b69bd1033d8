// Serves a worker's spills to reducers.
#pragma once

#include "common/connections/token_listener.h"

namespace faro {

// It keeps nothing in memory for a spill, and never reads a segment: the kernel sends the bytes,
// and the reducer verifies them.
class ShuffleServer {
 public:
  ShuffleServer(EventLoop& loop, fs::path worker_folder);

  const proto::ShuffleSecrets& Secrets() const { return secrets_; }

  uint16_t Port() const { return listener_.Port(); }

 private:
  void Admit(std::shared_ptr<Connection> reducer);
  void Delay(Connection& reducer, proto::FetchRequest request);
  void Serve(Connection& reducer, const proto::FetchRequest& request);

  EventLoop& loop_;
  fs::path folder_;
  proto::ShuffleSecrets secrets_;
  std::map<const Connection*, std::shared_ptr<Connection>> reducers_;
  TokenListener listener_;
};

}  // namespace faro
