// The accumulators "values" and "cells": all of a column's values, for the functions that need them
// in their own order.
#pragma once

#include "query/aggregates/accumulator.h"
#include "query/aggregates/value_bag.h"

namespace faro::query {

// An entry is the sort key of a value that is not missing. For "cells", the cell follows it, and
// then the cell's kind and the key's size as a uint32_t. A state is entries, as one text.
class Values : public Accumulator {
 public:
  Values(const AccumulatorContext& context, bool with_cells);

  void Read(RowBatch& batch) override;
  void SaveRow(size_t row, ByteBuilder& state) override;

  size_t SlotSize() const override { return sizeof(Slot); }
  size_t CountFitting(RowNumbers rows, bool may_be_long) override;
  void Update(const GroupedRows& rows) override;
  void Save(char* state, ByteBuilder& saved) override;

  const char* Merge(const char* state) override;
  void Clear() override { Bag().Clear(); }

  ValueBag& Bag();

 protected:
  // Takes some of the bag's memory, for another use.
  void LeaveToBag(size_t memory) { memory_ = memory; }

 private:
  // Entries as a state has them, in chunks that each open with the Slot as it was before.
  struct Slot {
    uint32_t Size() const { return chunk == 0 ? 0 : earlier_size + used - uint32_t{sizeof(Slot)}; }

    uint32_t chunk;
    uint32_t used;
    uint32_t capacity;
    uint32_t earlier_size;  // Of the entries in the chunks before.
  };

  void AddChunk(Slot& slot, size_t least);

  const Measure& measure_;
  bool with_cells_;
  raw::Host host_;
  size_t memory_;
  size_t largest_state_;  // Of a group in the table, and of the rows that come at once.
  Pieces entries_ = nullptr;
  ByteBuilder entry_;
  std::optional<ValueBag> bag_;  // A map has no use for it.
};

}  // namespace faro::query
