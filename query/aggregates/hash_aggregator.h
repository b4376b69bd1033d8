// The fast path for --agg: rows are folded into a hash table, and each group leaves as one summary.
#pragma once

#include <faro/raw/group_table.h>

#include "query/rows/record_maker.h"

namespace faro::query {

// It holds short sums and short cells. Any other row makes its group leave early, and follows it as
// a summary of its own, so that the reducer gets a group's summaries in the order of their rows.
class HashAggregator {
 public:
  HashAggregator(const RowPlan& plan, RecordMaker& maker, raw::Host host, raw::RecordSink& out);

  // Of the maker's batch. Returns how many it took, which is all until the table is given up.
  size_t Fold(std::span<const uint16_t> rows);
  void Finish();

 private:
  static constexpr size_t kLongest = 1023;
  static constexpr size_t kLargestBags = size_t{64}
                                         << 10;  // Of a group, and of the rows that come at once.
  static constexpr size_t kIsNew = raw::kBatchRecords;  // A bit above the number of a row.

  // All that a cell of a table can have as its own.
  static constexpr std::array kOwnKinds = {CellKind::kUnknown, CellKind::kText, CellKind::kJson};

  // The best row so far. The rest of its key, and then its cell, lie in the table.
  struct Best {
    uint64_t lead;  // The key's first bytes.
    uint32_t place;
    uint32_t key_size : 10;
    uint32_t cell_size : 10;
    uint32_t cell_kind : 2;  // Its place in kOwnKinds.
    uint32_t capacity : 10;  // In words of 8 bytes.

    size_t RestSize() const { return key_size - std::min<size_t>(key_size, sizeof lead); }
  };

  struct Extreme {
    Best best;
    double least;  // A row of a smaller size loses. For a minimum, sizes are negated.
  };

  struct Total {
    ShortSum sum;
    uint32_t summed;
  };

  // Entries as a summary has them, in chunks that each open with the Bag as it was before.
  struct Bag {
    uint32_t chunk;
    uint32_t used;
    uint32_t capacity;
    uint32_t earlier_size;  // Of the entries in the chunks before.

    uint32_t Size() const { return chunk == 0 ? 0 : earlier_size + used - uint32_t{sizeof(Bag)}; }
  };

  // A state is this, and then a Total, an Extreme, a Best or a Bag for each part.
  struct Head {
    uint64_t rows;
    Best first;  // Its cell is the start of the output's row, unless the group gives that.
  };

  struct Folded {
    size_t number;
    bool is_min;
    uint32_t offset;  // In a state.
    uint32_t cell;
    Pieces inputs;
  };

  using Rows = std::span<const uint16_t>;
  using States = raw::GroupTable::States;

  size_t PlanParts();
  size_t CountOrdinary(Rows rows);
  size_t Add(Rows rows, States states);
  void Restart(size_t row, char* state);
  void PassOver(size_t row, char* state);
  size_t CountAndFindEnds(Rows rows, States states, uint16_t* candidate);
  void AddToEnds(Rows rows, States states);
  void AddToSum(const Folded& part, Rows rows, States states);
  void AddToExtreme(const Folded& part, Rows rows, States states);
  void AddToBag(const Folded& part, Rows rows, States states);
  void AddChunk(Bag& bag, size_t least);
  void AddEntries(Bag bag, ByteBuilder& summary) const;
  int Compare(std::string_view key, const Best& best) const;
  void Keep(std::string_view key, Cell cell, Best& best);
  void Empty(std::string_view group, char* state);
  void AddKey(const Best& best, ByteBuilder& bytes) const;
  Cell CellOf(const Best& best) const {
    return {table_.At(best.place) + best.RestSize(), best.cell_size, kOwnKinds[best.cell_kind]};
  }

  const RowPlan& plan_;
  RecordMaker& maker_;
  std::vector<uint32_t> offsets_;  // For each part.
  std::vector<Folded> sums_;
  std::vector<Folded> extremes_;
  std::vector<Folded> firsts_;
  std::vector<Folded> lasts_;
  std::vector<Folded> bags_;
  size_t state_size_ = PlanParts();
  size_t most_room_;  // That one row can take.
  raw::GroupTable table_;
  uint32_t room_for_rows_ = UINT32_MAX;
  // Sums of 2^32 numbers fit in a ShortSum, unless some of them are large and some have many
  // places.
  bool has_large_numbers_ = false;
  bool has_fine_numbers_ = false;
  bool has_long_cells_ = false;  // In this batch.
  std::vector<std::pair<size_t, char*>>
      overfull_;  // Rows and their states, whose bags have to leave.
  RowStart start_;
  std::vector<Cell> key_row_;  // Has only the cell of a group that is one text.
  ByteBuilder summary_;
  ByteBuilder key_;
  ByteBuilder order_;
  std::string digits_;
};

}  // namespace faro::query
