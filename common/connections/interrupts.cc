#include "common/connections/interrupts.h"

#include <fcntl.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <map>

#include "common/connections/asio.h"

namespace faro {

struct Interrupts::State {
  void Poll() {
    context.restart();
    context.poll();
  }

  asio::io_context context{1};
  asio::signal_set signals{context};
  std::map<int, struct sigaction> earlier_actions;
  int arrived = 0;
  int taken = 0;
};

Interrupts::Interrupts(std::initializer_list<int> signals) : state_(std::make_unique<State>()) {
  for (const int signal : signals) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    const bool under_nohup = signal == SIGHUP && action.sa_handler == SIG_IGN;
    if (under_nohup) continue;
    state_->earlier_actions[signal] = action;
    state_->signals.add(signal);
    // A signal that is held back must not make other calls fail.
    ::sigaction(signal, nullptr, &action);
    action.sa_flags |= SA_RESTART;
    ::sigaction(signal, &action, nullptr);
  }
  state_->signals.async_wait([state = state_.get()](error_code error, int signal) {
    if (!error) state->arrived = signal;
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): its one handler only stores a number.
Interrupts::~Interrupts() {
  Release();
  if (state_->taken == 0) return;
  std::ignore = std::signal(state_->taken, SIG_DFL);
  std::ignore = std::raise(state_->taken);
}

void Interrupts::Release() {
  state_->Poll();
  error_code ignored;
  std::ignore = state_->signals.clear(ignored);
  for (const auto& [signal, action] : std::exchange(state_->earlier_actions, {}))
    ::sigaction(signal, &action, nullptr);
  if (state_->arrived != 0) std::ignore = std::raise(std::exchange(state_->arrived, 0));
}

bool Interrupts::Await(int fd) {
  asio::posix::stream_descriptor copy(state_->context, ::fcntl(fd, F_DUPFD_CLOEXEC, 0));
  // The wait makes the file non-blocking, and others may share it, as a shell does our stdin.
  const int flags = ::fcntl(fd, F_GETFL);
  bool has_ended = false;  // For a regular file it ends at once.
  copy.async_wait(asio::posix::descriptor_base::wait_read, [&](error_code) { has_ended = true; });
  ::fcntl(fd, F_SETFL, flags);
  RunUntil(state_->context, [&] { return has_ended || state_->arrived != 0; });
  copy.cancel();
  RunUntil(state_->context, [&] { return has_ended; });
  return Pending();
}

bool Interrupts::Pending() {
  state_->Poll();
  if (state_->arrived == 0) return false;
  state_->taken = std::exchange(state_->arrived, 0);
  Release();
  return true;
}

}  // namespace faro
