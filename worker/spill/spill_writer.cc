#include "worker/spill/spill_writer.h"

#include "common/files/checksum.h"

namespace faro {
namespace {

using raw::kVariableSize;

constexpr size_t kWriteSize = 256 * kKiB;
constexpr size_t kMostFraming = 3 * detail::kMaxVarintSize;

// A glance is enough: where repeats are rare, counting them costs more than it saves.
bool StartsWithRepeats(raw::Records records) {
  const raw::Records first = records.first(std::min<size_t>(records.size(), 8));
  return std::ranges::adjacent_find(first, detail::Repeats) != first.end();
}

}  // namespace

SpillWriter::SpillWriter(const fs::path& path, uint32_t partitions, RecordShape shape, Disk disk)
    : file_(File::Create(path, disk, 0600)),
      shape_(shape),
      index_(partitions),
      buffer_(kWriteSize + kBlockSize),
      buffer_offset_(IndexEntryOffset(partitions)) {}

void SpillWriter::StartPartition(uint32_t partition) {
  SealBlock();
  partition_ = partition;
  sequence_ = 0;
}

void SpillWriter::Put(raw::Records records, const uint16_t* /*partitions*/) {
  if (!counted_ && StartsWithRepeats(records)) {
    SealBlock();
    counted_ = true;
  }
  const bool counted = counted_;
  const RecordShape shape = shape_;
  const raw::Record* record = records.data();
  const raw::Record* const end = record + records.size();
  while (record != end) {
    const size_t first_end = used_ + kMostFraming + record->Size();
    if (block_records_ != 0 && first_end > block_start_ + kBlockSize) {
      SealBlock();
      continue;
    }
    const size_t block_end = std::max(first_end, block_start_ + kBlockSize);
    char* const buffer = buffer_.Reserve(block_end + sizeof(BlockHeader), used_);
    char* out = buffer + used_;
    uint32_t stored = 0;
    for (; record != end && out + kMostFraming + record->Size() <= buffer + block_end; ++stored) {
      const raw::Record copy = *record++;
      if (shape.key_size == kVariableSize) out = detail::PutVarint(out, copy.key_size);
      if (shape.value_size == kVariableSize) out = detail::PutVarint(out, copy.value_size);
      out = detail::CopyPadded(out, copy.data, copy.Size());
      if (!counted) continue;
      uint32_t repeats = 1;
      for (; record != end && repeats < BlockHeader::kMostRepeats && detail::Repeats(copy, *record);
           ++record)
        ++repeats;
      out = detail::PutVarint(out, repeats);
    }
    used_ = static_cast<size_t>(out - buffer);
    block_records_ += stored;
  }
  records_ += records.size();
}

void SpillWriter::PutAll(raw::RecordStream& stream) {
  for (raw::Records records; !(records = stream.Next()).empty();) Put(records, nullptr);
}

void SpillWriter::SealBlock() {
  if (block_records_ == 0) return;
  char* const block = buffer_.Data() + block_start_;
  const size_t size = used_ - block_start_;
  detail::Store(block, BlockHeader{0, static_cast<uint32_t>(size - sizeof(BlockHeader)),
                                   std::exchange(block_records_, 0) |
                                       (counted_ ? BlockHeader::kCounted : 0)});
  const uint64_t checksum = BlockChecksum({block, size}, partition_, sequence_++);
  detail::Store(block, checksum);
  digest_ = ChainChecksums(digest_, checksum);

  IndexEntry& entry = index_[partition_];
  if (entry.size == 0) entry.offset = buffer_offset_ + block_start_;
  entry.size += size;
  largest_block_ = std::max(largest_block_, static_cast<uint32_t>(size));

  block_start_ = used_;
  if (block_start_ >= kWriteSize) WriteOut();
  used_ = block_start_ + sizeof(BlockHeader);
}

void SpillWriter::WriteOut() {
  file_.WriteAt(buffer_offset_, {buffer_.Data(), block_start_});
  buffer_offset_ += std::exchange(block_start_, 0);
}

void SpillWriter::Finish() {
  SealBlock();
  WriteOut();
  const auto partitions = static_cast<uint32_t>(index_.size());
  std::string front(IndexEntryOffset(partitions), '\0');
  char* out = detail::Store(front.data(), SpillHeader{kSpillMagic, kSpillVersion, partitions});
  for (uint32_t partition = 0; partition < partitions; ++partition) {
    index_[partition].checksum = IndexChecksum(index_[partition], partition);
    out = detail::Store(out, index_[partition]);
  }
  file_.WriteAt(0, front);
}

}  // namespace faro
