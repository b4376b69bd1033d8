// The records that one step passes on to the next. They are kept in spill files, whose partitions
// are only places at which a map can start to read.
#pragma once

#include "formats/source.h"
#include "worker/spill/spill_writer.h"

namespace faro {

// The same records make the same files, since their sizes decide the next step's sample.
class StepRecordWriter final : public raw::RecordSink {
 public:
  // The files' names sort by task, and then in the order of their records.
  StepRecordWriter(fs::path attempt_folder, uint32_t task, bool sync)
      : attempt_folder_(std::move(attempt_folder)), task_(task), sync_(sync) {}

  void Put(raw::Records records, const uint16_t* partitions) override;
  void Finish();

  uint32_t Files() const { return files_; }

 private:
  fs::path attempt_folder_;
  uint32_t task_;
  bool sync_;
  fs::path path_;
  uint32_t files_ = 0;
  std::optional<SpillWriter> writer_;
  uint32_t segment_ = 0;
  uint64_t segment_size_ = 0;
};

// The records of the segments that start in the range. A `sample` is instead about as many bytes as
// the range has, from the start of the segment that it begins in.
std::unique_ptr<Source> OpenStepRecords(const FileRange& range, bool sample);

}  // namespace faro
