// Sinks that stand between a map and its output, and pass on only what the reducer will need.
#pragma once

#include <faro/raw/group_table.h>

#include <functional>

namespace faro::raw {

// Folds the values of equal keys into the first, with `fold(char* total, const char* next)`. Every
// value has `value_size` bytes. It takes up to a batch at a time, and needs Collector::kFold.
template <class Fold>
class FoldCollector final : public RecordSink {
 public:
  FoldCollector(Host host, RecordSink& out, uint32_t value_size, Fold fold)
      : out_(out),
        table_(host, out, sizeof(Mark) + value_size),
        value_size_(value_size),
        fold_(std::move(fold)) {}

  void Put(Records records, const uint16_t* partitions) override {
    std::array<std::string_view, kBatchRecords> keys;
    for (size_t i = 0; i < records.size(); ++i) keys[i] = records[i].KeyBytes();
    const auto add = [&](size_t i, GroupTable::States states) {
      for (char* const state : states) {
        const char* const value = records[i].ValueBytes().data();
        if (detail::Load<Mark>(state) != 0) [[likely]] {
          fold_(state + sizeof(Mark), value);
        } else {
          std::memcpy(detail::Store(state, Mark{partitions[i]} + 1), value, value_size_);
        }
        ++i;
      }
      return states.size();
    };
    const size_t added = table_.Collect(std::span(keys).first(records.size()), add, Emptier());
    if (added < records.size()) out_.Put(records.subspan(added), partitions + added);
  }

  void Finish() { table_.Finish(Emptier()); }

 private:
  using Mark = uint32_t;  // One more than the partition, once the state has a value.

  auto Emptier() {
    return [this](std::string_view key, const char* state) {
      if (detail::Load<Mark>(state) == 0) return;
      char* const record = table_.Output().Room(key.size() + value_size_);
      Copy(Copy(record, key), {state + sizeof(Mark), value_size_});
      table_.Add({record, static_cast<uint32_t>(key.size()), value_size_},
                 static_cast<uint16_t>(detail::Load<Mark>(state) - 1));
    };
  }

  RecordSink& out_;
  GroupTable table_;
  uint32_t value_size_;
  Fold fold_;
};

// Keeps only the records that may be among the first `top` of their group, by key and then by input
// order. It needs Collector::kTop.
template <class KeyOf>
class TopTable {
 public:
  // `key_of(group)` gives the padded bytes that the keys of a group's records start with.
  TopTable(Host host, RecordSink& out, uint64_t top, KeyOf key_of)
      : table_(host, out, sizeof(State), top == 1 ? 1 : 2), top_(top), key_of_(std::move(key_of)) {
    for (size_t i = 0; i < std::min<size_t>(top, 4); ++i)
      table_.HasPlaceAt(offsetof(State, few) + i * sizeof(uint32_t));
  }

  // As GroupTable::Collect. `order_of(index)` gives the rest of a record's key, padded.
  // `make(index, partition)` gives the record and its partition, and is called only if it is
  // wanted. It is told the partition of another record of the group, if there is one.
  size_t Collect(std::span<const std::string_view> groups, auto order_of, auto make,
                 const Codes& codes = {}) {
    const auto add = [&](size_t first, GroupTable::States states) {
      const auto state_of = [&](size_t i) -> State& {
        return *reinterpret_cast<State*>(states[i]);
      };
      // Most records lose on their first bytes. For the others, the cache misses overlap.
      std::array<uint16_t, kBatchRecords> hopeful;
      size_t count = 0;
      for (size_t i = 0; i < states.size(); ++i) {
        const std::string_view order = order_of(first + i);
        hopeful[count] = static_cast<uint16_t>(i);
        count +=
            static_cast<size_t>(state_of(i).count != top_) |
            static_cast<size_t>(detail::Prefix(order.data(), order.size()) <= state_of(i).worst);
      }
      const std::span hopes = std::span(hopeful).first(count);
      for (const size_t i : hopes) {
        for (const uint32_t place :
             std::span(HeapOf(state_of(i)), std::min(state_of(i).count, 3U))) {
          __builtin_prefetch(table_.At(place));
          __builtin_prefetch(table_.At(place) + sizeof(Kept) + 32);
        }
      }
      for (const size_t i : hopes) {
        State& state = state_of(i);
        const std::string_view order = order_of(first + i);
        if (state.count == top_ && detail::Prefix(order.data(), order.size()) >= state.worst &&
            detail::ComparePadded(order, KeptAt(HeapOf(state)[0]).Key()) >= 0) {
          continue;
        }
        const auto [record, partition] =
            make(first + i, state.count == 0 ? std::nullopt
                                             : std::optional(KeptAt(HeapOf(state)[0]).partition));
        const auto rest = static_cast<uint32_t>(order.size());
        if (!Keep({record.data + record.key_size - rest, rest, record.value_size}, partition,
                  state))
          return i;
      }
      return states.size();
    };
    return table_.Collect(groups, add, Emptier(), codes);
  }

  void Finish() { table_.Finish(Emptier()); }

