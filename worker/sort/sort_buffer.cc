// Chooses a sort buffer from the job's traits, and from a look at its first records.
#include "worker/sort/sort_buffer.h"

#include <faro/detail/record_hash.h>
#include <hwy/contrib/sort/vqsort.h>

#include <ranges>

#include "common/statistics/distinct_estimate.h"
#include "worker/sort/record_arena.h"

namespace faro {
namespace {

using raw::Record;
using raw::Records;

constexpr size_t kSampleBytes = kMiB;
constexpr size_t kLeastMemoryToCount = 8 * kSampleBytes;
constexpr double kMostKindsToCount = 500'000;

bool AreIntegers(RecordShape shape, const KeyOrder& order) {
  return order.SortsBytes() && shape.key_size <= sizeof(uint64_t) && shape.value_size == 0;
}

// Holds the first records back, and counts instead of sorting if they repeat enough.
class ChoosingSortBuffer final : public SortBuffer {
 public:
  ChoosingSortBuffer(std::span<char> memory, uint32_t partitions, RecordShape shape,
                     KeyOrder& order)
      : memory_(memory), partitions_(partitions), shape_(shape), order_(order) {}

  size_t Add(Records records, const uint16_t* partitions) override {
    size_t added = 0;
    if (!chosen_) {
      added = sample_.Add(records, partitions);
      if (added == records.size()) return added;
      Choose(true);
    }
    added += chosen_->Add(records.subspan(added), partitions + added);
    if (added == 0 && empty_ && !records.empty()) {  // Too large to be counted.
      chosen_ = MakeSortBufferFor(memory_, partitions_, shape_, order_);
      added = chosen_->Add(records, partitions);
    }
    empty_ = empty_ && added == 0;
    return added;
  }

  void Sort() override {
    if (!chosen_) Choose(false);
    chosen_->Sort();
  }

  raw::RecordStream* Partition(uint32_t partition) override {
    return chosen_->Partition(partition);
  }

  void Clear() override {
    if (!chosen_) Choose(false);
    if (!chosen_->BeatsPlainSort())
      chosen_ = MakeSortBufferFor(memory_, partitions_, shape_, order_);
    chosen_->Clear();
    empty_ = true;
  }

 private:
  void Choose(bool more_to_come) {
    sample_.Settle();
    std::vector<Record> records;
    std::vector<uint16_t> partitions;
    const std::span<uint64_t> newest_first = sample_.Entries();
    for (const uint64_t entry : newest_first | std::views::reverse) {
      records.push_back(sample_.At(entry));
      partitions.push_back(static_cast<uint16_t>(entry >> RecordArena::kPartitionShift));
    }
    chosen_ = more_to_come && RepeatEnough(records)
                  ? MakeCountingSortBuffer(memory_, partitions_, order_)
                  : MakeSortBufferFor(memory_, partitions_, shape_, order_);
    if (chosen_->Add(records, partitions.data()) != records.size())
      throw std::logic_error("the sample outgrew the sort buffer");
    empty_ = records.empty();
  }

  bool RepeatEnough(Records records) const {
    std::vector<uint64_t> hashes(records.size());
    for (size_t i = 0; i < records.size(); ++i) hashes[i] = detail::HashRecord(records[i]);
    const size_t room = records.size() * (memory_.size() / 4 / kSampleBytes);
    hwy::Sorter()(hashes.data(), hashes.size(), hwy::SortAscending());
    return EstimateDistinct(hashes) < std::min(kMostKindsToCount, static_cast<double>(room));
  }

  std::span<char> memory_;
  uint32_t partitions_;
  RecordShape shape_;
  KeyOrder& order_;
  detail::PaddedBuffer sample_bytes_{kSampleBytes};
  RecordArena sample_{{sample_bytes_.Data(), kSampleBytes}, partitions_};
  std::unique_ptr<SortBuffer> chosen_;
  bool empty_ = true;
};

}  // namespace

std::unique_ptr<SortBuffer> MakeSortBuffer(std::span<char> memory, uint32_t partitions,
                                           RecordShape shape, KeyOrder& order) {
  // vqsort takes less time for an integer than a hash table does.
  if (memory.size() < kLeastMemoryToCount || AreIntegers(shape, order))
    return MakeSortBufferFor(memory, partitions, shape, order);
  return std::make_unique<ChoosingSortBuffer>(memory, partitions, shape, order);
}

std::unique_ptr<SortBuffer> MakeSortBufferFor(std::span<char> memory, uint32_t partitions,
                                              RecordShape shape, KeyOrder& order) {
  if (!order.SortsBytes()) return MakeComparatorSortBuffer(memory, partitions, order);
  if (AreIntegers(shape, order)) return MakeIntegerSortBuffer(memory, partitions, shape.key_size);
  return MakePrefixSortBuffer(memory, partitions);
}

}  // namespace faro
