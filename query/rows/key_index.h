// A hash index of byte strings that lie in someone else's buffer.
#pragma once

#include <faro/raw/group_table.h>

#include <vector>

namespace faro::query {

// In the buffer, which is padded and under 4 GiB, each key comes after its size as a varint.
class KeyIndex {
 public:
  explicit KeyIndex(const char* buffer) : buffer_(buffer) {}

  [[gnu::always_inline]] static uint32_t HashOf(std::string_view padded) {
    const auto size = static_cast<uint32_t>(padded.size());
    return static_cast<uint32_t>(raw::HashRecord({padded.data(), size, 0})) | kInUse;
  }

  void Prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }
  // Best done some time after that.
  void PrefetchKey(uint32_t hash) const {
    __builtin_prefetch(buffer_ + slots_[hash & mask_].offset);
  }

  // The end of that key in the buffer, or null.
  const char* Find(std::string_view padded, uint32_t hash) const {
    for (size_t at = hash & mask_; slots_[at].hash != 0; at = (at + 1) & mask_) {
      if (slots_[at].hash != hash) continue;
      const char* key = buffer_ + slots_[at].offset;
      if (raw::GetVarint(key) == padded.size() && raw::SameBytes(key, padded.data(), padded.size()))
        return key + padded.size();
    }
    return nullptr;
  }

  // For a key that it lacks. The offset is that of its size.
  void Add(size_t offset, uint32_t hash) {
    if (++size_ * (slots_.size() < kCachedSlots ? 8 : 2) > slots_.size()) [[unlikely]] {
      Grow();
    }
    Put({hash, static_cast<uint32_t>(offset)});
  }

  size_t Size() const { return size_; }
  // The most that it takes for so many keys, while it grows.
  static size_t MemoryFor(size_t keys) {
    return std::max(3 * std::bit_ceil(keys), 2 * kCachedSlots) * sizeof(Slot);
  }

  void Clear() {
    // The next set of keys is likely to be of this one's size.
    const size_t keys = std::bit_ceil(std::exchange(size_, 0));
    slots_.assign(std::max({kLeastSlots, std::min(8 * keys, kCachedSlots), 2 * keys}), {});
    mask_ = slots_.size() - 1;
  }

 private:
  static constexpr uint32_t kInUse = uint32_t{1} << 31;
  static constexpr size_t kLeastSlots = 16;
  // While it fits in the cache it is sparse, since a collision costs a wrong branch.
  static constexpr size_t kCachedSlots = size_t{1} << 16;

  struct Slot {
    uint32_t hash = 0;
    uint32_t offset = 0;
  };

  void Put(Slot slot) {
    size_t at = slot.hash & mask_;
    while (slots_[at].hash != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
  }

  [[gnu::noinline]] void Grow() {
    mask_ = 2 * slots_.size() - 1;
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
      if (slot.hash != 0) Put(slot);
    }
  }

  const char* buffer_;
  std::vector<Slot> slots_{kLeastSlots};
  size_t mask_ = kLeastSlots - 1;
  size_t size_ = 0;
};

}  // namespace faro::query
