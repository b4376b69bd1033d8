// The accumulators "first" and "last": the cell of a group's first or last row, in its order.
#include "query/aggregates/accumulators/pick.h"

namespace faro::query {
namespace {

// States come in the order of their first rows, so it needs no key.
class First final : public Pick {
 public:
  using Pick::Pick;

  void SaveRow(size_t row, ByteBuilder& state) override { AddState("", CellAt(row), state); }
  RowNumbers Deciding(RowNumbers rows) override { return rows.first(1); }
  size_t SlotSize() const override { return sizeof(KeptRow); }

  [[gnu::flatten]] void Update(const GroupedRows& rows) override {
    // Asking for the memory first lets those cache misses overlap.
    for (const size_t i : rows.firsts)
      __builtin_prefetch(Table().At(SlotIn<KeptRow>(rows.states[i]).place), 1);
    for (const size_t i : rows.firsts) {
      const Cell cell = CellAt(rows.rows[i]);
      SlotIn<KeptRow>(rows.states[i]).Keep(cell.View().substr(0, 0), cell, Table());
    }
  }

  void Save(char* state, ByteBuilder& saved) override {
    AddState("", SlotIn<KeptRow>(state).CellIn(Table()), saved);
  }

 private:
  bool Prefers(std::string_view /*key*/) const override { return IsEmpty(); }
};

// A state's key is its row's place in the whole group.
class Last final : public Pick {
 public:
  using Pick::Pick;

  void SaveRow(size_t row, ByteBuilder& state) override {
    AddOrdered(Batch().SortKeys()[row], CellAt(row), state);
  }
  RowNumbers Deciding(RowNumbers rows) override { return rows.last(1); }
  size_t SlotSize() const override { return sizeof(KeptRow); }

  [[gnu::flatten]] void Update(const GroupedRows& grouped) override {
    const RowNumbers rows = grouped.rows;
    const raw::GroupTable::States states = grouped.states;
    const Pieces keys = Batch().SortKeys();
    std::array<uint16_t, raw::kBatchRecords> candidates;
    size_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      candidates[count] = static_cast<uint16_t>(i);
      count +=
          raw::Prefix(keys[rows[i]].data(), keys[rows[i]].size()) >= SlotIn<KeptRow>(states[i]).lead
              ? 1U
              : 0U;
    }
    for (const size_t i : std::span(candidates).first(count))
      __builtin_prefetch(Table().At(SlotIn<KeptRow>(states[i]).place), 1);
    for (const size_t i : std::span(candidates).first(count)) {
      KeptRow& last = SlotIn<KeptRow>(states[i]);
      if (last.Compare(keys[rows[i]], Table()) >= 0)
        last.Keep(keys[rows[i]], CellAt(rows[i]), Table());
    }
  }

  void Save(char* state, ByteBuilder& saved) override {
    const KeptRow& last = SlotIn<KeptRow>(state);
    sort_key_.Clear();
    last.AddKeyTo(sort_key_, Table());
    AddOrdered(sort_key_.View(), last.CellIn(Table()), saved);
  }

 private:
  bool Prefers(std::string_view key) const override { return key > Key(); }

  // Tasks are numbered in input order.
  void AddOrdered(std::string_view sort_key, Cell cell, ByteBuilder& state) {
    order_.Clear();
    order_.Add(sort_key);
    order_.AddOrdered(std::tuple(Batch().TaskNumber(), ++saved_));
    AddState(order_.View(), cell, state);
  }

  ByteBuilder sort_key_;
  ByteBuilder order_;
  uint64_t saved_ = 0;
};

const bool kHasFirstAccumulator = Register(AccumulatorKind{"first", MakeAccumulator<First>});
const bool kHasLastAccumulator = Register(AccumulatorKind{"last", MakeAccumulator<Last>});

}  // namespace
}  // namespace faro::query
