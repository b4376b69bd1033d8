// A join whose small side goes to every map, so that the large one is not shuffled for it.
#pragma once

#include "query/rows/key_index.h"
#include "query/rows/record_maker.h"
#include "query/rows/row_sink.h"

namespace faro::query {

// For a planning task that has chosen its tables' columns. If the first step opens with a join
// whose joined rows are few, and whose order cannot show in the result, this reads those rows and
// moves the join into the maps of the stage after it.
void BroadcastSmallJoin(std::vector<Step>& steps, raw::Host host);

// Joins the rows of a step's inputs, in their own order.
class MapJoiner final : public RowSink {
 public:
  // The stage and `next` outlive it.
  MapJoiner(const Stage& stage, raw::Host host, RowSink& next);

  // Takes a batch of the current input, of either side.
  void Add(const raw::Rows& rows) override;
  void Finish() override { host_.Count(join_.counter, unmatched_, "join"); }

 private:
  // Returns the end of the joined cells.
  const char* Write(size_t row, const char* joined);
  void Flush();

  const RowPlan& plan_;
  const Join& join_;
  raw::Host host_;
  RowSink& next_;
  KeyIndex index_;
  RecordMaker own_side_;
  RecordMaker joined_side_;
  ByteBuilder no_match_;
  int64_t unmatched_ = 0;

  size_t width_;
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
};

}  // namespace faro::query
