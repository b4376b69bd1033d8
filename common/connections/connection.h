// A socket of frames on an event loop.
#pragma once

#include <deque>

#include "common/connections/event_loop.h"
#include "common/connections/frame.h"
#include "common/files/file.h"

namespace faro {

// Its owner may close or drop it at any time, even from its own callbacks; none comes after that.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Closed = std::function<void()>;

  static std::shared_ptr<Connection> Adopt(EventLoop& loop, Fd socket);
  ~Connection() { Close(); }

  // Calls `received` for each frame, and `closed` when the peer leaves or sends what is not an M.
  // Calling it again, from `received`, changes the handling of the frames that follow.
  template <class M>
  void Receive(std::function<void(M&)> received, Closed closed, size_t limit = kMaxFrameSize) {
    auto parsed = std::make_shared<M>();
    Start({parsed, [parsed, received = std::move(received)] { received(*parsed); },
           std::move(closed), limit});
  }

  // These queue, and never call back. A failure to send shows as the peer's leaving.
  void Send(const Message& message);
  void SendFile(std::shared_ptr<const File> file, uint64_t offset, uint64_t size);

  // Bytes that the peer has yet to take.
  uint64_t Backlog() const { return backlog_; }

  void Close();

 private:
  struct Receiver {
    std::shared_ptr<Message> message;
    std::function<void()> received;
    Closed closed;
    size_t limit;
  };

  struct Outgoing {
    std::string bytes;
    std::shared_ptr<const File> file;  // If set, the range is of this file.
    uint64_t offset;
    uint64_t end;
  };

  struct Socket;

  Connection() = default;

  void Start(Receiver receiver);
  void Read();
  void OnRead(std::string_view bytes);
  void Queue(Outgoing outgoing);
  void Write();

  std::shared_ptr<Socket> socket_;  // A read that is under way shares it.
  std::shared_ptr<Receiver> receiver_;
  FrameDecoder decoder_;
  std::deque<Outgoing> outgoing_;
  uint64_t backlog_ = 0;
};

}  // namespace faro
