// The accumulators "min" and "max". A state's key is the value's sort key and then its cell, which
// chooses between 7 and 7.0 the same way however rows are combined. It is empty for no value.
#include <cmath>

#include "query/aggregates/accumulators/pick.h"
#include "query/rows/spilling_deque.h"

namespace faro::query {
namespace {

class Extreme : public Pick {
 public:
  Extreme(const AccumulatorContext& context, bool is_min) : Pick(context), is_min_(is_min) {}

  void Read(RowBatch& batch) override {
    Pick::Read(batch);
    sizes_ = batch.Sizes(OwnColumn());
  }

  void SaveRow(size_t row, ByteBuilder& state) override {
    const std::string_view key = KeyAt(row);
    const Cell cell = key.starts_with(kEmptyCell) ? Cell(key.data(), 0) : CellAt(row);
    bytes_.Clear();
    if (!cell.IsNull()) bytes_.Add(key);
    bytes_.Add(cell.View());
    AddState(bytes_.View(), cell, state);
  }

  RowNumbers Deciding(RowNumbers rows) override {
    const double sign = is_min_ ? -1 : 1;
    double best = -HUGE_VAL;
    for (const size_t row : rows) best = std::max(best, sign * sizes_[row]);
    const double least = best - std::abs(best) * RowBatch::kErrorOfSizes;
    size_t count = 0;
    for (const uint16_t row : rows) {
      deciding_[count] = row;
      count += static_cast<size_t>(!(sign * sizes_[row] < least));
    }
    return {deciding_.data(), count};
  }

  size_t SlotSize() const override { return sizeof(Slot); }

  size_t CountFitting(RowNumbers rows, bool may_be_long) override {
    rows = rows.first(Pick::CountFitting(rows, may_be_long));
    if (!may_be_long) return rows.size();
    return CountUntil(rows, [this](size_t row) { return KeyAt(row).size() > kLongestInTable; });
  }

  void Update(const GroupedRows& grouped) override {
    const RowNumbers rows = grouped.rows;
    const raw::GroupTable::States states = grouped.states;
    const double* const sizes = sizes_;
    const double sign = is_min_ ? -1 : 1;
    for (size_t i = 0; i < rows.size(); ++i) {
      Slot& slot = SlotIn<Slot>(states[i]);
      // Nearly every row loses by its size alone. One that has none is NaN, which is not less.
      const double size = sign * sizes[rows[i]];
      if (!(size < slot.least) || slot.best.lead == 0) [[unlikely]] {
        Challenge(rows[i], size, slot);
      }
    }
  }

  void Save(char* state, ByteBuilder& saved) override {
    const KeptRow& best = SlotIn<Slot>(state).best;
    bytes_.Clear();
    best.AddKeyTo(bytes_, Table());
    bytes_.Add(best.CellIn(Table()).View());
    AddState(bytes_.View(), best.CellIn(Table()), saved);
  }

 protected:
  bool Beats(std::string_view key, std::string_view other) const {
    return is_min_ ? key < other : key > other;
  }

 private:
  struct Slot {
    KeptRow best;
    double least;  // A row of a smaller size loses. For a minimum, sizes are negated.
  };

  bool Prefers(std::string_view key) const override {
    return !key.empty() && (Key().empty() || Beats(key, Key()));
  }
  std::string_view KeyAt(size_t row) const { return Batch().KeyAt(OwnColumn(), row); }

  [[gnu::noinline]] void Challenge(size_t row, double size, Slot& slot) {
    const std::string_view key = KeyAt(row);
    if (key[0] == kEmptyCell) return;
    int order = slot.best.Compare(key, Table());
    if (order == 0)
      order = raw::ComparePadded(CellAt(row).View(), slot.best.CellIn(Table()).View());
    if (slot.best.lead != 0 && (is_min_ ? order >= 0 : order <= 0)) return;
    slot.best.Keep(key, CellAt(row), Table());
    slot.least = size - std::abs(size) * RowBatch::kErrorOfSizes;
  }

  bool is_min_;
  const double* sizes_ = nullptr;
  std::array<uint16_t, raw::kBatchRecords> deciding_{};
  ByteBuilder bytes_;
};

// It keeps the states that could yet be the window's best, with the best in front. Each has its
// serial number after it.
class SlidingExtreme final : public Extreme {
 public:
  SlidingExtreme(const AccumulatorContext& context, bool is_min)
      : Extreme(context, is_min), candidates_(context.host.ScratchFolder()) {}

  const char* Merge(const char* state) override {
    const char* end = state;
    std::string_view key;
    ReadState(end, key);
    ++merged_;
    if (key.empty()) return end;
    while (!candidates_.Empty() && !Beats(KeyOf(candidates_.Back()), key)) candidates_.PopBack();
    entry_.Clear();
    entry_.Add({state, end});
    entry_.AddPlain(merged_);
    candidates_.PushBack(entry_.View());
    return end;
  }

  const char* Retract(const char* state) override {
    std::string_view key;
    ReadState(state, key);
    ++retracted_;
    if (candidates_.Empty()) return state;
    uint64_t serial = 0;
    raw::GetPlain(candidates_.Front().data() + candidates_.Front().size() - sizeof serial, serial);
    if (serial == retracted_) candidates_.PopFront();
    return state;
  }

  void Clear() override {
    candidates_.Clear();
    merged_ = retracted_ = 0;
  }

  Cell Picked() override {
    if (candidates_.Empty()) return Extreme::Picked();
    const char* state = candidates_.Front().data();
    std::string_view key;
    return ReadState(state, key);
  }

 private:
  static std::string_view KeyOf(std::string_view entry) {
    std::string_view key;
    raw::GetPlain(entry.data(), key);
    return key;
  }

  SpillingDeque candidates_;
  ByteBuilder entry_;
  uint64_t merged_ = 0;
  uint64_t retracted_ = 0;
};

const bool kHasMinAccumulator =
    Register(AccumulatorKind{.name = "min",
                             .make = MakeAccumulator<Extreme, true>,
                             .make_sliding = MakeAccumulator<SlidingExtreme, true>,
                             .ignores_order = true});
const bool kHasMaxAccumulator =
    Register(AccumulatorKind{.name = "max",
                             .make = MakeAccumulator<Extreme, false>,
                             .make_sliding = MakeAccumulator<SlidingExtreme, false>,
                             .ignores_order = true});

}  // namespace
}  // namespace faro::query
