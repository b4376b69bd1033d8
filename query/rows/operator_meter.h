// Measures the rows and the time of a step's operators in one task, a batch at a time.
#pragma once

#include <faro/raw/host.h>

#include <chrono>
#include <memory>
#include <utility>

#include "query/plan/step_plan.h"
#include "query/rows/row_sink.h"

namespace faro::query {

// Operators are numbered as OperatorsOf lists them. One is at work at any time, and at first it is
// the step's first stage.
class OperatorMeter {
 public:
  static constexpr size_t kReading = 0;
  static size_t OfMapStage(size_t index) { return 1 + index; }

  explicit OperatorMeter(const Step& step)
      : first_stage_(OfMapStage(step.in_maps.size())),
        current_(first_stage_),
        figures_(first_stage_ + step.stages.size()) {}

  size_t OfStage(size_t index) const { return first_stage_ + index; }

  // The operator that is at work hands `rows` rows to operator `next`, which does `work`.
  void HandOver(size_t next, size_t rows, auto work) {
    if (next == current_) return work();
    figures_[current_].rows_out += rows;
    figures_[next].rows_in += rows;
    const size_t caller = SwitchTo(next);
    work();
    SwitchTo(caller);
  }

  // Once, when the task's work is done.
  void Report(raw::Host host) {
    SwitchTo(current_);
    host.CountOperators(figures_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  size_t SwitchTo(size_t next) {
    const Clock::time_point now = Clock::now();
    const std::chrono::nanoseconds spent = now - std::exchange(since_, now);
    figures_[current_].nanoseconds += static_cast<uint64_t>(spent.count());
    return std::exchange(current_, next);
  }

  size_t first_stage_;
  size_t current_;
  std::vector<raw::OperatorFigures> figures_;
  Clock::time_point since_ = Clock::now();
};

// A sink whose work counts as an operator's.
class MeteredSink final : public RowSink {
 public:
  MeteredSink(OperatorMeter& meter, size_t number, std::unique_ptr<RowSink> sink)
      : meter_(meter), number_(number), sink_(std::move(sink)) {}

  void Add(const raw::Rows& rows) override {
    meter_.HandOver(number_, rows.count, [&] { sink_->Add(rows); });
  }
  void Finish() override {
    meter_.HandOver(number_, 0, [&] { sink_->Finish(); });
  }

 private:
  OperatorMeter& meter_;
  size_t number_;
  std::unique_ptr<RowSink> sink_;
};

}  // namespace faro::query
