// distinct: how many different values there are, exactly.
#include "query/aggregates/accumulators/values.h"
#include "query/aggregates/function.h"
#include "query/rows/key_index.h"

namespace faro::query {
namespace {

// It merges values into a hash set. Only a full set goes on to the bag, which sorts.
class DistinctValues final : public Values {
 public:
  explicit DistinctValues(const AccumulatorContext& context)
      : Values(context, false), set_memory_(ShareOfMemory(context) * 7 / 8) {
    LeaveToBag(ShareOfMemory(context) - set_memory_);
  }

  const char* Merge(const char* state) override {
    std::string_view entries;
    state = raw::GetPlain(state, entries);
    for (const char* at = entries.data(); at != state;) {
      size_t count = 0;
      for (; count < keys_.size() && at != state; ++count) {
        at = raw::GetPlain(at, keys_[count]);
        index_.Prefetch(hashes_[count] = KeyIndex::HashOf(keys_[count]));
      }
      for (size_t i = 0; i < count; ++i) index_.PrefetchKey(hashes_[i]);
      for (size_t i = 0; i < count; ++i) {
        if (index_.Find(keys_[i], hashes_[i]) == nullptr) Add(keys_[i], hashes_[i]);
      }
    }
    return state;
  }

  void Clear() override {
    Values::Clear();
    ClearSet();
  }

  uint64_t Count() {
    if (Bag().Size() == 0) return index_.Size();
    MoveSetToBag();
    uint64_t count = 0;
    std::string previous;
    Bag().ForEachInOrder([&](std::string_view key) {
      if (key == previous) return;
      previous = key;
      ++count;
    });
    return count;
  }

 private:
  static constexpr size_t kAtOnce = 32;  // So that their cache misses overlap.

  void Add(std::string_view key, uint32_t hash) {
    const size_t room = raw::kMaxVarintSize + key.size();
    if (used_ + room + KeyIndex::MemoryFor(index_.Size() + 1) > set_memory_) [[unlikely]] {
      MoveSetToBag();
      if (room + KeyIndex::MemoryFor(1) > set_memory_) return AddToBag(key);
    }
    index_.Add(used_, hash);
    char* const bytes = raw::PutVarint(set_.Data() + used_, static_cast<uint32_t>(key.size()));
    used_ = static_cast<size_t>(raw::CopyPadded(bytes, key.data(), key.size()) - set_.Data());
  }

  void AddToBag(std::string_view key) {
    ByteBuilder entry;
    entry.AddPlain(key);
    Bag().AddAll(entry.View());
  }

  void MoveSetToBag() {
    Bag().AddAll({set_.Data(), used_});
    ClearSet();
  }

  void ClearSet() {
    used_ = 0;
    index_.Clear();
  }

  size_t set_memory_;
  raw::PaddedBuffer set_{set_memory_};  // It takes memory only as it fills.
  size_t used_ = 0;
  KeyIndex index_{set_.Data()};
  std::array<std::string_view, kAtOnce> keys_;
  std::array<uint32_t, kAtOnce> hashes_{};
};

void WriteDistinct(Evaluation& of) { of.out.AddNumber(of.As<DistinctValues>(0).Count()); }

const bool kHasSet = Register(AccumulatorKind{.name = "set",
                                              .make = MakeAccumulator<DistinctValues>,
                                              .keeps_all_values = true,
                                              .ignores_order = true});
const bool kHasDistinct =
    Register(Function{"distinct", Use::Loosely, {"set"}, &kCountType, WriteDistinct});

}  // namespace
}  // namespace faro::query