 private:
  struct State {
    uint64_t worst;  // The first bytes of the key at the top of the heap.
    uint32_t heap;   // Of places of Kept, with room up to a power of two; or 0 while `few` will do.
    uint32_t count;
    uint32_t few[4];
  };

  // A record follows it, without its group's bytes.
  struct Kept {
    uint64_t serial;
    uint16_t capacity;
    uint16_t key_size;
    uint16_t value_size;
    uint16_t partition;

    char* Bytes() { return reinterpret_cast<char*>(this + 1); }
    std::string_view Key() { return {Bytes(), key_size}; }
  };

  Kept& KeptAt(uint32_t place) const { return *reinterpret_cast<Kept*>(table_.At(place)); }
  uint32_t* HeapOf(State& state) const {
    return state.heap == 0 ? state.few : reinterpret_cast<uint32_t*>(table_.At(state.heap));
  }

  auto Order() const {
    return [this](uint32_t a, uint32_t b) {
      const int order = detail::ComparePadded(KeptAt(a).Key(), KeptAt(b).Key());
      return order != 0 ? order < 0 : KeptAt(a).serial < KeptAt(b).serial;
    };
  }

  [[gnu::noinline]] bool Keep(const Record& record, uint16_t partition, State& state) {
    const bool is_full = state.count == top_;
    const size_t capacity = (record.Size() + 7) / 8 * 8;
    const bool grows =
        !is_full && state.count >= std::size(state.few) && std::has_single_bit(state.count);
    const size_t heap_size = grows ? 2 * size_t{state.count} * sizeof(uint32_t) : 0;
    if (record.Size() > GroupTable::kLargestRecord ||
        table_.Room() < heap_size + sizeof(Kept) + capacity)
      return false;
    if (grows) {
      const uint32_t* const old = HeapOf(state);
      state.heap = table_.Allocate(heap_size);
      std::copy_n(old, state.count, HeapOf(state));
    }

    uint32_t* const heap = HeapOf(state);
    // The worst record makes way, or else the heap grows.
    uint32_t& place = heap[is_full ? 0 : state.count++];
    if (!is_full || KeptAt(place).capacity < record.Size()) {
      place = table_.Allocate(sizeof(Kept) + capacity);
      KeptAt(place).capacity = static_cast<uint16_t>(capacity);
    }
    Kept& kept = KeptAt(place);
    kept = {++serial_, kept.capacity, static_cast<uint16_t>(record.key_size),
            static_cast<uint16_t>(record.value_size), partition};
    Copy(kept.Bytes(), {record.data, record.Size()});
    if (!is_full) std::push_heap(heap, heap + state.count, Order());
    for (size_t at = 0, child = 1; is_full && child < state.count; at = child, child = 2 * at + 1) {
      if (child + 1 < state.count && Order()(heap[child], heap[child + 1])) ++child;
      if (!Order()(heap[at], heap[child])) break;
      std::swap(heap[at], heap[child]);
    }
    const Record worst =
        state.count == 1 ? record : Record{KeptAt(heap[0]).Bytes(), KeptAt(heap[0]).key_size, 0};
    state.worst = detail::Prefix(worst.data, worst.key_size);
    return true;
  }

  auto Emptier() {
    return [this](std::string_view name, char* bytes) {
      const std::string_view group = key_of_(name);
      State& state = *reinterpret_cast<State*>(bytes);
      const std::span places(HeapOf(state), state.count);
      std::ranges::sort_heap(places, Order());
      for (const uint32_t place : places) {
        Kept& kept = KeptAt(place);
        const size_t size = size_t{kept.key_size} + kept.value_size;
        char* const record = table_.Output().Room(group.size() + size);
        CopyPadded(CopyPadded(record, group.data(), group.size()), kept.Bytes(), size);
        table_.Add({record, static_cast<uint32_t>(group.size() + kept.key_size), kept.value_size},
                   kept.partition);
      }
    };
  }

  GroupTable table_;
  uint64_t top_;
  KeyOf key_of_;
  uint64_t serial_ = 0;
};

// A TopTable for records that are already made. `group_of(record)` gives the start of its key. It
// takes up to a batch at a time.
template <class GroupOf>
class TopCollector final : public RecordSink {
 public:
  TopCollector(Host host, RecordSink& out, uint64_t top, GroupOf group_of)
      : out_(out), table_(host, out, top, {}), group_of_(std::move(group_of)) {}

  void Put(Records records, const uint16_t* partitions) override {
    std::array<std::string_view, kBatchRecords> groups;
    for (size_t i = 0; i < records.size(); ++i) groups[i] = group_of_(records[i]);
    const size_t added = table_.Collect(
        std::span(groups).first(records.size()),
        [&](size_t i) { return records[i].KeyBytes().substr(groups[i].size()); },
        [&](size_t i, auto /*known*/) { return std::pair(records[i], partitions[i]); });
    if (added < records.size()) out_.Put(records.subspan(added), partitions + added);
  }

  void Finish() { table_.Finish(); }

 private:
  RecordSink& out_;
  TopTable<std::identity> table_;
  GroupOf group_of_;
};

}  // namespace faro::raw
