// Makes the records of a batch of rows, one at a time, so that those which are not wanted cost
// little.
#pragma once

#include <faro/raw/batcher.h>
#include <faro/raw/ranges.h>

#include "query/aggregates/accumulator.h"

namespace faro::query {

class RecordMaker {
 public:
  RecordMaker(const RowPlan& plan, const std::vector<std::string>& cuts, raw::Host host);

  // Reads and checks all the typed cells. Returns the rows that are sound.
  std::span<const uint16_t> Read(const raw::Rows& rows);

  // These are of that batch.
  const RowBatch& Batch() const { return batch_; }
  Pieces SortKeys() const { return batch_.SortKeys(); }
  // They have read it.
  const std::vector<std::unique_ptr<Accumulator>>& Accumulators() const { return accumulators_; }

  // Bytes that tell groups apart. Where those are of one text, they are its cells and not its keys.
  Pieces Groups() const { return groups_; }
  // Those of some rows, which are in order. They are valid until the next call.
  std::span<const std::string_view> GroupsOf(std::span<const uint16_t> rows);
  // For the same rows, if their groups are the values of one dictionary.
  raw::Codes CodesOf(std::span<const uint16_t> rows) const {
    return plan_.by.size() == 1 && rows.size() == batch_.Count()
               ? batch_.CodesOf(plan_.by[0].column)
               : raw::Codes();
  }
  bool GroupsAreCells() const { return groups_are_cells_; }

  // The keys of all the batch's groups.
  Pieces GroupKeys() { return groups_are_cells_ ? batch_.Keys(plan_.by) : groups_; }

  // The key of one of those, which is padded and valid until the next call.
  std::string_view GroupKey(std::string_view group);

  // Makes a row's record in the batcher's room, and does not add it.
  raw::Record Make(size_t row, raw::Batcher& batcher);

  uint16_t PartitionOf(std::string_view group_key) const { return partitioner_(group_key); }

 private:
  std::string_view StatesOf(size_t row);
  raw::Record MakeSummary(size_t row, raw::Batcher& batcher);
  size_t RoomForKey(size_t row) const;
  char* PutKey(char* out, size_t row, uint32_t& key_size) const;

  const RowPlan& plan_;
  raw::Host host_;
  bool groups_are_cells_;
  raw::RangePartitioner partitioner_;
  RowBatch batch_;
  Pieces groups_ = nullptr;
  std::vector<std::string_view> some_groups_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<Pieces> operands_;  // For each input, or null for a cell.
  Pieces clocks_ = nullptr;
  size_t fixed_room_;  // In any record.
  RowStart start_;
  ByteBuilder bytes_;
  ByteBuilder text_;
};

}  // namespace faro::query
