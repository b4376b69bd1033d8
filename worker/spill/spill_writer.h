// Writes records, partition by partition, as a spill file.
#pragma once

#include <faro/detail/bytes.h>
#include <faro/detail/streams.h>

#include <vector>

#include "worker/spill/format.h"

namespace faro {

class SpillWriter final : public raw::RecordSink {
 public:
  SpillWriter(const fs::path& path, uint32_t partitions, RecordShape shape,
              Disk disk = Disk::kScratch);

  // Partitions come in ascending order, from 0. Those passed over are empty.
  void StartPartition(uint32_t partition);

  // Adds to the current partition.
  void Put(raw::Records records, const uint16_t* partitions) override;
  void PutAll(raw::RecordStream& stream);

  // The file is not valid before this. It is not flushed to disk: a lost spill is made again.
  void Finish();

  uint64_t RecordCount() const { return records_; }
  uint32_t LargestBlock() const { return largest_block_; }
  // Of all its blocks, with their partitions and their order.
  uint64_t Digest() const { return digest_; }

 private:
  void SealBlock();
  void WriteOut();

  File file_;
  RecordShape shape_;
  std::vector<IndexEntry> index_;
  uint32_t partition_ = 0;
  uint64_t sequence_ = 0;
  detail::PaddedBuffer buffer_;
  uint64_t buffer_offset_;  // In the file.
  size_t block_start_ = 0;  // In the buffer, as is `used_`.
  size_t used_ = sizeof(BlockHeader);
  uint32_t block_records_ = 0;
  bool counted_ = false;  // Once repeated records have been seen.
  uint64_t records_ = 0;
  uint64_t digest_ = 0;
  uint32_t largest_block_ = 0;
};

}  // namespace faro
