#include "common/commands/piped_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <array>

#include "common/errors/error.h"

namespace faro {
namespace {

constexpr int kPipeSize = 256 << 10;
constexpr int kMillisBetweenPeeks = 50;
constexpr std::chrono::seconds kWaitForChildren{1};

int Queued(const Fd& pipe) {
  int bytes = 0;
  return ::ioctl(pipe.Get(), FIONREAD, &bytes) == 0 ? bytes : 0;
}

}  // namespace

PipedProcess::PipedProcess(SpawnOptions options, Reader& output, Reader& errors, raw::Host host)
    : host_(host), output_{&output}, errors_{&errors} {
  Fd their_output;
  Fd their_errors;
  std::tie(input_peek_, input_) = MakePipe();
  std::tie(output_.pipe, their_output) = MakePipe();
  std::tie(errors_.pipe, their_errors) = MakePipe();
  for (const Fd* ours : {&input_, &output_.pipe, &errors_.pipe})
    ::fcntl(ours->Get(), F_SETFL, O_NONBLOCK);
  for (const Fd* busy : {&input_, &output_.pipe}) ::fcntl(busy->Get(), F_SETPIPE_SZ, kPipeSize);
  options.descriptors = {input_peek_.Get(), their_output.Get(), their_errors.Get()};
  options.grouping = SpawnOptions::Grouping::kInherit;
  child_ = std::make_unique<Child>(options);
  exit_ = WatchProcess(child_->Pid());
}

void PipedProcess::Feed(std::string_view bytes) {
  while (!bytes.empty() && exit_) Pump(bytes);
  dropped_ += bytes.size();
}

void PipedProcess::HandTo(Reader& output, Reader& errors, raw::Host host) {
  output_.reader = &output;
  errors_.reader = &errors;
  host_ = host;
}

bool PipedProcess::ReadUntil(const std::function<bool()>& is_enough) {
  for (std::string_view nothing; exit_ && !is_enough();) Pump(nothing);
  errors_.ReadQueued();
  return is_enough();
}

ExitStatus PipedProcess::Finish() {
  input_ = Fd();
  std::string_view nothing;
  while (exit_) Pump(nothing);
  const auto deadline = std::chrono::steady_clock::now() + kWaitForChildren;
  while (IsOutputOpen() && std::chrono::steady_clock::now() < deadline) Pump(nothing);
  dropped_ += static_cast<uint64_t>(Queued(input_peek_));
  return child_->Wait();
}

// Waits until some pipe is ready or the command exits, and serves each that is.
void PipedProcess::Pump(std::string_view& input) {
  std::array<pollfd, 4> waits{{{input.empty() ? -1 : input_.Get(), POLLOUT, 0},
                               {output_.pipe.Get(), POLLIN, 0},
                               {errors_.pipe.Get(), POLLIN, 0},
                               {exit_.Get(), POLLIN, 0}}};
  const int ready = ::poll(waits.data(), waits.size(), kMillisBetweenPeeks);
  if (ready < 0 && errno != EINTR) throw SystemError(errno, "cannot wait for a command");
  if (ready <= 0) {
    const int queued = Queued(input_peek_);
    if (std::exchange(last_queued_, queued) != queued) host_.Beat();
    return;
  }
  host_.Beat();
  const auto& [has_room, has_output, has_errors, has_exited] = waits;
  if (has_room.revents != 0) {
    const ssize_t written = ::write(input_.Get(), input.data(), input.size());
    if (written > 0) input.remove_prefix(static_cast<size_t>(written));
  }
  if (has_output.revents != 0) output_.Read();
  if (has_errors.revents != 0) errors_.Read();
  if (has_exited.revents != 0) Reap();
}

size_t PipedProcess::Printed::Read() {
  const std::span<char> room = reader->Room();
  const ssize_t got = TEMP_FAILURE_RETRY(::read(pipe.Get(), room.data(), room.size()));
  if (got < 0 && errno != EAGAIN) throw SystemError(errno, "cannot read from a command");
  if (got == 0) pipe = Fd();
  if (got <= 0) return 0;
  reader->Take(static_cast<size_t>(got));
  return static_cast<size_t>(got);
}

void PipedProcess::Printed::ReadQueued() {
  for (auto left = static_cast<size_t>(Queued(pipe)); left != 0;) {
    const size_t got = Read();
    left = got == 0 ? 0 : left - std::min(left, got);
  }
}

// All that the command wrote is in its pipes by now. A child of its own could write on for ever.
void PipedProcess::Reap() {
  child_->Wait();
  exit_ = Fd();
  output_.ReadQueued();
  errors_.ReadQueued();
}

}  // namespace faro
