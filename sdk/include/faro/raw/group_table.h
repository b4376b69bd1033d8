// A hash table in which a map gathers its groups, so that only what survives is sorted.
#pragma once

#include <faro/detail/record_hash.h>
#include <faro/raw/batcher.h>
#include <faro/raw/host.h>

namespace faro::raw {

using detail::HashRecord;
using detail::SameBytes;

// Each group has a state, which starts as zeros. When the table is full it is emptied into the
// map's output, and if too little was saved by then, it gives its memory back for sorting. So a
// group may leave in several pieces, and the reducer has to finish the work.
//
// The plan must have chosen a Collector. `Empty` is called as `empty(std::string_view group, char*
// state)`, and passes what the state holds to Add.
class GroupTable {
 public:
  using States = std::span<char* const>;

  // A record over this size is not worth holding.
  static constexpr size_t kLargestRecord = size_t{32} << 10;

  // `growth` is how many times its early size a group is likely to reach.
  GroupTable(Host host, RecordSink& out, size_t state_size, size_t growth = 1)
      : api_(ApiOf(host)), batcher_(out), state_size_(Aligned(state_size)), growth_(growth) {
    size_t size = 0;
    detail::Check(api_.lend(api_.self, &base_, &size));
    top_ = reinterpret_cast<Slot*>(base_ + size);
    place_mask_ = static_cast<Slot>(std::bit_ceil(size / 8) - 1);
    if (InUse()) Clear();
  }

  // If not, records go straight to the map's output.
  bool InUse() const { return base_ != nullptr; }

  // Takes up to a batch of padded groups, and calls `add(size_t first, States states)` with the
  // states of those from `first` on. That returns how many it added, from the front, before it
  // lacked room. Returns how many were added, which is all unless the table has been given up.
  // With `codes`, one for each group, each is looked up only once.
  template <class AddToState, class Empty>
  size_t Collect(std::span<const std::string_view> groups, AddToState add, Empty empty,
                 const Codes& codes = {}) {
    size_t done = 0;
    while (done < groups.size() && InUse()) {
      const bool was_empty = count_ == 0;
      const size_t first = done;
      const size_t found = codes.of_rows != nullptr && codes.count <= kMostCodes
                               ? FindByCodes(groups, codes, first)
                               : Find(groups.subspan(first));
      done += add(first, States(states_).first(found));
      taken_ += done - first;
      if (done < groups.size()) Drain(empty);
      const bool saves_little = given_ > kRecordsToJudgeBy && taken_ < kLeastSaving * given_;
      if (saves_little || WouldOverflow() || (was_empty && done == first)) {
        Finish(empty);
        detail::Check(api_.lend(api_.self, nullptr, nullptr));
      }
    }
    return done;
  }

  // Empties it for good.
  template <class Empty>
  void Finish(Empty empty) {
    if (!InUse()) return;
    Drain(empty);
    base_ = nullptr;
    detail::Check(api_.tally(api_.self, detail::Tallied::kHashedRecords, taken_));
    detail::Check(api_.tally(api_.self, detail::Tallied::kRecordsFromTable, given_));
  }

  // Padded memory for the states' own use, aligned to 8 bytes, until the table is next emptied. A
  // place is never 0.
  size_t Room() const {
    return static_cast<size_t>(reinterpret_cast<char*>(slots_) - base_) - used_ - kPadding;
  }
  uint32_t Allocate(size_t size) {
    return static_cast<uint32_t>(std::exchange(used_, used_ + Aligned(size)));
  }
  char* At(uint32_t place) const { return base_ + place; }

  // Says where in each state a place may be, so that its memory is fetched before the state is
  // emptied.
  void HasPlaceAt(size_t offset) { place_offsets_.push_back(offset); }

  // The way out, for what a state held or for a record that takes no part. Make it in Output's
  // room.
  Batcher& Output() { return batcher_; }
  void Add(const Record& record, uint16_t partition) {
    batcher_.Add(record, partition);
    ++given_;
  }

 private:
  // 0, or some bits of a group's hash above an eighth of its place. Slots lie at the top of the
  // memory.
  using Slot = uint32_t;

  static constexpr size_t kCacheLine = 64;
  static constexpr size_t kEntryBlock = size_t{16} << 10;
  static constexpr size_t kLeastSlots = size_t{1} << 13;
  static constexpr size_t kCachedSlots = size_t{1} << 16;
  static constexpr size_t kMostCodes = size_t{1} << 14;  // With more, most are new.
  static constexpr uint64_t kLeastSaving =
      3;  // A record that leaves has cost about three sorted ones.
  static constexpr size_t kGroupsToJudgeBy = size_t{1} << 15;
  static constexpr uint64_t kRecordsToJudgeBy = 4096;

  // The group's bytes follow it, and its state goes before.
  struct Entry {
    uint32_t next;  // In the order in which they came, which is that of memory.
    uint32_t size;
  };

