#include "worker/shuffle_client.h"

#include <fmt/format.h>

#include "common/connections/token.h"
#include "common/protocol/problem.h"

namespace faro {
namespace {

// The master ends a silent worker before this, and that closes the connection.
constexpr std::chrono::seconds kFetchTimeout{180};

ProblemError LostInput(const Run& run, std::string message) {
  proto::Problem problem;
  problem.set_kind(proto::Problem::LOST_INPUT);
  problem.set_message(std::move(message));
  problem.set_lost_attempt(run.attempt);
  return ProblemError(std::move(problem));
}

}  // namespace

class ShuffleClient::Segment final : public SegmentSource {
 public:
  Segment(ShuffleClient& client, const Run& run, uint32_t partition, bool counted)
      : client_(client), run_(run), partition_(partition), counted_(counted) {}

  size_t Read(std::span<char> buffer) override {
    if (offset_ == size_) return 0;
    const proto::FetchReply reply = client_.Fetch(run_, partition_, offset_, buffer);
    if (counted_) client_.Count(reply);
    offset_ += reply.size();
    size_ = reply.segment_size();
    return reply.size();
  }

  [[noreturn]] void RefuseDamage(std::string_view fault) const override {
    throw LostInput(run_, fmt::format("a fetched segment is damaged: {}", fault));
  }

 private:
  ShuffleClient& client_;
  Run run_;
  uint32_t partition_;
  bool counted_;
  uint64_t offset_ = 0;
  std::optional<uint64_t> size_;
};

void ShuffleClient::Begin(const proto::TaskSpec& task) {
  task_ = &task;
  fault_ = task.fault().has_fetch() ? std::optional(task.fault().fetch()) : std::nullopt;
  fetched_ = 0;
  segments_fetched_ = 0;
}

std::unique_ptr<SegmentSource> ShuffleClient::Open(const Run& run) {
  return std::make_unique<Segment>(*this, run, task_->number(), true);
}

std::unique_ptr<SegmentSource> ShuffleClient::Peek(const Run& run, uint32_t partition) {
  return std::make_unique<Segment>(*this, run, partition, false);
}

proto::FetchReply ShuffleClient::Fetch(const Run& run, uint32_t partition, uint64_t offset,
                                       std::span<char> buffer) {
  const ScopedValue waiting(vitals_.waiting, true);
  proto::FetchRequest request;
  request.set_job(task_->job());
  request.set_attempt(run.attempt);
  request.set_spill(run.number);
  request.set_partition(partition);
  request.set_offset(offset);
  request.set_size(buffer.size());
  if (const auto fault = std::exchange(fault_, std::nullopt)) *request.mutable_fault() = *fault;

  proto::FetchReply reply;
  try {
    const auto secrets = task_->spills().secrets().find(run.port);
    if (secrets == task_->spills().secrets().end()) throw TransientError("the worker has gone");
    auto worker = workers_.find(run.port);
    if (worker == workers_.end()) {
      Channel channel =
          Channel::Connect(static_cast<uint16_t>(run.port), MakeHello(secrets->second.token()));
      channel.SetTimeout(kFetchTimeout);
      worker = workers_.emplace(run.port, std::move(channel)).first;
    }
    worker->second.Send(request);
    if (!worker->second.Receive(reply)) throw TransientError("the worker closed the connection");
    if (!IsSameSecret(reply.proof(), secrets->second.proof()))
      throw TransientError("another program has the worker's port");
    if (!reply.error().empty()) throw TransientError(reply.error());
    if (reply.size() != std::min<uint64_t>(buffer.size(), reply.segment_size() - offset)) {
      throw TransientError("the worker sent the wrong number of bytes");
    }
    worker->second.ReceiveRaw(buffer.first(reply.size()));
  } catch (const Error& error) {
    workers_.erase(run.port);
    throw LostInput(run, fmt::format("a fetch failed: {}", error.what()));
  }
  vitals_.Beat();
  return reply;
}

void ShuffleClient::Count(const proto::FetchReply& reply) {
  fetched_ += reply.size();
  vitals_.bytes_read = fetched_;
  segments_fetched_ += reply.segment_size() == 0 ? 1
                                                 : static_cast<double>(reply.size()) /
                                                       static_cast<double>(reply.segment_size());
  vitals_.progress = static_cast<float>(segments_fetched_ / task_->spills().number_size());
}

}  // namespace faro
