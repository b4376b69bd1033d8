// Records that may outgrow memory, in an order other than the shuffle's.
#pragma once

#include <faro/raw/host.h>

namespace faro::raw {

// The job sorts what it can hold, and the engine keeps those runs in scratch and merges them, as it
// does a map's spills. Keys order as bytes. While it is read, it takes about 2 MiB and two records.
class SortedRuns final : public RecordSink, public RecordStream {
 public:
  explicit SortedRuns(Host host) : api_(ApiOf(host)) {}
  SortedRuns(const SortedRuns&) = delete;
  SortedRuns& operator=(const SortedRuns&) = delete;
  ~SortedRuns() override { api_.runs(api_.self, this, detail::RunsCall::kClear, nullptr); }

  // Adds to the current run, in ascending order.
  void Put(Records records, const uint16_t* /*partitions*/) override {
    detail::Batch batch{records.data(), records.size()};
    Call(detail::RunsCall::kPut, &batch);
  }
  void EndRun() { Call(detail::RunsCall::kEndRun); }

  // Has Next give all the ended runs as one, from its start.
  void Rewind() { Call(detail::RunsCall::kRewind); }
  Records Next() override {
    detail::Batch batch{};
    Call(detail::RunsCall::kNext, &batch);
    return {batch.records, batch.count};
  }

  void Clear() { Call(detail::RunsCall::kClear); }

 private:
  void Call(detail::RunsCall call, detail::Batch* batch = nullptr) {
    detail::Check(api_.runs(api_.self, this, call, batch));
  }

  const detail::HostApi& api_;
};

}  // namespace faro::raw
