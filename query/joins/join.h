// The reduce side of --join and --as-of.
#pragma once

#include "query/group_sink.h"
#include "query/rows/records.h"
#include "query/rows/spilling_deque.h"
#include "query/windows/gap.h"

namespace faro::query {

// The last byte of a key. No column's sort bytes start with the first, so the joined rows of a
// group come before all its others, or in an as-of join before those of the same time.
inline constexpr char kJoinedSide = 0;
inline constexpr char kOwnSide = 1;

// It holds the joined rows that may still match, and either side may be larger than memory.
class Joiner final : public GroupSink {
 public:
  Joiner(const RowPlan& plan, const Join& join, raw::Host host, raw::Writer& out);

  void Add(const raw::Record& record, uint64_t number) override;
  void EndGroup() override { matches_.Clear(); }
  void Finish() override { host_.Count(join_.counter, unmatched_, "join"); }

 private:
  bool HasMatch();
  void Write(std::string_view joined);

  const RowPlan& plan_;
  const Join& join_;
  raw::Host host_;
  raw::Writer& out_;
  RowView row_;
  SpillingDeque matches_;
  KeptOperand latest_time_;
  std::optional<GapLimit> within_;
  std::array<size_t, 2> last_runs_{};  // Of each side.
  ByteBuilder no_match_;
  int64_t unmatched_ = 0;
};

}  // namespace faro::query