  static size_t Aligned(size_t size) { return (size + 7) / 8 * 8; }
  Entry& EntryAt(uint32_t place) const { return *reinterpret_cast<Entry*>(At(place)); }
  static char* GroupOf(Entry& entry) { return reinterpret_cast<char*>(&entry + 1); }

  void Clear() {
    slots_ = top_ - kLeastSlots;
    std::fill(slots_, top_, 0);
    used_ = sizeof(Entry);
    last_ = block_ = block_end_ = 0;
    EntryAt(0) = {};
    count_ = judged_count_ = 0;
    by_code_.clear();
    judged_taken_ = taken_;
  }

  // Whether the groups still to come, to judge by how often new ones do, would fill the table
  // before it had saved much. That spares the cost of filling it to find out.
  bool WouldOverflow() {
    if (count_ < judged_count_ + kGroupsToJudgeBy) return false;
    const auto records = static_cast<double>(taken_ - std::exchange(judged_taken_, taken_));
    const double known =
        1 - static_cast<double>(count_ - std::exchange(judged_count_, count_)) / records;
    const auto memory = static_cast<double>(reinterpret_cast<char*>(slots_) - base_);
    // That share is the one of halfway through these groups.
    const size_t bytes_per_group = used_ / count_ * growth_;
    const size_t groups = count_ - kGroupsToJudgeBy / 2;
    const auto bytes = static_cast<double>(groups * bytes_per_group);
    return known < 1 - 1.0 / kLeastSaving && bytes > memory * known;
  }

  template <class Empty>
  void Drain(Empty& empty) {
    uint32_t ahead = EntryAt(0).next;
    for (int skipped = 0; skipped < 8 && ahead != 0; ++skipped) ahead = EntryAt(ahead).next;
    for (uint32_t place = EntryAt(0).next; place != 0; place = EntryAt(place).next) {
      if (ahead != 0) {
        for (const size_t offset : place_offsets_) {
          const char* const held = At(detail::Load<uint32_t>(At(ahead) - state_size_ + offset));
          __builtin_prefetch(held);
          __builtin_prefetch(held + 40);
        }
        __builtin_prefetch(At(ahead) + 16 * kCacheLine);
        ahead = EntryAt(ahead).next;
      }
      empty(std::string_view(GroupOf(EntryAt(place)), EntryAt(place).size),
            At(place) - state_size_);
    }
    batcher_.Flush();
    Clear();
  }

  [[gnu::always_inline]] static uint64_t HashOf(std::string_view group) {
    return group.size() <= 16
               ? detail::HashShort(group)
               : detail::HashRecord({group.data(), static_cast<uint32_t>(group.size()), 0});
  }

  Slot SlotFor(uint64_t hash, uint32_t place) const {
    return (static_cast<Slot>(hash >> 32) & ~place_mask_) | place / 8;
  }

  [[gnu::noinline]] bool Grow() {
    const auto slots = static_cast<size_t>(top_ - slots_);
    const size_t more = slots < kCachedSlots                 ? slots
                        : Room() < 12 * slots * sizeof(Slot) ? slots
                                                             : 3 * slots;
    if (Room() < more * sizeof(Slot)) return false;
    slots_ -= more;
    std::fill(slots_, top_, 0);
    const size_t mask = slots + more - 1;
    for (uint32_t place = EntryAt(0).next; place != 0; place = EntryAt(place).next) {
      const uint64_t hash = HashOf({GroupOf(EntryAt(place)), EntryAt(place).size});
      size_t at = hash & mask;
      while (slots_[at] != 0) at = (at + 1) & mask;
      slots_[at] = SlotFor(hash, place);
    }
    return true;
  }

  // Entries lie apart from the states' own memory, each on as few cache lines as it can.
  [[gnu::noinline]] bool Insert(std::string_view group, uint64_t hash, Slot& slot) {
    const size_t size = Aligned(state_size_ + sizeof(Entry) + group.size());
    const size_t to_line = -reinterpret_cast<uintptr_t>(At(block_)) % kCacheLine;
    const bool straddles = size <= 2 * kCacheLine && to_line < (size - 1) % kCacheLine + 1;
    uint32_t state = block_ + static_cast<uint32_t>(straddles ? to_line : 0);
    if (state + size + kPadding > block_end_) {
      const size_t block = std::max(kEntryBlock, size + kPadding);
      if (group.size() > kLargestRecord || Room() < block) return false;
      state = Allocate(block);
      block_end_ = static_cast<uint32_t>(state + block);
    }
    block_ = static_cast<uint32_t>(state + size);
    std::memset(At(state), 0, state_size_);
    const auto place = static_cast<uint32_t>(state + state_size_);
    EntryAt(place) = {0, static_cast<uint32_t>(group.size())};
    CopyPadded(GroupOf(EntryAt(place)), group.data(), group.size());
    EntryAt(std::exchange(last_, place)).next = place;
    slot = SlotFor(hash, place);
    ++count_;
    return true;
  }

