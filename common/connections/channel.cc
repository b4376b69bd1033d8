#include "common/connections/channel.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <boost/asio/write.hpp>

#include "common/connections/asio.h"
#include "common/errors/error.h"

namespace faro {

struct Channel::Socket {
  std::shared_ptr<asio::io_context> context = ThreadContext();
  StreamSocket stream{*context};
  std::optional<std::chrono::seconds> timeout;
  bool is_at_end = false;  // Asio reports the end once, and would then wait for ever.
};

Channel::Channel() : socket_(std::make_unique<Socket>()) {}
Channel::Channel(Fd socket) : Channel() {
  socket_->stream = AdoptSocket(*socket_->context, std::move(socket));
}
Channel::Channel(Channel&&) noexcept = default;
Channel& Channel::operator=(Channel&&) noexcept = default;
Channel::~Channel() = default;

Channel Channel::Connect(uint16_t port, const Message& hello) {
  Channel channel;
  StreamSocket& stream = channel.socket_->stream;
  error_code error;
  std::ignore =
      stream.connect(asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), port), error);
  if (error) throw SystemError(error.value(), fmt::format("cannot connect to 127.0.0.1:{}", port));
  std::ignore = stream.set_option(asio::ip::tcp::no_delay(true), error);
  ::fcntl(stream.native_handle(), F_SETFD, FD_CLOEXEC);  // A job's own code may start a program.
  channel.Send(hello);
  return channel;
}

Channel Channel::ToParent() {
  if (::fcntl(kParentSocket, F_SETFD, FD_CLOEXEC) != 0) {
    throw UsageError("this role is for processes that Faro starts itself", "see faro --help");
  }
  return Channel(Fd(kParentSocket));
}

void Channel::Send(const Message& message) {
  const std::string frame = EncodeFrame(message);
  error_code error = asio::error::interrupted;
  for (auto rest = asio::buffer(frame); error == asio::error::interrupted;)
    rest += asio::write(socket_->stream, rest, error);
  if (error) throw SystemError(error.value(), "cannot send");
}

bool Channel::Receive(Message& message) {
  std::array<char, kFrameHeaderSize> header{};
  const size_t got = Fill(header);
  if (got == 0) return false;
  ReceiveRaw(std::span(header).subspan(got));
  std::string payload(DecodeFrameSize(header.data(), kMaxFrameSize), '\0');
  ReceiveRaw(payload);
  ParseFrame(payload, message);
  return true;
}

void Channel::ReceiveRaw(std::span<char> bytes) {
  if (Fill(bytes) != bytes.size()) throw TransientError("the connection closed in mid-message");
}

size_t Channel::Fill(std::span<char> bytes) {
  size_t done = 0;
  while (done < bytes.size() && !socket_->is_at_end) {
    std::optional<error_code> outcome;
    socket_->stream.async_read_some(asio::buffer(&bytes[done], bytes.size() - done),
                                    [&](error_code error, size_t got) {
                                      outcome = error;
                                      done += got;
                                    });
    const auto has_ended = [&] { return outcome.has_value(); };
    if (!RunUntil(*socket_->context, has_ended, socket_->timeout)) {
      socket_->stream.cancel();
      RunUntil(*socket_->context, has_ended);
    }
    socket_->is_at_end = *outcome == asio::error::eof || *outcome == asio::error::connection_reset;
    if (socket_->is_at_end) break;
    if (*outcome == asio::error::operation_aborted) throw SystemError(ETIMEDOUT, "cannot receive");
    if (*outcome) throw SystemError(outcome->value(), "cannot receive");
  }
  return done;
}

void Channel::SetTimeout(std::chrono::seconds timeout) { socket_->timeout = timeout; }

int Channel::Descriptor() const { return socket_->stream.native_handle(); }

Fd Channel::Release() { return Fd(socket_->stream.release()); }

std::pair<Fd, Fd> MakeSocketPair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw SystemError(errno, "cannot make a socket pair");
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace faro
