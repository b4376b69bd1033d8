#include "worker/pipeline/map_output.h"

#include "common/errors/record_limit.h"
#include "common/protocol/task_counts.h"
#include "worker/pipeline/taps.h"
#include "worker/spill/spill_writer.h"
#include "worker/trace/tracer.h"

namespace faro {
namespace {

using raw::Records;

uint64_t CheckSizes(Records records, const TaskHost& host) {
  uint64_t total = 0;
  for (const raw::Record& record : records) total += record.Size();
  const uint64_t memory = host.Task().memory();
  if (total <= MaxRecordSize(memory)) return total;
  for (const raw::Record& record : records) {
    if (record.Size() > MaxRecordSize(memory)) {
      throw host.AtCurrentLine(TooLarge("record", record.Size(), memory));
    }
  }
  return total;
}

// A spill of one round, which is only created if it gets a record.
class LazySpill final : public raw::RecordSink {
 public:
  LazySpill(SpillFolder& folder, uint32_t partitions, RecordShape shape, const TaskHost& host)
      : folder_(folder), partitions_(partitions), shape_(shape), host_(host) {}

  void StartPartition(uint32_t partition) {
    partition_ = partition;
    if (writer_) writer_->StartPartition(partition);
  }

  SpillWriter& Writer() {
    if (!writer_) {
      number_ = folder_.NewSpill();
      writer_.emplace(folder_.PathOf(number_), partitions_, shape_).StartPartition(partition_);
    }
    return *writer_;
  }

  // For a combiner, whose records have yet to be checked.
  void Put(Records records, const uint16_t* /*partitions*/) override {
    CheckSizes(records, host_);
    Writer().Put(records, nullptr);
  }

  uint64_t RecordCount() const { return writer_ ? writer_->RecordCount() : 0; }

  std::optional<Run> Finish() {
    if (!writer_) return std::nullopt;
    writer_->Finish();
    const Run run{
        .number = number_, .largest_block = writer_->LargestBlock(), .digest = writer_->Digest()};
    writer_.reset();
    return run;
  }

