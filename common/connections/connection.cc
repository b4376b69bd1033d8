#include "common/connections/connection.h"

#include <sys/sendfile.h>

#include <array>

#include "common/connections/asio.h"
#include "common/errors/error.h"

namespace faro {

// A handler may run after the connection has gone. It then finds the stream closed.
struct Connection::Socket {
  // Sends as much as the socket takes now. A file's bytes go from the page cache, uncopied.
  size_t WriteSome(const Outgoing& outgoing, error_code& error) {
    const size_t size = outgoing.end - outgoing.offset;
    if (!outgoing.file)
      return stream.write_some(asio::buffer(&outgoing.bytes[outgoing.offset], size), error);
    auto offset = static_cast<off_t>(outgoing.offset);
    const ssize_t sent =
        ::sendfile(stream.native_handle(), outgoing.file->Descriptor(), &offset, size);
    if (sent > 0) return static_cast<size_t>(sent);
    error.assign(sent == 0 ? EIO : errno, boost::system::system_category());
    return 0;
  }

  StreamSocket stream;
  std::array<char, 16 * kKiB> received;
};

std::shared_ptr<Connection> Connection::Adopt(EventLoop& loop, Fd socket) {
  std::shared_ptr<Connection> connection(new Connection);
  connection->socket_ =
      std::make_shared<Socket>(Socket{AdoptSocket(loop.AsioContext(), std::move(socket))});
  connection->socket_->stream.non_blocking(true);
  return connection;
}

void Connection::Start(Receiver receiver) {
  const bool reading = receiver_ != nullptr;
  receiver_ = std::make_shared<Receiver>(std::move(receiver));
  if (!reading) Read();
}

void Connection::Read() {
  socket_->stream.async_read_some(asio::buffer(socket_->received),
                                  [this, socket = socket_](error_code /*error*/, size_t got) {
                                    if (socket->stream.is_open())
                                      OnRead({socket->received.data(), got});
                                  });
}

// No bytes mean that the peer has left.
void Connection::OnRead(std::string_view bytes) {
  const auto self = shared_from_this();
  const auto owned = [&] { return socket_ && self.use_count() > 1; };
  bool healthy = !bytes.empty();
  decoder_.Feed(bytes);

  while (healthy && owned()) {
    const auto receiver = receiver_;
    try {
      const auto frame = decoder_.Next(receiver->limit);
      if (!frame) break;
      ParseFrame(*frame, *receiver->message);
    } catch (const Error&) {
      healthy = false;
      break;
    }
    receiver->received();
  }

  if (!owned()) return;
  if (healthy) {
    Read();
  } else {
    const auto receiver = receiver_;
    Close();
    receiver->closed();
  }
}

void Connection::Send(const Message& message) {
  std::string frame = EncodeFrame(message);
  const size_t size = frame.size();
  Queue({std::move(frame), nullptr, 0, size});
}

void Connection::SendFile(std::shared_ptr<const File> file, uint64_t offset, uint64_t size) {
  if (size != 0) Queue({{}, std::move(file), offset, offset + size});
}

void Connection::Queue(Outgoing outgoing) {
  if (!socket_) return;
  backlog_ += outgoing.end - outgoing.offset;
  outgoing_.push_back(std::move(outgoing));
  if (outgoing_.size() == 1) Write();
}

void Connection::Write() {
  while (!outgoing_.empty()) {
    Outgoing& next = outgoing_.front();
    error_code error;
    const size_t sent = socket_->WriteSome(next, error);
    if (error == asio::error::would_block || error == asio::error::interrupted) {
      socket_->stream.async_wait(StreamSocket::wait_write, [this, socket = socket_](error_code) {
        if (socket->stream.is_open()) Write();
      });
      return;
    }
    if (error) {
      // The read then finds the end, and reports it.
      std::ignore = socket_->stream.shutdown(StreamSocket::shutdown_both, error);
      outgoing_.clear();
      backlog_ = 0;
      return;
    }
    backlog_ -= sent;
    next.offset += sent;
    if (next.offset == next.end) outgoing_.pop_front();
  }
}

void Connection::Close() {
  if (error_code ignored; socket_) std::ignore = socket_->stream.close(ignored);
  socket_.reset();
  receiver_.reset();
  outgoing_.clear();
  backlog_ = 0;
}

}  // namespace faro
