// The fast path for --agg: rows are folded into a hash table, and each group leaves as one summary.
#pragma once

#include "query/aggregates/kept_row.h"
#include "query/rows/record_maker.h"

namespace faro::query {

// It holds short sums and short cells. Any other row makes its group leave early, and follows it as
// a summary of its own, so that the reducer gets a group's summaries in the order of their rows.
class HashAggregator {
 public:
  HashAggregator(const RowPlan& plan, RecordMaker& maker, raw::Host host, raw::RecordSink& out);

  // Of the maker's batch. Returns how many it took, which is all until the table is given up.
  size_t Fold(RowNumbers rows);
  void Finish();

 private:
  // A group's state is this, and then each accumulator's slot.
  struct Head {
    uint64_t rows;
    KeptRow first;  // Its cell is the start of the output's row, unless the group gives that.
  };

  using States = raw::GroupTable::States;

  static Head& HeadOf(char* state) { return *reinterpret_cast<Head*>(state); }
  size_t CountFitting(RowNumbers rows);
  size_t Add(RowNumbers rows, States states);
  RowNumbers CountAndFindFirsts(RowNumbers rows, States states);
  void Restart(size_t row, char* state);
  void Empty(std::string_view group, char* state);

  const RowPlan& plan_;
  RecordMaker& maker_;
  size_t state_size_;
  size_t most_room_;  // That one row can take.
  raw::GroupTable table_;
  uint32_t room_for_rows_ = UINT32_MAX;
  bool has_long_cells_ = false;  // In this batch.
  std::array<uint16_t, raw::kBatchRecords> firsts_{};
  std::vector<size_t> overfull_;

  RowStart start_;
  std::vector<Cell> key_row_;  // Has only the cell of a group that is one text.
  ByteBuilder summary_;
};

}  // namespace faro::query
