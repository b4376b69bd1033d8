#include "query/stage_runner.h"

#include <faro/raw/groups.h>
#include <fmt/format.h>

#include <ranges>

#include "common/errors/error.h"
#include "query/aggregates/aggregator.h"
#include "query/functions/applier.h"
#include "query/joins/join.h"
#include "query/rows/map_input.h"
#include "query/rows/record_maker.h"
#include "query/rows/row_stages.h"
#include "query/rows/stage_input.h"
#include "query/windows/gap_filler.h"
#include "query/windows/row_writer.h"

namespace faro::query {
namespace {

std::unique_ptr<GroupSink> SinkOf(const Stage& stage, raw::Host host, raw::Writer& out) {
  if (stage.join) return std::make_unique<Joiner>(stage.rows, *stage.join, host, out);
  if (stage.apply)
    return std::make_unique<Applier>(*stage.apply, stage.rows.passing.value_or(Passing()), host,
                                     out);
  if (stage.gaps) return std::make_unique<GapFiller>(stage.rows, *stage.gaps, host, out);
  if (stage.rows.aggregates.empty()) return std::make_unique<RowWriter>(stage.rows, host, out);
  return std::make_unique<AggregateWriter>(stage.rows, host, out);
}

// Gives a stage's sink rows that come in its order, as the shuffle would have.
class OrderedRows final : public RowSink, raw::RecordSink {
 public:
  OrderedRows(const RowPlan& plan, raw::Host host, GroupSink& sink)
      : top_(plan.top), maker_(plan, {}, host), room_(*this), sink_(sink) {}

  void Add(const raw::Rows& rows) override {
    const RowNumbers sound = maker_.Read(rows);
    const Pieces groups = maker_.Groups();
    for (auto run = sound.begin(); run != sound.end();) {
      const std::string_view group = groups[*run];
      if (number_ == 0 || !raw::EqualPadded(group, group_.View())) {
        EndGroup();
        group_.Clear();
        group_.Add(group);
      }
      const auto end = std::find_if(
          run + 1, sound.end(), [&](size_t row) { return !raw::EqualPadded(groups[row], group); });
      AddRun({std::exchange(run, end), end});
    }
  }

  void Finish() override { EndGroup(); }

 private:
  // They are of one group.
  void AddRun(RowNumbers rows) {
    if (top_ != 0) rows = rows.first(std::min<uint64_t>(rows.size(), top_ - number_));
    if (rows.empty() || sink_.AddRows(maker_, rows)) {
      number_ += rows.size();
      return;
    }
    for (const size_t row : rows) sink_.Add(maker_.Make(row, room_), ++number_);
  }

  void EndGroup() {
    if (std::exchange(number_, 0) != 0) sink_.EndGroup();
  }

  void Put(raw::Records /*records*/, const uint16_t* /*partitions*/) override {}

  uint64_t top_;
  RecordMaker maker_;
  raw::Batcher room_;  // For one record at a time.
  GroupSink& sink_;
  ByteBuilder group_;
  uint64_t number_ = 0;
};

// What a stage with groups writes to: the task's output, or the stage after it.
class StageOutput {
 public:
  StageOutput(raw::Host host, RowSink* next)
      : assembler_(
            host.MaxRecordSize(),
            FatalError(fmt::format(
                           "a row between two steps is over the limit of {}, an eighth of --memory",
                           FormatSize(host.MaxRecordSize())),
                       "raise --memory"),
            [next](const raw::Rows& rows) { next->Add(rows); }),
        writer_(next != nullptr ? raw::Writer(host, assembler_) : raw::Writer(host)) {}

  raw::Writer& Writer() { return writer_; }

 private:
  raw::RowAssembler assembler_;
  raw::Writer writer_;
};

// A stage with groups that takes the rows of the one before it.
class FusedStage final : public RowSink {
 public:
  FusedStage(const Stage& stage, raw::Host host, RowSink* next)
      : out_(host, next),
        sink_(SinkOf(stage, host, out_.Writer())),
        rows_(stage.rows, host, *sink_) {}

  void Add(const raw::Rows& rows) override { rows_.Add(rows); }

  void Finish() override {
    rows_.Finish();
    sink_->Finish();
    out_.Writer().Flush();
  }

 private:
  StageOutput out_;
  std::unique_ptr<GroupSink> sink_;
  OrderedRows rows_;
};

// For a step that ends with a row-wise stage. A row with no column still has one cell.
class OutputRows final : public RowSink {
 public:
  explicit OutputRows(raw::Host host) : out_(host) {}

  void Add(const raw::Rows& rows) override {
    for (size_t row = 0; row < rows.count; ++row) {
      for (size_t i = 0; i < rows.width; ++i) {
        if (i != 0) out_.NextCell();
        out_.AddCell(rows[row][i]);
      }
      out_.EndRow();
    }
  }

  void Finish() override { out_.Flush(); }

 private:
  raw::Writer out_;
};

// Calls `feed` with the sink of the first stage, whose rows then pass through the others.
void RunStages(const Step& step, raw::Host host, OperatorMeter& meter, auto feed) {
  // Each sink feeds the one that was made before it.
  std::vector<std::unique_ptr<RowSink>> sinks;
  const auto next = [&] { return sinks.empty() ? nullptr : sinks.back().get(); };
  if (step.stages.back().IsRowWise()) sinks.push_back(std::make_unique<OutputRows>(host));
  for (size_t i = step.stages.size(); --i > 0;) {
    const Stage& stage = step.stages[i];
    const auto add = [&](std::unique_ptr<RowSink> sink) {
      sinks.push_back(std::make_unique<MeteredSink>(meter, meter.OfStage(i), std::move(sink)));
    };
    add(stage.IsRowWise() ? MakeRowStage(stage, host, *next())
                          : std::make_unique<FusedStage>(stage, host, next()));
    add(std::make_unique<StageInput>(stage.rows, host, *next()));
  }
  StageOutput out(host, next());
  const std::unique_ptr<GroupSink> first = SinkOf(step.stages[0], host, out.Writer());
  feed(*first);
  first->Finish();
  out.Writer().Flush();
  for (const auto& sink : std::views::reverse(sinks)) sink->Finish();
}

}  // namespace

void ReduceRecords(const Step& step, raw::Host host, OperatorMeter& meter, raw::RecordStream& in) {
  const uint64_t top = step.stages[0].rows.top;
  RunStages(step, host, meter, [&](GroupSink& sink) {
    raw::ReduceGroups(host, in, GroupOf(), [&](auto& group) {
      for (uint64_t number = 1; group.Open(); group.Advance(), ++number) {
        sink.Add(group.CurrentRecord(), number);
        if (number == top) break;
      }
      sink.EndGroup();
    });
  });
}

void RunWithoutShuffle(const Step& step, raw::Host host, OperatorMeter& meter) {
  RunStages(step, host, meter, [&](GroupSink& sink) {
    OrderedRows ordered(step.stages[0].rows, host, sink);
    ForEachBatch(step, host, meter, [&](const raw::Rows& rows) { ordered.Add(rows); });
    ordered.Finish();
  });
}

}  // namespace faro::query
