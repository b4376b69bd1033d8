// Takes what a mapper emits, and leaves it sorted, combined and spilled.
#pragma once

#include "worker/check/combiner_checks.h"
#include "worker/pipeline/open_job.h"
#include "worker/sort/run_merger.h"
#include "worker/sort/sort_buffer.h"

namespace faro {

class MapOutput final : public raw::RecordSink {
 public:
  MapOutput(OpenJob& job, TaskHost& host, std::span<char> memory);

  void Put(raw::Records records, const uint16_t* partitions) override;

  // Returns the spills, in the order of their records.
  std::vector<Run> Finish();

  // Gives most of the memory to the job's hash table, or takes it back.
  std::span<char> LendToTable(bool lends);

 private:
  bool Combines() const { return job_.Traits().has_combiner && !lent_; }
  void SpillAlone(const raw::Record& record, uint16_t partition);
  void Buffer(raw::Records records, const uint16_t* partitions, bool combine);
  void Spill(bool combine);
  void Combine(raw::RecordStream& sorted, raw::RecordSink& ordered, raw::RecordSink& strays);
  void SortStrays(const Run& strays);

  OpenJob& job_;
  TaskHost& host_;
  proto::Tally& tally_;
  std::span<char> memory_;
  uint32_t partitions_;
  bool lent_ = false;
  SpillFolder folder_;
  std::unique_ptr<SortBuffer> buffer_;
  CombinerCutCheck cut_check_;
  uint64_t buffered_ = 0;
  std::vector<Run> runs_;
};

}  // namespace faro
