// The engine's side of a raw::SortedRuns, which gives the contracts.
#pragma once

#include "worker/sort/run_merger.h"
#include "worker/spill/spill_writer.h"

namespace faro {

class JobRuns final : KeyOrder {
 public:
  // `folder` is made within the attempt's scratch folder, and goes with this. `beat` is called as
  // long merges get on.
  JobRuns(fs::path folder, std::function<void()> beat);
  JobRuns(const JobRuns&) = delete;
  JobRuns& operator=(const JobRuns&) = delete;
  ~JobRuns() override;

  void Put(raw::Records records);
  void EndRun();
  void Rewind();
  raw::Records Next() { return merged_ ? merged_->Next() : raw::Records(); }

 private:
  bool SortsBytes() const override { return true; }
  bool Equal(const raw::Record& a, const raw::Record& b) override {
    return a.KeyBytes() == b.KeyBytes();
  }
  void Sort(std::span<raw::Record> records) override;
  std::unique_ptr<raw::RecordStream> Merge(const std::vector<raw::RecordStream*>& inputs) override;

  fs::path path_;
  SpillFolder folder_;
  std::function<void()> beat_;
  std::vector<Run> runs_;
  std::unique_ptr<SpillWriter> writer_;  // Of the last run, until it ends.
  std::vector<char> memory_;
  std::unique_ptr<RunMerger> merger_;
  std::unique_ptr<raw::RecordStream> merged_;
};

}  // namespace faro
