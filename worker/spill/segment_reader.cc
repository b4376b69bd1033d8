#include "worker/spill/segment_reader.h"

#include <faro/detail/bytes.h>
#include <fmt/format.h>

namespace faro {
namespace {

using raw::kVariableSize;

class LocalSegment final : public SegmentSource {
 public:
  LocalSegment(std::shared_ptr<const File> spill, uint32_t partition)
      : spill_(std::move(spill)), rest_(FindSegment(*spill_, partition)) {}

  size_t Read(std::span<char> buffer) override {
    const size_t size = std::min<uint64_t>(buffer.size(), rest_.size);
    if (spill_->ReadAt(rest_.offset, buffer.first(size)) != size) RefuseDamage("it is truncated");
    rest_.offset += size;
    rest_.size -= size;
    return size;
  }

  [[noreturn]] void RefuseDamage(std::string_view fault) const override {
    throw TransientError(
        fmt::format("the spill {} is damaged: {}", spill_->Path().string(), fault));
  }

 private:
  std::shared_ptr<const File> spill_;
  IndexEntry rest_;
};

}  // namespace

std::unique_ptr<SegmentSource> OpenLocalSegment(std::shared_ptr<const File> spill,
                                                uint32_t partition) {
  return std::make_unique<LocalSegment>(std::move(spill), partition);
}

SegmentReader::SegmentReader(std::unique_ptr<SegmentSource> source, uint32_t partition,
                             RecordShape shape, std::span<char> buffer)
    : source_(std::move(source)),
      partition_(partition),
      shape_(shape),
      buffer_(buffer.first(buffer.size() - raw::kPadding)),
      at_(buffer.data()),
      block_end_(buffer.data()),
      filled_(buffer.data()) {}

[[gnu::always_inline]] inline raw::Record SegmentReader::ReadRecord(const char*& at,
                                                                    RecordShape shape) const {
  const uint32_t key = shape.key_size == kVariableSize ? detail::GetVarint(at) : shape.key_size;
  const uint32_t value =
      shape.value_size == kVariableSize ? detail::GetVarint(at) : shape.value_size;
  if (int64_t{key} + value > block_end_ - at) source_->RefuseDamage("a record overruns its block");
  return {std::exchange(at, at + key + value), key, value};
}

raw::Records SegmentReader::Next() {
  if (block_records_ == 0 && repeats_ == 0 && !NextBlock()) return {};
  if (counted_) return NextCounted();
  const size_t count = std::min<size_t>(block_records_, batch_.size());
  const RecordShape shape = shape_;
  const char* at = at_;
  for (size_t i = 0; i < count; ++i) batch_[i] = ReadRecord(at, shape);
  at_ = at;
  block_records_ -= static_cast<uint32_t>(count);
  return {batch_.data(), count};
}

raw::Records SegmentReader::NextCounted() {
  size_t count = 0;
  while (count < batch_.size() && (repeats_ != 0 || block_records_ != 0)) {
    if (repeats_ == 0) {
      repeated_ = ReadRecord(at_, shape_);
      repeats_ = detail::GetVarint(at_);
      --block_records_;
      if (at_ > block_end_ || repeats_ == 0 || repeats_ > BlockHeader::kMostRepeats) {
        source_->RefuseDamage("a record's count is wrong");
      }
    }
    const auto now = static_cast<uint32_t>(std::min<size_t>(repeats_, batch_.size() - count));
    std::fill_n(&batch_[count], now, repeated_);
    count += now;
    repeats_ -= now;
  }
  return {batch_.data(), count};
}

bool SegmentReader::NextBlock() {
  if (at_ != block_end_) source_->RefuseDamage("a block is longer than its records");
  if (!Have(sizeof(BlockHeader))) {
    block_end_ = at_;
    if (at_ == filled_) return false;
    source_->RefuseDamage("it ends within a block");
  }
  const auto header = detail::Load<BlockHeader>(at_);
  const size_t size = sizeof header + header.payload_size;
  if (size > buffer_.size() || (header.records & ~BlockHeader::kCounted) == 0)
    source_->RefuseDamage("a block's header is wrong");
  if (!Have(size)) source_->RefuseDamage("it ends within a block");
  if (header.checksum != BlockChecksum({at_, size}, partition_, sequence_++)) {
    source_->RefuseDamage("a block's checksum is wrong");
  }
  block_end_ = at_ + size;
  at_ += sizeof header;
  block_records_ = header.records & ~BlockHeader::kCounted;
  counted_ = block_records_ != header.records;
  return true;
}

// Makes `size` bytes available from `at_`, if the segment has that many.
bool SegmentReader::Have(size_t size) {
  auto kept = static_cast<size_t>(filled_ - at_);
  if (kept >= size) return true;
  std::memmove(buffer_.data(), at_, kept);
  for (size_t got = 1; got != 0 && kept < size; kept += got)
    got = source_->Read(buffer_.subspan(kept));
  at_ = buffer_.data();
  filled_ = buffer_.data() + kept;
  return kept >= size;
}

}  // namespace faro
