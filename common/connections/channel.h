// A blocking socket of frames, for processes that do one thing at a time. Failures throw Error.
#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "common/connections/frame.h"
#include "common/files/fd.h"

namespace faro {

// Where a spawned master, worker or task process finds the socket to its parent.
inline constexpr int kParentSocket = 3;

// Only the thread that made one may use it.
class Channel {
 public:
  explicit Channel(Fd socket);
  Channel(Channel&&) noexcept;
  Channel& operator=(Channel&&) noexcept;
  ~Channel();

  // Connects to a loopback port, and sends `hello`.
  static Channel Connect(uint16_t port, const Message& hello);

  // Takes kParentSocket, and keeps it from this process's own children.
  static Channel ToParent();

  void Send(const Message& message);

  // Returns false if the peer closed the socket between frames.
  bool Receive(Message& message);

  // Reads bytes that follow a frame.
  void ReceiveRaw(std::span<char> bytes);

  // Makes a read fail once the peer has been silent for this long.
  void SetTimeout(std::chrono::seconds timeout);

  int Descriptor() const;
  Fd Release();

 private:
  struct Socket;

  Channel();
  size_t Fill(std::span<char> bytes);

  std::unique_ptr<Socket> socket_;
};

std::pair<Fd, Fd> MakeSocketPair();

}  // namespace faro
