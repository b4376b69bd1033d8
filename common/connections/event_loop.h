// The event loop of the master and of a worker, on Boost.Asio.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "common/files/fd.h"

namespace faro {

// A pipe or a process's descriptor on the loop. Destroying it cancels its callback.
class Watched {
 public:
  virtual ~Watched() = default;

  // Calls back once.
  virtual void WhenReadable(std::function<void()> ready) = 0;
  // Takes what is there now, perhaps no bytes. Returns nothing once the writer has gone.
  virtual std::optional<size_t> Read(std::span<char> buffer) = 0;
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

  // For this folder's sources, which asio.h defines it for.
  struct Context;
  Context& AsioContext();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace faro
