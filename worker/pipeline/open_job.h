// A job's code, as the engine calls it during one task.
#pragma once

#include "proto/trace.pb.h"
#include "worker/pipeline/task_host.h"
#include "worker/sort/key_order.h"
#include "worker/spill/format.h"

namespace faro {

// Loads a job's shared object for good. Throws Error if it is no job, or one for another release.
const detail::JobEntry& LoadJob(const fs::path& library);

// Whether a sort comparator has put its first key first.
inline bool SaysBefore(raw::Answer answer) {
  return answer.form == raw::Answer::Form::kBool ? answer.value != 0 : answer.value < 0;
}

// Every call throws the task's first failure, on whichever side of the C interface it arose.
class OpenJob final : public KeyOrder {
 public:
  OpenJob(const detail::JobEntry& entry, TaskHost& host);
  // Another step than the task's, which can only Describe.
  OpenJob(const detail::JobEntry& entry, TaskHost& host, uint32_t step);
  OpenJob(const OpenJob&) = delete;
  OpenJob& operator=(const OpenJob&) = delete;
  ~OpenJob() override;

  const raw::StepTraits& Traits() const { return api_.traits; }
  uint32_t Steps() const { return api_.steps; }
  uint32_t Program() const { return api_.program; }
  RecordShape Shape() const { return {api_.traits.key_size, api_.traits.value_size}; }

  void Plan();
  void Map(raw::RecordSink& out);
  void Combine(raw::RecordStream& in, raw::RecordSink& ordered, raw::RecordSink& strays);
  void Reduce(raw::RecordStream& in);

  bool SortsBytes() const override { return api_.traits.sorts_bytes; }
  bool Equal(const raw::Record& a, const raw::Record& b) override;
  void Sort(std::span<raw::Record> records) override;
  std::unique_ptr<raw::RecordStream> Merge(const std::vector<raw::RecordStream*>& inputs) override;

  // For checks and traces. JobApi gives their contracts.
  proto::RecordText Describe(const raw::Record& record);
  raw::Answer Ask(raw::Relation relation, const raw::Record& a, const raw::Record& b);
  int64_t PartitionOf(const raw::Record& record);

 private:
  TaskHost& host_;
  detail::HostApi other_step_{};
  detail::JobApi api_{};
};

}  // namespace faro