  // Sets the states of as many groups as there is room for.
  size_t Find(std::span<const std::string_view> groups) {
    // While the table fits in the cache it is sparse, since a collision costs a wrong branch.
    const auto slot_count = static_cast<size_t>(top_ - slots_);
    const size_t slots_per_group = slot_count < kCachedSlots ? 8 : 2;
    if ((count_ + groups.size()) * slots_per_group > slot_count && !Grow()) return 0;
    size_t sizes = 0;
    for (const std::string_view group : groups) sizes |= group.size() - (group.empty() ? 0 : 1);
    if (count_ < kCachedSlots / 8)
      return sizes < 16 ? FindAll<true, false>(groups) : FindAll<false, false>(groups);
    return sizes < 16 ? FindAll<true, true>(groups) : FindAll<false, true>(groups);
  }

  size_t FindByCodes(std::span<const std::string_view> groups, const Codes& codes, size_t first) {
    if (std::exchange(dictionary_, codes.dictionary) != codes.dictionary) by_code_.clear();
    by_code_.resize(codes.count);
    char** const by_code = by_code_.data();
    const std::span of_rows(codes.of_rows + first, groups.size() - first);
    for (size_t i = 0; i < of_rows.size(); ++i) {
      char*& state = by_code[of_rows[i]];
      if (state == nullptr) [[unlikely]] {
        char* const of_first = states_[0];
        if (Find(groups.subspan(first + i, 1)) == 0) return i;
        state = std::exchange(states_[0], of_first);
      }
      states_[i] = state;
    }
    return of_rows.size();
  }

  // In a large table, it fetches a slot and then its entry well ahead of their use, so that the
  // cache misses overlap with each other and with the work.
  template <bool kAllShort, bool kIsLarge>
  [[gnu::noinline]] size_t FindAll(std::span<const std::string_view> groups) {
    constexpr size_t kAhead = kIsLarge ? 24 : 0;
    char* const base = base_;
    Slot* const slots = slots_;
    const auto mask = static_cast<size_t>(top_ - slots) - 1;
    const size_t state_size = state_size_;
    const Slot place_mask = place_mask_;
    const size_t count = groups.size();
    std::array<uint64_t, kBatchRecords> hashes;
    const auto is_like = [=](Slot slot, uint64_t hash) {
      return (slot ^ static_cast<Slot>(hash >> 32)) <= place_mask;
    };
    const auto entry_of = [=](Slot slot) { return base + 8 * size_t{slot & place_mask}; };

    for (size_t next = 0; next < count + 2 * kAhead; ++next) {
      if (next < count) {
        hashes[next] = kAllShort ? detail::HashShort(groups[next]) : HashOf(groups[next]);
        if (kIsLarge) __builtin_prefetch(&slots[hashes[next] & mask]);
      }
      if (const size_t i = next - kAhead; kIsLarge && i < count) {
        const Slot first = slots[hashes[i] & mask];
        const Slot second = slots[(hashes[i] + 1) & mask];
        const Slot is_first = -static_cast<Slot>(is_like(first, hashes[i]));
        const char* const entry = entry_of((first & is_first) | (second & ~is_first));
        __builtin_prefetch(entry + sizeof(Entry) + groups[i].size() - 1);
        __builtin_prefetch(entry - state_size);
      }
      const size_t i = next - 2 * kAhead;
      if (i >= count) continue;
      const std::string_view group = groups[i];
      const uint64_t hash = hashes[i];
      const auto holds_group = [&](Slot slot) {
        Entry& entry = *reinterpret_cast<Entry*>(entry_of(slot));
        if (!is_like(slot, hash) || entry.size != group.size()) return false;
        if constexpr (kAllShort)
          return (~detail::Same16(GroupOf(entry), group.data()) & ((1U << group.size()) - 1)) == 0;
        return detail::SameBytes(GroupOf(entry), group.data(), group.size());
      };
      size_t at = hash & mask;
      while (slots[at] != 0 && !holds_group(slots[at])) at = (at + 1) & mask;
      if (slots[at] == 0 && !Insert(group, hash, slots[at])) return i;
      states_[i] = entry_of(slots[at]) - state_size;
    }
    return count;
  }

  const detail::HostApi& api_;
  Batcher batcher_;
  size_t state_size_;
  size_t growth_;
  std::vector<size_t> place_offsets_;
  char* base_ = nullptr;
  Slot* slots_ = nullptr;
  Slot* top_ = nullptr;
  Slot place_mask_ = 0;
  size_t used_ = 0;
  uint32_t last_ = 0;
  uint32_t block_ = 0;  // Where the next entry may go.
  uint32_t block_end_ = 0;
  size_t count_ = 0;
  uint64_t taken_ = 0;
  uint64_t given_ = 0;
  size_t judged_count_ = 0;
  uint64_t judged_taken_ = 0;
  uint64_t dictionary_ = 0;
  std::vector<char*> by_code_;  // The states of its values, or null.
  std::array<char*, kBatchRecords> states_{};
};

}  // namespace faro::raw