 private:
  SpillFolder& folder_;
  uint32_t partitions_;
  RecordShape shape_;
  const TaskHost& host_;
  uint32_t partition_ = 0;
  uint32_t number_ = 0;
  std::optional<SpillWriter> writer_;
};

}  // namespace

MapOutput::MapOutput(OpenJob& job, TaskHost& host, std::span<char> memory)
    : job_(job),
      host_(host),
      tally_(host.Tally()),
      memory_(memory),
      partitions_(static_cast<uint32_t>(std::max(host.Task().reducers(), 1))),
      folder_(host.Task().scratch_folder()),
      buffer_(MakeSortBuffer(memory, partitions_, job.Shape(), OrderOf(job, host))),
      cut_check_(job, host) {}

void MapOutput::Put(Records records, const uint16_t* partitions) {
  tally_.set_output_bytes(tally_.output_bytes() + CheckSizes(records, host_));
  tally_.set_output_records(tally_.output_records() + records.size());
  host_.Vitals().Beat();
  if (host_.Trace() != nullptr) host_.Trace()->Emitted(records, partitions);
  Buffer(records, partitions, Combines());
}

void MapOutput::Buffer(Records records, const uint16_t* partitions, bool combine) {
  for (;;) {
    size_t added = buffer_->Add(records, partitions);
    buffered_ += added;
    if (buffered_ == 0 && !records.empty()) {
      SpillAlone(records[0], partitions[0]);
      added = 1;
    }
    if (added == records.size()) return;
    records = records.subspan(added);
    partitions += added;
    Spill(combine);
  }
}

std::span<char> MapOutput::LendToTable(bool lends) {
  Spill(Combines());
  lent_ = lends;
  const size_t kept = lends ? memory_.size() / 64 * 8 : memory_.size();
  buffer_ = MakeSortBuffer(memory_.first(kept), partitions_, job_.Shape(), OrderOf(job_, host_));
  return memory_.subspan(kept, (memory_.size() - kept) / 8 * 8);
}

// For a record that is too large for what a hash table has left of the buffer.
void MapOutput::SpillAlone(const raw::Record& record, uint16_t partition) {
  LazySpill spill(folder_, partitions_, job_.Shape(), host_);
  spill.StartPartition(partition);
  spill.Writer().Put({&record, 1}, nullptr);
  tally_.set_shuffled_records(tally_.shuffled_records() + 1);
  tally_.set_spilled_records(tally_.spilled_records() + 1);
  runs_.push_back(*spill.Finish());
}

void MapOutput::Spill(bool combine) {
  if (buffered_ == 0) return;
  TaskVitals& vitals = host_.Vitals();
  Tracer* const tracer = host_.Trace();
  {
    const ScopedValue waiting(vitals.waiting, true);
    buffer_->Sort();
  }
  LazySpill spill(folder_, partitions_, job_.Shape(), host_);
  LazySpill strays(folder_, partitions_, job_.Shape(), host_);
  for (uint32_t partition = 0; partition < partitions_; ++partition) {
    raw::RecordStream* const in_buffer = buffer_->Partition(partition);
    if (in_buffer == nullptr) continue;
    TappedStream sorted(*in_buffer, [&](Records records) {
      if (tracer != nullptr) tracer->Sorted(records, partition, combine);
    });
    spill.StartPartition(partition);
    strays.StartPartition(partition);
    if (combine) {
      Combine(sorted, spill, strays);
      continue;
    }
    for (Records records; !(records = sorted.Next()).empty(); vitals.Beat()) {
      spill.Writer().Put(records, nullptr);
    }
  }

  if (combine) {
    tally_.set_combine_input_records(tally_.combine_input_records() + buffered_);
    tally_.set_combine_output_records(tally_.combine_output_records() + spill.RecordCount() +
                                      strays.RecordCount());
  }
  // Counted from what went in, so that the check before the commit covers the sort too.
  tally_.set_shuffled_records(tally_.shuffled_records() +
                              (combine ? spill.RecordCount() : buffered_));
  tally_.set_spilled_records(tally_.spilled_records() + spill.RecordCount());
  if (tracer != nullptr) tracer->Spilled(spill.RecordCount());
  buffer_->Clear();
  buffered_ = 0;
  if (const auto run = spill.Finish()) runs_.push_back(*run);
  if (const auto run = strays.Finish()) SortStrays(*run);
}

void MapOutput::Combine(raw::RecordStream& sorted, RecordSink& ordered, RecordSink& strays) {
  CombinerKeyCheck check(job_, host_);
  const auto on_emitted = [&](Records records, bool stray) {
    check.Emitted(records);
    if (host_.Trace() != nullptr) host_.Trace()->Combined(records, stray);
  };
  TappedStream given(sorted, [&](Records records) {
    check.Given(records);
    cut_check_.Given(records);
  });
  TappedSink tapped_ordered(ordered, [&](Records records) { on_emitted(records, false); });
  TappedSink tapped_strays(strays, [&](Records records) { on_emitted(records, true); });
  job_.Combine(given, tapped_ordered, tapped_strays);
}

// Sorts what a combiner emitted out of order into spills of its own, in the same partitions.
void MapOutput::SortStrays(const Run& strays) {
  const auto file = std::make_shared<File>(File::Open(folder_.PathOf(strays.number)));
  RemoveTree(file->Path());
  std::vector<char> block(strays.largest_block + raw::kPadding);
  for (uint32_t partition = 0; partition < partitions_; ++partition) {
    SegmentReader reader(OpenLocalSegment(file, partition), partition, job_.Shape(), block);
    const std::vector<uint16_t> same(raw::kBatchRecords, static_cast<uint16_t>(partition));
    for (Records records; !(records = reader.Next()).empty();) Buffer(records, same.data(), false);
  }
  Spill(false);
}

std::vector<Run> MapOutput::Finish() {
  Spill(Combines());
  cut_check_.Run();
  if (runs_.size() <= kMostSpillsOfMap) return runs_;
  RunMerger merger({.order = OrderOf(job_, host_),
                    .shape = job_.Shape(),
                    .memory = memory_,
                    .folder = folder_,
                    .partitions = partitions_,
                    .on_spilled = [this](size_t records) {
                      tally_.set_spilled_records(tally_.spilled_records() + records);
                      host_.Vitals().Beat();
                    }});
  return merger.Shrink(runs_, kMostSpillsOfMap);
}

}  // namespace faro
