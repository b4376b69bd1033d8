// Output with a row for each group.
#pragma once

#include "query/aggregates/function.h"
#include "query/group_sink.h"
#include "query/rows/record_maker.h"

namespace faro::query {

// A record's value is a summary of some of a group's rows, and a row is a summary of one: the start
// of its row of output, its number of rows, and the state of each accumulator.
class Aggregator {
 public:
  Aggregator(const RowPlan& plan, raw::Host host);

  // Summaries come in the order of their first rows.
  void Merge(const char* summary);
  // The same for some rows that the maker has read, which are the next of the group.
  void MergeRows(const RecordMaker& maker, RowNumbers rows);
  bool Empty() const { return rows_ == 0; }

  // Each leaves it empty. Rows always go to the same writer. A session of 0 is missing.
  void MoveSummaryTo(ByteBuilder& value);
  void MoveRowTo(raw::Writer& out, uint64_t session = 0);

 private:
  void Clear();

  const RowPlan& plan_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<const Function*> functions_;  // For each aggregate.
  std::vector<Evaluation> evaluations_;
  RowStart start_;
  ByteBuilder first_start_;
  ByteBuilder state_;
  uint64_t rows_ = 0;
};

// Writes a row for each group, or for each of its sessions.
class AggregateWriter final : public GroupSink {
 public:
  AggregateWriter(const RowPlan& plan, raw::Host host, raw::Writer& out)
      : plan_(plan),
        out_(out),
        aggregator_(plan, host),
        sessions_(plan.session_gap),
        lacks_row_(plan.by.empty() && host.TaskNumber() == 0 && !plan.clock) {}

  void Add(const raw::Record& record, uint64_t number) override;
  bool AddRows(const RecordMaker& maker, RowNumbers rows) override {
    if (!plan_.clock) aggregator_.MergeRows(maker, rows);
    return !plan_.clock;
  }
  void EndGroup() override;
  void Finish() override;

 private:
  const RowPlan& plan_;
  raw::Writer& out_;
  Aggregator aggregator_;
  SessionCounter sessions_;
  uint64_t session_ = 0;
  bool lacks_row_;  // One group of all the rows has its row even if there are none.
};

}  // namespace faro::query
