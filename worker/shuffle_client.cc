#include "worker/shuffle_client.h"

#include <fmt/format.h>

#include "common/connections/token.h"
#include "common/errors/stated_limits.h"
#include "common/protocol/problem.h"

namespace faro {
namespace {

// The master ends a silent worker before this, and that closes the connection.
constexpr std::chrono::seconds kFetchTimeout{180};

constexpr size_t kMostAhead = 4 * kMiB;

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
      : client_(client),
        link_(client.links_[run.port]),
        run_(run),
        partition_(partition),
        counted_(counted) {
    if (counted) turn_ = link_.turns.insert(link_.turns.end(), this);
  }

  ~Segment() override {
    if (counted_) link_.turns.erase(turn_);
    client_.bytes_ahead_ -= requested_ + kept_.size();
    if (link_.awaited != this) return;
    link_.awaited = nullptr;
    link_.channel.reset();
  }

  size_t Read(std::span<char> buffer) override {
    if (counted_) link_.turns.splice(link_.turns.end(), link_.turns, turn_);
    if (!kept_.empty()) {
      const size_t size = kept_.copy(buffer.data(), buffer.size());
      std::string(kept_, size).swap(kept_);
      client_.bytes_ahead_ -= size;
      return size;
    }
    if (offset_ == size_) return 0;
    if (link_.awaited != this) {
      if (link_.awaited != nullptr) client_.Receive(*link_.awaited, {});
      client_.Request(*this, buffer.size());
    }
    const size_t size = client_.Receive(*this, buffer);
    // The next buffer may start with part of a block.
    client_.RequestAhead(link_, std::max(buffer.size(), 2 * kBlockSize) - kBlockSize);
    return size;
  }

  [[noreturn]] void RefuseDamage(std::string_view fault) const override {
    throw LostInput(run_, fmt::format("a fetched segment is damaged: {}", fault));
  }

 private:
  friend class ShuffleClient;

  ShuffleClient& client_;
  Link& link_;
  std::list<Segment*>::iterator turn_;
  Run run_;
  uint32_t partition_;
  bool counted_;
  uint64_t offset_ = 0;  // Of what is still with the worker.
  std::optional<uint64_t> size_;
  size_t requested_ = 0;
  std::string kept_;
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

void ShuffleClient::Request(Segment& segment, size_t size) try {
  const ScopedValue waiting(vitals_.waiting, true);
  const Run& run = segment.run_;
  proto::FetchRequest request;
  request.set_job(task_->job());
  request.set_attempt(run.attempt);
  request.set_spill(run.number);
  request.set_partition(segment.partition_);
  request.set_offset(segment.offset_);
  request.set_size(size);
  if (const auto fault = std::exchange(fault_, std::nullopt)) *request.mutable_fault() = *fault;

  const auto secrets = task_->spills().secrets().find(run.port);
  if (secrets == task_->spills().secrets().end()) throw TransientError("the worker has gone");
  std::optional<Channel>& channel = segment.link_.channel;
  if (!channel) {
    channel.emplace(
        Channel::Connect(static_cast<uint16_t>(run.port), MakeHello(secrets->second.token())));
    channel->SetTimeout(kFetchTimeout);
  }
  channel->Send(request);
  segment.link_.awaited = &segment;
  bytes_ahead_ += segment.requested_ = size;
} catch (const Error& error) {
  Fail(segment, error);
}

size_t ShuffleClient::Receive(Segment& segment, std::span<char> buffer) try {
  const ScopedValue waiting(vitals_.waiting, true);
  std::optional<Channel>& channel = segment.link_.channel;
  proto::FetchReply reply;
  if (!channel || !channel->Receive(reply))
    throw TransientError("the worker closed the connection");
  if (!IsSameSecret(reply.proof(), task_->spills().secrets().at(segment.run_.port).proof()))
    throw TransientError("another program has the worker's port");
  if (!reply.error().empty()) throw TransientError(reply.error());
  if (reply.size() !=
      std::min<uint64_t>(segment.requested_, reply.segment_size() - segment.offset_))
    throw TransientError("the worker sent the wrong number of bytes");

  buffer = buffer.first(std::min<uint64_t>(buffer.size(), reply.size()));
  segment.kept_.resize(reply.size() - buffer.size());
  bytes_ahead_ -= std::exchange(segment.requested_, 0) - segment.kept_.size();
  channel->ReceiveRaw(buffer);
  channel->ReceiveRaw(segment.kept_);
  segment.link_.awaited = nullptr;
  segment.offset_ += reply.size();
  segment.size_ = reply.segment_size();
  if (segment.counted_) Count(reply);
  vitals_.Beat();
  return buffer.size();
} catch (const Error& error) {
  Fail(segment, error);
}

// A merge takes from its segments at much the same pace, so they run out in turn.
void ShuffleClient::RequestAhead(Link& link, size_t size) {
  const auto next = std::ranges::find_if(link.turns, [](const Segment* segment) {
    return segment->kept_.empty() && segment->offset_ != segment->size_;
  });
  if (next != link.turns.end() && bytes_ahead_ + size <= kMostAhead) Request(**next, size);
}

void ShuffleClient::Fail(const Segment& segment, const Error& error) {
  segment.link_.channel.reset();
  segment.link_.awaited = nullptr;
  throw LostInput(segment.run_, fmt::format("a fetch failed: {}", error.what()));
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
