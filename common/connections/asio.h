// What this folder's sources share of Boost.Asio. It is slow to compile, so no header includes
// this.
#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <optional>

#include "common/connections/event_loop.h"

namespace faro {

namespace asio = boost::asio;
using boost::system::error_code;

// A TCP socket, or one of a local pair.
using StreamSocket = asio::generic::stream_protocol::socket;

struct EventLoop::Context : asio::io_context {
  Context() : io_context(1) {}
};

// The protocol is used only to open a socket or to name its ends, which its owners never do.
inline StreamSocket AdoptSocket(asio::io_context& context, Fd fd) {
  StreamSocket socket(context, asio::generic::stream_protocol(AF_UNSPEC, 0), fd.Get());
  fd.Release();
  return socket;
}

// For the calls that block: each runs it until its own operation has ended.
inline std::shared_ptr<asio::io_context> ThreadContext() {
  thread_local std::weak_ptr<asio::io_context> known;
  auto context = known.lock();
  if (!context) known = context = std::make_shared<asio::io_context>(1);
  return context;
}

// Runs handlers until `has_ended` holds. Returns false if `timeout` passes with none to run.
inline bool RunUntil(asio::io_context& context, auto has_ended,
                     std::optional<std::chrono::seconds> timeout = {}) {
  while (!has_ended()) {
    context.restart();
    if ((timeout ? context.run_one_for(*timeout) : context.run_one()) == 0) return false;
  }
  return true;
}

}  // namespace faro
