// A join whose small side goes to every map, so that the large one is not shuffled for it.
#pragma once

#include <functional>

#include "query/rows/key_index.h"
#include "query/rows/record_maker.h"
#include "query/rows/stage_input.h"

namespace faro::query {

// For a planning task that has chosen its tables' columns. If the first step opens with a join
// whose joined rows are few, and whose order cannot show in the result, this reads those rows and
// moves the join into the maps of the stage after it.
void BroadcastSmallJoin(std::vector<Step>& steps, raw::Host host);

// Joins the rows of a step's inputs, in their own order.
class MapJoiner {
 public:
  using Visit = std::function<void(const raw::Rows&)>;

  // `visit` gets the rows that `next` reads. The plans outlive it.
  MapJoiner(const BroadcastJoin& broadcast, const RowPlan& next, raw::Host host, Visit visit);

  // Takes a batch of the current input, of either side.
  void Add(const raw::Rows& rows);
  void Finish() const { host_.Count(join_.counter, unmatched_, "join"); }

 private:
  // Returns the end of the joined cells.
  const char* Write(size_t row, const char* joined);
  void Flush();

  const RowPlan& plan_;
  const Join& join_;
  raw::Host host_;
  Visit visit_;
  KeyIndex index_;
  RecordMaker own_side_;
  RecordMaker joined_side_;
  StageInput next_;
  ByteBuilder no_match_;
  int64_t unmatched_ = 0;

  size_t width_;
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
};

}  // namespace faro::query
