#include "formats/arrow/arrow_link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/files/installation.h"
#include "common/files/mapping.h"
#include "common/processes/process.h"
#include "common/text/text.h"
#include "formats/arrow/frame_channel.h"

namespace faro {

using arrow_protocol::Code;
using arrow_protocol::FrameChannel;

namespace {

// A file in memory is under ulimit -f too.
size_t SharedMemorySize() {
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  return std::bit_floor(std::clamp<size_t>(limit.rlim_cur, 1, 4 * kMiB));
}

std::string HowToAddPart() {
  const auto folder = ArrowProgram().parent_path();
  return fmt::format("run this once: {}{}", ::access(folder.c_str(), W_OK) == 0 ? "" : "sudo ",
                     ShellQuote((folder / "add-parquet").native()));
}

}  // namespace

struct ArrowLink::Program {
  Fd requests;
  Fd replies;
  Fd log;
  Fd memory = MakeMemoryFile(SharedMemorySize());
  Mapping shared{memory.Get(), SharedMemorySize()};
  FrameChannel channel{FrameChannel::End::kFaro, replies.Get(), requests.Get(), shared.Bytes()};
  std::optional<Child> child;
};

std::vector<std::unique_ptr<ArrowLink::Program>>& ArrowLink::Idle() {
  thread_local std::vector<std::unique_ptr<Program>> idle;
  return idle;
}

void ArrowLink::StartAhead() noexcept try {
  const ArrowLink idle_once_gone;
} catch (const std::exception&) {
  return;
}

void ArrowLink::EndIdle() { Idle().clear(); }

ArrowLink::ArrowLink(std::string_view needed_by) {
  if (!Idle().empty()) {
    program_ = std::move(Idle().back());
    Idle().pop_back();
    return;
  }
  if (!exists(ArrowProgram())) {
    throw FatalError(
        fmt::format("{} needs the part of Faro for Parquet and S3, which is not installed",
                    needed_by),
        HowToAddPart());
  }
  auto [their_requests, requests] = MakePipe();
  auto [replies, their_replies] = MakePipe();
  auto [log, their_log] = MakePipe();
  ::fcntl(their_log.Get(), F_SETFL, O_NONBLOCK);  // It is read only once the program has ended.
  program_ = std::make_unique<Program>(std::move(requests), std::move(replies), std::move(log));
  program_->child.emplace(SpawnOptions{.program = ArrowProgram(),
                                       .arguments = {arrow_protocol::kVersion},
                                       .descriptors = {their_requests.Get(), their_replies.Get(),
                                                       their_log.Get(), program_->memory.Get()},
                                       .grouping = SpawnOptions::Grouping::kInherit,
                                       .signal_on_parent_death = SIGKILL});
}

ArrowLink::~ArrowLink() {
  if (program_) Idle().push_back(std::move(program_));
}

void ArrowLink::RefuseEnded() {
  const std::unique_ptr<Program> program = std::move(program_);
  const ExitStatus status = program->child->Wait();
  std::string log(4 * kKiB, '\0');
  log.resize(static_cast<size_t>(
      std::max<ssize_t>(::read(program->log.Get(), log.data(), log.size()), 0)));
  constexpr int kLoaderFailed = 127;
  const char* const hint = status.Signal() == SIGKILL
                               ? "if the system ran out of memory, lower --workers or --memory"
                           : reads_file_ ? "if this happens again, the file may be damaged"
                                         : "";
  Error error = TransientError("the program for Parquet and S3 " + status.Describe(), hint);
  if (status.Code() == kLoaderFailed)
    error = FatalError("Parquet and S3 need Apache Arrow's libraries, which are missing",
                       HowToAddPart());
  if (status.Code() == arrow_protocol::kOtherVersionStatus)
    error =
        FatalError("the part for Parquet and S3 is from another version of Faro", HowToAddPart());
  error.log = LastLines(log, 3);
  throw Error(error);
}

void ArrowLink::AwaitReply(const Checkpoint& checkpoint) try {
  constexpr int kMillisBetweenChecks = 20;
  pollfd reply{program_->replies.Get(), POLLIN, 0};
  while (::poll(&reply, 1, kMillisBetweenChecks) <= 0) checkpoint();
} catch (...) {
  program_.reset();
  throw;
}

ArrowLink::Program& ArrowLink::Running() const {
  if (!program_) throw TransientError("the program for Parquet and S3 has ended");
  return *program_;
}

std::string_view ArrowLink::Pack(const batches::Buffers& buffers) {
  return Running().channel.Pack(buffers);
}

std::string_view ArrowLink::Call(Code code, std::string_view request,
                                 const Checkpoint& checkpoint) {
  FrameChannel& channel = Running().channel;
  if (code != Code::kMore)
    reads_file_ = code == Code::kDescribe || code == Code::kRead || code == Code::kBounds;
  if (!channel.Send(code, request)) RefuseEnded();
  if (checkpoint) AwaitReply(checkpoint);
  std::string_view bytes;
  if (!channel.Receive(code, bytes)) RefuseEnded();
  if (code == Code::kDone) return bytes;
  const auto failure = raw::Decode<arrow_protocol::Failure>(bytes);
  throw(failure.is_transient ? TransientError : FatalError)(failure.message, failure.hint);
}

}  // namespace faro
