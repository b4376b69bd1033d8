// Reads one partition's records from a spill, wherever its bytes come from.
#pragma once

#include <faro/detail/streams.h>

#include <memory>

#include "common/errors/error.h"
#include "worker/spill/format.h"

namespace faro {

// The blocks of one segment, in order.
class SegmentSource {
 public:
  virtual ~SegmentSource() = default;

  // Returns how much of `buffer` it filled, which is 0 only at the end. Throws Error if it cannot.
  virtual size_t Read(std::span<char> buffer) = 0;

  // Throws the error for bytes that have turned out to be wrong.
  [[noreturn]] virtual void RefuseDamage(std::string_view fault) const = 0;
};

std::unique_ptr<SegmentSource> OpenLocalSegment(std::shared_ptr<const File> spill,
                                                uint32_t partition);

// Yields no record of a block before it has verified the block's checksum.
class SegmentReader final : public raw::RecordStream {
 public:
  // `buffer` must outlive the reader, and hold the spill's largest block and kPadding more.
  SegmentReader(std::unique_ptr<SegmentSource> source, uint32_t partition, RecordShape shape,
                std::span<char> buffer);

  raw::Records Next() override;

 private:
  raw::Record ReadRecord(const char*& at, RecordShape shape) const;
  raw::Records NextCounted();
  bool NextBlock();
  bool Have(size_t size);

  std::unique_ptr<SegmentSource> source_;
  uint32_t partition_;
  RecordShape shape_;
  std::span<char> buffer_;
  const char* at_;
  const char* block_end_;
  char* filled_;
  uint32_t block_records_ = 0;  // Yet to be read.
  bool counted_ = false;
  raw::Record repeated_{};
  uint32_t repeats_ = 0;  // Yet to be yielded.
  uint64_t sequence_ = 0;
  std::array<raw::Record, raw::kBatchRecords / 2> batch_{};
};

}  // namespace faro
