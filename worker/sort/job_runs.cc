#include "worker/sort/job_runs.h"

#include <faro/detail/merger.h>

#include "common/protocol/task_counts.h"

namespace faro {

JobRuns::JobRuns(fs::path folder, std::function<void()> beat)
    : path_(std::move(folder)), folder_(path_), beat_(std::move(beat)) {
  MakeFolder(path_.parent_path(), Disk::kScratch);
}

JobRuns::~JobRuns() { RemoveTree(path_); }

void JobRuns::Put(raw::Records records) {
  if (!writer_) {
    runs_.push_back({.number = folder_.NewSpill()});
    writer_ = std::make_unique<SpillWriter>(folder_.PathOf(runs_.back().number), 1, RecordShape());
    writer_->StartPartition(0);
  }
  writer_->Put(records, nullptr);
  beat_();
}

void JobRuns::EndRun() {
  if (!writer_) return;
  writer_->Finish();
  runs_.back().largest_block = writer_->LargestBlock();
  writer_.reset();
}

void JobRuns::Rewind() {
  merged_.reset();
  if (runs_.empty()) return;
  memory_.resize(2 * (kMiB + std::ranges::max(runs_, {}, &Run::largest_block).largest_block));
  merger_ = std::make_unique<RunMerger>(
      RunMerger::Setup{.order = *this,
                       .memory = memory_,
                       .folder = folder_,
                       .partitions = 1,
                       .on_spilled = [this](size_t /*records*/) { beat_(); }});
  runs_ = merger_->Shrink(std::move(runs_), kMostMergedRuns);
  merged_ = merger_->Open(runs_, 0);
}

void JobRuns::Sort(std::span<raw::Record> records) {
  std::ranges::stable_sort(records, {}, &raw::Record::KeyBytes);
}

std::unique_ptr<raw::RecordStream> JobRuns::Merge(const std::vector<raw::RecordStream*>& inputs) {
  return std::make_unique<detail::Merger<detail::ByteOrder>>(inputs, detail::ByteOrder());
}

}  // namespace faro
