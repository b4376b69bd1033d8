// Makes the records of a batch of rows, one at a time, so that those which are not wanted cost
// little.
#pragma once

#include <faro/raw/batcher.h>
#include <faro/raw/ranges.h>

#include "query/aggregates/aggregator.h"
#include "query/rows/row_batch.h"

namespace faro::query {

class RecordMaker {
 public:
  RecordMaker(const RowPlan& plan, const std::vector<std::string>& cuts, raw::Host host);

  // Reads and checks all the typed cells. Returns the rows that are sound.
  std::span<const uint16_t> Read(const raw::Rows& rows);

  // These are of that batch.
  const RowBatch& Batch() const { return batch_; }
  Pieces SortKeys() const { return sort_keys_; }
  Pieces InputsOf(size_t part) const { return inputs_[part]; }  // For a sum or a bag.
  // For a minimum or a maximum, as RowBatch has them.
  const double* SizesOf(size_t part) const { return sizes_[part]; }
  std::string_view KeyOf(size_t part, size_t row) {
    return batch_.KeyAt(plan_.parts[part].column, row);
  }

  // Bytes that tell groups apart. Where those are of one text, they are its cells and not its keys.
  Pieces Groups() const { return groups_; }
  // Those of some rows, which are in order. They are valid until the next call.
  std::span<const std::string_view> GroupsOf(std::span<const uint16_t> rows);
  bool GroupsAreCells() const { return groups_are_cells_; }

  // The key of one of those, which is padded and valid until the next call.
  std::string_view GroupKey(std::string_view group);

  // Makes a row's record in the batcher's room, and does not add it.
  raw::Record Make(size_t row, raw::Batcher& batcher);

  uint16_t PartitionOf(std::string_view group_key) const { return partitioner_(group_key); }

  // Adds what orders a row, or a summary, among all of its group.
  void AddOrder(std::string_view sort_key, ByteBuilder& order);

 private:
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
  Pieces sort_keys_ = nullptr;
  std::vector<Pieces> inputs_;        // For each part.
  std::vector<const double*> sizes_;  // For each part.
  Pieces clocks_ = nullptr;
  size_t fixed_room_;  // In any record.
  RowStart start_;
  ByteBuilder bytes_;
  ByteBuilder text_;
  uint64_t ordered_ = 0;
};

}  // namespace faro::query
