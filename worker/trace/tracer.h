// Writes what one map or reduce attempt does, for `faro explain`. proto/trace.proto has the events.
#pragma once

#include <faro/detail/bytes.h>

#include <unordered_set>

#include "worker/pipeline/open_job.h"

namespace faro {

// Every call throws Error once the trace is past its limit.
//
// As a KeyOrder, it sorts and merges as a job with a comparator does, with the same code and so the
// same calls, but notes each of them.
class Tracer final : public KeyOrder, private raw::RecordStream {
 public:
  // `next_step` is null in the last.
  Tracer(OpenJob& job, OpenJob* next_step, const proto::TaskSpec& task, raw::Collector collector);

  bool NotesComparisons() const { return comparisons_; }

  void Opened(std::string_view path);
  void Read(std::string_view line, uint64_t offset);
  void InputEnded();
  void Mark(detail::Milestone what);
  void Skipped(std::string_view reason);
  void Emitted(raw::Records records, const uint16_t* partitions);
  void Sorted(raw::Records records, uint32_t partition, bool to_combine);
  void Combined(raw::Records records, bool strays);
  void Spilled(uint64_t records);
  void Wrote(std::string_view bytes, const std::string& folder);
  void PassedOn(raw::Records records);

  // The reducer's input, in batches of one record, each noted as it is taken.
  RecordStream& OneByOne(RecordStream& in);

  bool SortsBytes() const override { return false; }
  bool Equal(const raw::Record& a, const raw::Record& b) override;
  void Sort(std::span<raw::Record> records) override;
  std::unique_ptr<RecordStream> Merge(const std::vector<RecordStream*>& inputs) override;

 private:
  using Event = proto::TraceEvent;
  struct MergeOrder;

  raw::Records Next() override;
  void Write(const Event& event);
  void Write(Event::Kind kind, std::string_view text = {}, uint64_t number = 0);
  Event About(Event::Kind kind, const raw::Record& record, uint64_t number = 0);
  raw::Answer Ask(Event::Kind why, raw::Relation relation, const raw::Record& a,
                  const raw::Record& b);
  raw::Answer Tie(Event::Kind why, const raw::Record& a, const raw::Record& b);
  std::optional<raw::Answer> CompareWithLast(const raw::Record& record, bool by_groups);

  OpenJob& job_;
  OpenJob* next_step_;
  bool comparisons_;
  File file_;
  uint64_t size_ = 0;
  std::unordered_set<uint64_t> described_;
  std::map<std::string, std::string> lines_;  // The start of a line, for each output.
  RecordStream* in_ = nullptr;
  raw::Records untaken_;
  detail::PaddedBuffer last_bytes_;
  std::optional<raw::Record> last_;
};

// The order for a task's sorts and merges.
inline KeyOrder& OrderOf(OpenJob& job, const TaskHost& host) {
  Tracer* const tracer = host.Trace();
  if (tracer != nullptr && tracer->NotesComparisons() && !job.SortsBytes()) return *tracer;
  return job;
}

}  // namespace faro
