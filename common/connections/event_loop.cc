#include "common/connections/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <thread>
#include <vector>

#include "common/connections/asio.h"

namespace faro {
namespace {

using asio::ip::tcp;

constexpr size_t kBackgroundThreads = 4;

class AsioWatched final : public Watched {
 public:
  AsioWatched(asio::io_context& context, Fd fd) : stream_(context, fd.Release()) {
    stream_.non_blocking(true);
  }

  void WhenReadable(std::function<void()> ready) override {
    // Asio cannot cancel a wait that has completed and is only queued.
    stream_.async_wait(asio::posix::descriptor_base::wait_read,
                       [alive = std::weak_ptr(alive_), ready = std::move(ready)](error_code) {
                         if (!alive.expired()) ready();
                       });
  }

  std::optional<size_t> Read(std::span<char> buffer) override {
    error_code error;
    const size_t got = stream_.read_some(asio::buffer(buffer.data(), buffer.size()), error);
    return error == asio::error::eof ? std::nullopt : std::optional(got);
  }

 private:
  asio::posix::stream_descriptor stream_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

class AsioAcceptor final : public Acceptor {
 public:
  AsioAcceptor(asio::io_context& context, std::function<void(Fd)> accepted)
      : acceptor_(context, tcp::endpoint(asio::ip::address_v4::loopback(), 0), false),
        pause_(context),
        accepted_(std::move(accepted)) {
    Accept();
  }

  uint16_t Port() const override { return acceptor_.local_endpoint().port(); }

 private:
  void Accept() {
    acceptor_.async_accept(
        [this, alive = std::weak_ptr(alive_)](error_code error, tcp::socket peer) {
          if (alive.expired()) return;
          if (error) {
            AcceptLater();
            return;
          }
          std::ignore = peer.set_option(tcp::no_delay(true), error);
          Accept();
          accepted_(Fd(peer.release()));
        });
  }

  // With no descriptor to spare, accepting again at once would spin.
  void AcceptLater() {
    pause_.expires_after(std::chrono::milliseconds(50));
    pause_.async_wait([this, alive = std::weak_ptr(alive_)](error_code) {
      if (!alive.expired()) Accept();
    });
  }

  tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  std::function<void(Fd)> accepted_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

void AwaitSignals(asio::signal_set& signals, EventLoop::Callback callback) {
  signals.async_wait([&signals, callback = std::move(callback)](error_code error, int) {
    if (error) return;
    AwaitSignals(signals, callback);
    callback();
  });
}

}  // namespace

struct EventLoop::State {
  Context context;
  std::list<asio::signal_set> signals;
  asio::io_context background;
  asio::executor_work_guard<asio::io_context::executor_type> keeps_background{
      background.get_executor()};
  std::vector<std::jthread> threads;

  ~State() { background.stop(); }

  void FinishBackground() {
    keeps_background.reset();
    threads.clear();
  }

  // Returns false if there is none, as under a limit on memory or on processes.
  bool StartThreads() {
    try {
      while (threads.size() < kBackgroundThreads)
        threads.emplace_back([this] { background.run(); });
    } catch (const std::exception&) {
      return !threads.empty();
    }
    return true;
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::Run() {
  const auto keep_running = asio::make_work_guard(state_->context.get_executor());
  try {
    state_->context.run();
  } catch (...) {
    state_->FinishBackground();  // The work may use what the caller is about to destroy.
    throw;
  }
  state_->FinishBackground();
}

EventLoop::Context& EventLoop::AsioContext() { return state_->context; }

void EventLoop::Stop() { state_->context.stop(); }

void EventLoop::Post(Callback callback) { asio::post(state_->context, std::move(callback)); }

void EventLoop::After(std::chrono::milliseconds delay, Callback callback) {
  auto timer = std::make_shared<asio::steady_timer>(state_->context, delay);
  timer->async_wait([timer, callback = std::move(callback)](error_code) { callback(); });
}

void EventLoop::Every(std::chrono::milliseconds interval, Callback callback) {
  After(interval, [this, interval, callback = std::move(callback)] {
    callback();
    Every(interval, callback);
  });
}

void EventLoop::OnSignal(int signal, Callback callback) {
  AwaitSignals(state_->signals.emplace_back(state_->context, signal), std::move(callback));
}

void EventLoop::InBackground(Callback work, std::function<void(std::exception_ptr)> done) {
  asio::io_context& own = state_->context;
  asio::post(state_->StartThreads() ? state_->background : own,
             [this, work = std::move(work), done = std::move(done)]() mutable {
               std::exception_ptr thrown;
               try {
                 work();
               } catch (...) {
                 thrown = std::current_exception();
               }
               // What the callbacks captured is released on the loop's thread.
               Post([work = std::move(work), done = std::move(done), thrown = std::move(thrown)] {
                 if (done) done(thrown);
               });
             });
}

std::unique_ptr<Watched> EventLoop::Watch(Fd fd) {
  return std::make_unique<AsioWatched>(state_->context, std::move(fd));
}

std::unique_ptr<Acceptor> EventLoop::Listen(std::function<void(Fd)> accepted) {
  return std::make_unique<AsioAcceptor>(state_->context, std::move(accepted));
}

}  // namespace faro
