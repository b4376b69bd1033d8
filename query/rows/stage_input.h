// Makes the rows that a stage reads from those that the one before it has just made.
#pragma once

#include <faro/raw/host.h>

#include "query/plan/step_plan.h"

namespace faro::query {

// It does what the engine does to the rows of a file: it picks the cells, derives and filters.
class StageInput {
 public:
  StageInput(const RowPlan& plan, raw::Host host)
      : input_(plan.input), host_(host), deriver_(input_) {}

  // The result may be empty, and is valid until the next call.
  raw::Rows Read(const raw::Rows& given) {
    const size_t width = input_.size();
    cells_.resize(given.count * width);
    size_t count = 0;
    host_.MapEach({given.texts, given.count}, [&](size_t row) {
      Cell* const cells = cells_.data() + count * width;
      for (size_t i = 0; i < width; ++i) cells[i] = given[row][input_[i].request.index];
      if (deriver_.Derive(cells, count)) texts_[count++] = given.texts[row];
    });
    if (const auto doubt = deriver_.TakeDoubt()) host_.Doubt(doubt->first, doubt->second);
    return {texts_.data(), cells_.data(), count, width};
  }

 private:
  const std::vector<ChosenColumn>& input_;
  raw::Host host_;
  RowDeriver deriver_;
  std::array<raw::Record, raw::kBatchRecords> texts_{};
  std::vector<Cell> cells_;
};

}  // namespace faro::query
