#include "query/stage_runner.h"

#include <faro/raw/groups.h>
#include <fmt/format.h>

#include <deque>

#include "common/errors/error.h"
#include "query/aggregates/aggregator.h"
#include "query/functions/applier.h"
#include "query/joins/join.h"
#include "query/rows/record_maker.h"
#include "query/rows/stage_input.h"
#include "query/windows/row_writer.h"

namespace faro::query {
namespace {

std::unique_ptr<GroupSink> SinkOf(const Stage& stage, raw::Host host, raw::Writer& out) {
  if (stage.join) return std::make_unique<Joiner>(stage.rows, *stage.join, host, out);
  if (stage.apply)
    return std::make_unique<Applier>(*stage.apply, stage.rows.passing.value_or(Passing()), host,
                                     out);
  if (stage.rows.aggregates.empty()) return std::make_unique<RowWriter>(stage.rows, host, out);
  return std::make_unique<AggregateWriter>(stage.rows, host, out);
}

// Gives a stage's sink rows that come in its order, as the shuffle would have.
class OrderedRows final : raw::RecordSink {
 public:
  OrderedRows(const RowPlan& plan, raw::Host host, GroupSink& sink)
      : top_(plan.top), maker_(plan, {}, host), room_(*this), sink_(sink) {}

  void Add(const raw::Rows& rows) {
    for (const uint16_t row : maker_.Read(rows)) {
      const raw::Record record = maker_.Make(row, room_);
      if (const std::string_view group = GroupOf()(record);
          number_ == 0 || !raw::EqualPadded(group, group_.View())) {
        EndGroup();
        group_.Clear();
        group_.Add(group);
      }
      if (++number_ <= top_ || top_ == 0) sink_.Add(record, number_);
    }
  }

  void EndGroup() {
    if (std::exchange(number_, 0) != 0) sink_.EndGroup();
  }

 private:
  void Put(raw::Records /*records*/, const uint16_t* /*partitions*/) override {}

  uint64_t top_;
  RecordMaker maker_;
  raw::Batcher room_;  // For one record at a time.
  GroupSink& sink_;
  ByteBuilder group_;
  uint64_t number_ = 0;
};

// A stage that takes the rows of the one before it as they are written.
class FusedStage {
 public:
  FusedStage(const Stage& stage, raw::Host host, raw::Writer& out)
      : input_(stage.rows, host),
        sink_(SinkOf(stage, host, out)),
        rows_(stage.rows, host, *sink_),
        assembler_(
            host.MaxRecordSize(),
            FatalError(fmt::format(
                           "a row between two steps is over the limit of {}, an eighth of --memory",
                           FormatSize(host.MaxRecordSize())),
                       "raise --memory"),
            [this](const raw::Rows& rows) { Take(rows); }),
        in_(host, assembler_) {}

  raw::Writer& Input() { return in_; }

  void Finish() {
    in_.Flush();
    rows_.EndGroup();
    sink_->Finish();
  }

 private:
  void Take(const raw::Rows& given) {
    if (const raw::Rows rows = input_.Read(given); rows.count != 0) rows_.Add(rows);
  }

  StageInput input_;
  std::unique_ptr<GroupSink> sink_;
  OrderedRows rows_;
  raw::RowAssembler assembler_;
  raw::Writer in_;
};

// Calls `feed` with the sink of the first stage, whose rows then pass through the others.
void RunStages(const Step& step, raw::Host host, auto feed) {
  raw::Writer out(host);
  std::deque<FusedStage> fused;
  for (size_t i = step.stages.size() - 1; i > 0; --i)
    fused.emplace_front(step.stages[i], host, fused.empty() ? out : fused.front().Input());
  const std::unique_ptr<GroupSink> first =
      SinkOf(step.stages[0], host, fused.empty() ? out : fused.front().Input());
  feed(*first);
  first->Finish();
  std::ranges::for_each(fused, &FusedStage::Finish);
  out.Flush();
}

}  // namespace

void ReduceRecords(const Step& step, raw::Host host, raw::RecordStream& in) {
  const uint64_t top = step.stages[0].rows.top;
  RunStages(step, host, [&](GroupSink& sink) {
    raw::ReduceGroups(host, in, GroupOf(), [&](auto& group) {
      for (uint64_t number = 1; group.Open(); group.Advance(), ++number) {
        sink.Add(group.CurrentRecord(), number);
        if (number == top) break;
      }
      sink.EndGroup();
    });
  });
}

void RunWithoutShuffle(const Step& step, raw::Host host) {
  RunStages(step, host, [&](GroupSink& sink) {
    OrderedRows ordered(step.stages[0].rows, host, sink);
    while (host.NextInput()) {
      for (raw::Rows rows{}; (rows = host.ReadRows()).count != 0;) ordered.Add(rows);
    }
    ordered.EndGroup();
  });
}

}  // namespace faro::query
