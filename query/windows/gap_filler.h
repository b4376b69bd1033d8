// --fill-gaps: a row for each bucket that lies between two of a group's.
#pragma once

#include "query/group_sink.h"
#include "query/rows/records.h"

namespace faro::query {

class GapFiller final : public GroupSink {
 public:
  GapFiller(const RowPlan& plan, const GapFilling& gaps, raw::Host host, raw::Writer& out)
      : plan_(plan),
        gaps_(gaps),
        host_(host),
        out_(out),
        row_(plan),
        buckets_(gaps.period, gaps.zone) {}

  void Add(const raw::Record& record, uint64_t number) override;
  void EndGroup() override { next_.reset(); }

 private:
  void FillUpTo(int64_t time);

  const RowPlan& plan_;
  const GapFilling& gaps_;
  raw::Host host_;
  raw::Writer& out_;
  RowView row_;
  TimeBucket buckets_;
  std::optional<int64_t> next_;  // The start of the bucket after the last row's.
};

}  // namespace faro::query
