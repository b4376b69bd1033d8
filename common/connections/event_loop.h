// The event loop of the master and of a worker. It keeps Boost.Asio out of every other file.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>

#include "common/files/fd.h"

namespace faro {

// One end of a socket or pipe on the loop. Closing or destroying it cancels its callbacks.
class Watched {
 public:
  virtual ~Watched() = default;

  virtual int Descriptor() const = 0;  // It does not block.
  // Each calls back once.
  virtual void WhenReadable(std::function<void()> ready) = 0;
  virtual void WhenWritable(std::function<void()> ready) = 0;
};

// A loopback port that the system picked. Destroying it closes the port.
class Acceptor {
 public:
  virtual ~Acceptor() = default;
  virtual uint16_t Port() const = 0;
};

// Callbacks run one at a time, on the thread that calls Run. Only that thread may use the loop.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  EventLoop();
  ~EventLoop();

  // Returns after Stop, or throws what a callback threw, once the background work has ended.
  void Run();
  void Stop();

  void Post(Callback callback);
  void After(std::chrono::milliseconds delay, Callback callback);
  // A late call is not made up for, so a process that was suspended sees no burst.
  void Every(std::chrono::milliseconds interval, Callback callback);
  void OnSignal(int signal, Callback callback);

  // Runs `work` on another thread, and then `done`, with what it threw, on the loop.
  void InBackground(Callback work, std::function<void(std::exception_ptr)> done = {});

  std::unique_ptr<Watched> Watch(Fd fd);
  std::unique_ptr<Acceptor> Listen(std::function<void(Fd)> accepted);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace faro
