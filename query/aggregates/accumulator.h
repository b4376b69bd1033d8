// What gathers one column's values for a group. Folding in a hash table, combining, spilling and
// sliding windows are each written once, against this.
//
//   a map      Read a batch, then Update the groups' slots and Save each; or SaveRow, for one row
//   a reducer  Merge the saved states in order; then SaveMerged, or a Function makes its cell
//
// States merge exactly and in any grouping, so neither the table nor a combiner can change a
// result.
#pragma once

#include <faro/raw/group_table.h>

#include <memory>

#include "query/registry.h"
#include "query/rows/row_batch.h"

namespace faro::query {

// No key or cell in a hash table is longer. A row with one that is goes round the table.
inline constexpr size_t kLongestInTable = 1023;

using RowNumbers = std::span<const uint16_t>;

// Rows of the batch that was last read, each with its group's state in the table:
//
//   rows    3  4  7  8
//   states  A  B  A  A      firsts: 0 and 1, and 3 too if row 8 sorts before row 3
struct GroupedRows {
  RowNumbers rows;
  raw::GroupTable::States states;
  // The places here of the rows that came before all others of their groups so far.
  RowNumbers firsts;
  std::vector<size_t>& overfull;  // For the places of those whose groups have to leave the table.
};

struct AccumulatorContext {
  const Measure& measure;
  const RowPlan& plan;
  raw::Host host;
};

class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Reads its column, so that a cell which does not fit makes its row bad. The batch lasts until
  // the next.
  virtual void Read(RowBatch& batch) = 0;
  // Adds the state of one sound row.
  virtual void SaveRow(size_t row, ByteBuilder& state) = 0;

  // Of some sound rows of one group, in its order: those whose states could change its result. They
  // are valid until the next call.
  virtual RowNumbers Deciding(RowNumbers rows) { return rows; }

  // The bytes that it needs in each group's state, which start as zeros. With none, it has no use
  // for the next four, and its stage sorts every row.
  virtual size_t SlotSize() const { return 0; }
  void UseTable(raw::GroupTable& table, uint32_t offset) {
    table_ = &table;
    offset_ = offset;
  }
  // Whether its slot opens with a KeptRow, whose memory the table should fetch early.
  virtual bool KeepsRow() const { return false; }
  // How many of the rows, from the front, its slots can take. Without `may_be_long`, no cell or
  // key is too long.
  virtual size_t CountFitting(RowNumbers rows, bool /*may_be_long*/) { return rows.size(); }
  // Rows come in input order. Each may take up to 2 * kLongestInTable + 16 bytes of the table.
  virtual void Update(const GroupedRows& /*rows*/) {}
  virtual void Save(char* /*state*/, ByteBuilder& /*saved*/) {}

  // Takes the state of later rows, and returns its end.
  virtual const char* Merge(const char* state) = 0;
  // For one of AccumulatorKind::make_sliding: takes back the earliest state that it still has.
  virtual const char* Retract(const char* state) { return state; }
  // Unless its kind keeps all values.
  virtual void SaveMerged(ByteBuilder& /*state*/) {}
  virtual void Clear() = 0;

 protected:
  raw::GroupTable& Table() const { return *table_; }
  uint32_t SlotOffset() const { return offset_; }
  template <class Slot>
  Slot& SlotIn(char* state) const {
    return *reinterpret_cast<Slot*>(state + offset_);
  }
  static size_t CountUntil(RowNumbers rows, auto is_too_much) {
    return static_cast<size_t>(std::ranges::find_if(rows, is_too_much) - rows.begin());
  }

 private:
  raw::GroupTable* table_ = nullptr;
  uint32_t offset_ = 0;
};

struct AccumulatorKind {
  using Make = std::unique_ptr<Accumulator> (*)(const AccumulatorContext& context);

  std::string_view name;
  Make make = nullptr;
  Make make_sliding = nullptr;    // Null if it cannot serve --rolling.
  bool keeps_all_values = false;  // If so, a combiner would save nothing.
  bool folds = true;              // Whether it has a slot.
  bool ignores_order = false;     // Of a group's rows.
};

template <class Class, auto... kArguments>
std::unique_ptr<Accumulator> MakeAccumulator(const AccumulatorContext& context) {
  return std::make_unique<Class>(context, kArguments...);
}

inline const AccumulatorKind& AccumulatorNamed(std::string_view name) {
  return *std::ranges::find(Registered<AccumulatorKind>(), name, &AccumulatorKind::name);
}

// One for each of the plan's measures.
inline std::vector<std::unique_ptr<Accumulator>> MakeAccumulators(const RowPlan& plan,
                                                                  raw::Host host) {
  std::vector<std::unique_ptr<Accumulator>> all;
  all.reserve(plan.measures.size());
  for (const Measure& measure : plan.measures)
    all.push_back(AccumulatorNamed(measure.accumulator).make({measure, plan, host}));
  return all;
}

// The memory that each may have, of those that keep all their values.
inline size_t ShareOfMemory(const AccumulatorContext& context) {
  const auto sharers = std::ranges::count_if(context.plan.measures, [](const Measure& measure) {
    return AccumulatorNamed(measure.accumulator).keeps_all_values;
  });
  return context.host.MaxRecordSize() / static_cast<size_t>(sharers);
}

}  // namespace faro::query
