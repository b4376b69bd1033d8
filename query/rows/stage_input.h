// Makes the rows that a stage reads from those that the one before it has just made.
#pragma once

#include <faro/raw/host.h>

#include "query/plan/step_plan.h"
#include "query/rows/row_sink.h"

namespace faro::query {

// It does what the engine does to the rows of a file: it picks the cells, derives and filters.
class StageInput final : public RowSink {
 public:
  StageInput(const RowPlan& plan, raw::Host host, RowSink& stage)
      : input_(plan.input), host_(host), deriver_(input_), stage_(stage) {
    for (size_t i = 0; i < input_.size(); ++i)
      is_in_place_ = is_in_place_ && input_[i].request.index == i;
  }

  void Add(const raw::Rows& given) override {
    const size_t width = input_.size();
    raw::Rows rows = given;
    if (!is_in_place_ || width != given.width) {
      picked_.resize(given.count * width);
      for (size_t i = 0; i < width; ++i) {
        const uint32_t source = input_[i].request.index;
        for (size_t row = 0; row < given.count; ++row)
          picked_[row * width + i] = given[row][source];
      }
      codes_.resize(width);
      for (size_t i = 0; i < width && given.codes != nullptr; ++i)
        codes_[i] = given.codes[input_[i].request.index];
      rows = {given.texts, picked_.data(), given.count, width,
              given.codes != nullptr ? codes_.data() : nullptr};
    }
    if (!deriver_.IsIdle()) rows = Derived(rows);
    if (rows.count != 0) stage_.Add(rows);
  }

 private:
  raw::Rows Derived(const raw::Rows& rows) {
    derived_.resize(rows.count * rows.width);
    std::optional<size_t> count = deriver_.DeriveAll(rows, texts_.data(), derived_.data());
    if (!count) {
      count = 0;
      host_.MapEach({rows.texts, rows.count}, [&](size_t row) {
        Cell* const cells = derived_.data() + *count * rows.width;
        std::ranges::copy(rows[row], cells);
        if (deriver_.Derive(cells, *count)) texts_[(*count)++] = rows.texts[row];
      });
    }
    if (const auto doubt = deriver_.TakeDoubt()) host_.Doubt(doubt->first, doubt->second);
    return {texts_.data(), derived_.data(), *count, rows.width};
  }

  const std::vector<ChosenColumn>& input_;
  raw::Host host_;
  RowDeriver deriver_;
  RowSink& stage_;
  bool is_in_place_ = true;
  std::array<raw::Record, raw::kBatchRecords> texts_{};
  std::vector<Cell> picked_;
  std::vector<raw::Codes> codes_;
  std::vector<Cell> derived_;
};

}  // namespace faro::query
