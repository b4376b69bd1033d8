// Sorts one copy of each record, and yields it as often as it came. The order in which records came
// is logged too, and is only read where unlike records have equal keys.
#include <faro/raw/batcher.h>

#include <optional>

#include "worker/sort/record_dictionary.h"
#include "worker/sort/sort_buffer.h"

namespace faro {
namespace {

using raw::Record;
using raw::Records;
using Id = RecordDictionary::Id;
using Entry = RecordDictionary::Entry;

constexpr size_t kPrefetchDistance = 16;

// Takes sixteenths `first` up to `last` of the memory.
template <class T>
std::span<T> Share(std::span<char> memory, size_t first, size_t last) {
  const size_t sixteenth = memory.size() / 16 / 8 * 8;
  return {reinterpret_cast<T*>(memory.data() + first * sixteenth),
          (last - first) * sixteenth / sizeof(T)};
}

// Passes keys on to the buffer that sorts them.
class KeySink final : public raw::RecordSink {
 public:
  explicit KeySink(SortBuffer& buffer) : buffer_(buffer) {}

  void Put(Records records, const uint16_t* partitions) override {
    if (buffer_.Add(records, partitions) != records.size())
      throw std::logic_error("the keys outgrew their share of the sort buffer");
  }

 private:
  SortBuffer& buffer_;
};

constexpr size_t kMostForDictionary = size_t{1} << 30;  // Its share is then as large as it may be.

class CountingSortBuffer final : public SortBuffer, raw::RecordStream {
 public:
  // A key with its ID takes less than one and a half times the room of its entry.
  CountingSortBuffer(std::span<char> memory, uint32_t partitions, KeyOrder& order)
      : order_(order),
        slots_(Share<uint32_t>(memory, 0, 1)),
        dictionary_(slots_, Share<char>(memory, 1, 5)),
        log_(Share<Id>(memory, 5, 10)),
        spare_(Share<char>(memory, 10, 16)),
        ends_(partitions) {}

  size_t Add(Records records, const uint16_t* partitions) override {
    records = records.first(std::min(records.size(), log_.size() - logged_));
    const size_t added = dictionary_.Add(records, partitions, log_.data() + logged_);
    logged_ += added;
    return added;
  }

  void Sort() override {
    const auto keys =
        MakeSortBufferFor(spare_, static_cast<uint32_t>(ends_.size()), RecordShape(), order_);
    CopyKeys(*keys);
    keys->Sort();
    interleaved_ = ListInOrder(*keys);
    if (interleaved_) Interleave();
  }

  RecordStream* Partition(uint32_t partition) override {
    const size_t begin = partition == 0 ? 0 : ends_[partition - 1];
    unread_ = sorted_.subspan(begin, ends_[partition] - begin);
    repeated_ = 0;
    return unread_.empty() ? nullptr : this;
  }

  void Clear() override {
    dictionary_.Clear();
    logged_ = 0;
  }

  bool BeatsPlainSort() const override { return 2 * dictionary_.Size() < logged_; }

 private:
  // Marks an ID in `sorted_` whose key equals the one before.
  static constexpr Id kTied = Id{1} << 31;

  void CopyKeys(SortBuffer& keys) const {
    KeySink sink(keys);
    raw::Batcher batcher(sink);
    dictionary_.ForEach([&](Id id, const Entry& entry) {
      char* const room = batcher.Room(entry.key_size + sizeof id);
      detail::Store(detail::CopyPadded(room, entry.AsRecord().data, entry.key_size), id);
      batcher.Add({room, entry.key_size, sizeof id}, static_cast<uint16_t>(entry.partition));
    });
    batcher.Flush();
  }

  // Returns whether any keys are tied.
  bool ListInOrder(SortBuffer& keys) {
    Id* out = slots_.data();
    bool any_tied = false;
    for (uint32_t partition = 0; partition < ends_.size(); ++partition) {
      RecordStream* const stream = keys.Partition(partition);
      std::optional<Record> previous;
      for (Records records; stream != nullptr && !(records = stream->Next()).empty();) {
        for (const Record& key : records) {
          const bool tied = previous && order_.Equal(*previous, key);
          *out++ = detail::Load<Id>(key.ValueBytes().data()) | (tied ? kTied : 0);
          any_tied = any_tied || tied;
          previous = key;
        }
        previous = dictionary_.At(out[-1] & ~kTied).AsRecord();
      }
      ends_[partition] = static_cast<size_t>(out - slots_.data());
    }
    sorted_ = {slots_.data(), out};
    return any_tied;
  }

  // Lists every record, by a counting sort of the log. Each count gives way to its key's number.
  void Interleave() {
    uint32_t* const next_of_key = sorted_.data() + sorted_.size();
    uint32_t keys = 0;
    uint32_t records = 0;
    for (size_t i = 0; size_t& end : ends_) {
      for (; i < end; ++i) {
        if ((sorted_[i] & kTied) == 0) next_of_key[keys++] = records;
        records += std::exchange(dictionary_.At(sorted_[i] & ~kTied).count, keys - 1);
      }
      end = records;
    }
    sorted_ = {reinterpret_cast<Id*>(spare_.data()), logged_};
    for (const Id id : log_.first(logged_)) sorted_[next_of_key[dictionary_.At(id).count]++] = id;
  }

  Records Next() override {
    size_t count = 0;
    while (count < batch_.size() && !unread_.empty()) {
      const Entry& ahead = dictionary_.At(unread_[std::min(kPrefetchDistance, unread_.size() - 1)]);
      __builtin_prefetch(&ahead);
      __builtin_prefetch(&ahead + 4);
      const Entry& entry = dictionary_.At(unread_[0]);
      const size_t left = interleaved_ ? 1 : entry.count - repeated_;
      const size_t repeats = std::min(left, batch_.size() - count);
      std::fill_n(&batch_[count], repeats, entry.AsRecord());
      count += repeats;
      repeated_ = repeats == left ? 0 : repeated_ + repeats;
      if (repeats == left) unread_ = unread_.subspan(1);
    }
    return {batch_.data(), count};
  }

  KeyOrder& order_;
  std::span<uint32_t> slots_;
  RecordDictionary dictionary_;
  std::span<Id> log_;
  size_t logged_ = 0;
  std::span<char> spare_;  // For sorting the keys, and then for Interleave.

  std::span<Id> sorted_;
  std::vector<size_t> ends_;  // Of each partition, in `sorted_`.
  bool interleaved_ = false;  // If so, an ID there stands for one record.
  std::span<Id> unread_;
  size_t repeated_ = 0;  // How often the first of those has been yielded.
  std::array<Record, raw::kBatchRecords> batch_{};
};

}  // namespace

std::unique_ptr<SortBuffer> MakeCountingSortBuffer(std::span<char> memory, uint32_t partitions,
                                                   KeyOrder& order) {
  return std::make_unique<CountingSortBuffer>(
      memory.first(std::min<size_t>(memory.size(), kMostForDictionary)), partitions, order);
}

}  // namespace faro
