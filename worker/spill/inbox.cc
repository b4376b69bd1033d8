#include "worker/spill/inbox.h"

#include <fmt/format.h>

namespace faro {
namespace {

constexpr uint32_t kInboxPort = 1;  // Any but 0, which would mean a spill of the task's own.

constexpr uint32_t kLargestExtent = 1024 * kMiB;

class InboxSegment final : public SegmentSource {
 public:
  InboxSegment(const proto::Inbox& inbox, int run)
      : inbox_(inbox),
        file_(File::Open(inbox.file())),
        piece_(static_cast<int>(inbox.first_piece(run))),
        end_(static_cast<int>(inbox.first_piece(run + 1))) {}

  size_t Read(std::span<char> buffer) override {
    size_t filled = 0;
    while (filled < buffer.size() && piece_ < end_) {
      const size_t size = std::min<size_t>(buffer.size() - filled, inbox_.size(piece_) - within_);
      if (file_.ReadAt(inbox_.offset(piece_) + within_, buffer.subspan(filled, size)) != size) {
        RefuseDamage("it is truncated");
      }
      filled += size;
      within_ += size;
      if (within_ != inbox_.size(piece_)) continue;
      ++piece_;
      within_ = 0;
    }
    return filled;
  }

  [[noreturn]] void RefuseDamage(std::string_view fault) const override {
    throw TransientError(fmt::format("a segment from Spark's shuffle is damaged: {}", fault));
  }

 private:
  const proto::Inbox& inbox_;
  File file_;
  int piece_;
  int end_;
  size_t within_ = 0;
};

}  // namespace

void InboxWriter::Add(const proto::Piece& piece) {
  Segment& segment = segments_[{piece.map(), piece.spill()}];
  segment.expected = piece.pieces();
  segment.largest_block = piece.largest_block();
  const auto size = static_cast<uint32_t>(piece.bytes().size());
  const auto last = segment.extents.rbegin();
  if (last != segment.extents.rend() && last->first + last->second.pieces == piece.sequence() &&
      last->second.offset + last->second.size == size_ && last->second.size < kLargestExtent) {
    last->second.size += size;
    ++last->second.pieces;
  } else {
    segment.extents.insert({piece.sequence(), {size_, size, 1}});
  }
  file_.Write(piece.bytes());
  size_ += piece.bytes().size();
}

void InboxWriter::Deliver(proto::TaskSpec& task) const {
  proto::Inbox& inbox = *task.mutable_inbox();
  proto::SpillList& runs = *task.mutable_spills();
  inbox.set_file(file_.Path());
  inbox.add_first_piece(0);
  for (const auto& [origin, segment] : segments_) {
    uint32_t next = 0;
    bool has_gap = false;
    for (const auto& [sequence, extent] : segment.extents) {
      has_gap = has_gap || sequence != next;
      next += extent.pieces;
      inbox.add_offset(extent.offset);
      inbox.add_size(extent.size);
    }
    if (has_gap || next != segment.expected) {
      throw TransientError(
          fmt::format("Spark's shuffle lost or repeated a piece of map task {}", origin.first));
    }
    inbox.add_first_piece(static_cast<uint32_t>(inbox.offset_size()));
    runs.add_number(static_cast<uint32_t>(runs.number_size()));
    runs.add_largest_block(segment.largest_block);
    runs.add_port(kInboxPort);
    runs.add_attempt(0);
  }
}

std::unique_ptr<SegmentSource> OpenFromInbox(const proto::Inbox& inbox, const Run& run) {
  return std::make_unique<InboxSegment>(inbox, static_cast<int>(run.number));
}

}  // namespace faro
