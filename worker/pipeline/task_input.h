// A task's slices, one after another.
#pragma once

#include "formats/storage/input_stream.h"
#include "worker/pipeline/io_plan.h"
#include "worker/pipeline/task_vitals.h"

namespace faro {

using Slices = google::protobuf::RepeatedPtrField<proto::Slice>;

enum class InputForm : uint8_t { kLines, kRows, kRecords };

// Checks that a file is as it was listed, or has each read of an object check that. Throws Error.
void HoldToVersion(const proto::InputFile& file);

// Keeps the vitals' line and progress current, and fails if a file changes while it is read.
class TaskInput {
 public:
  TaskInput(const proto::TaskSpec& task, const IoPlan& plan, TaskVitals& vitals,
            proto::Tally& tally);

  // Starts again, on slices that are not the task's own. They must outlive their use.
  void Use(const Slices& slices);

  // raw::Host and HostApi give the contracts of these.
  raw::InputInfo NextSlice();
  SourceBatch Read(InputForm form);
  uint64_t OffsetOf(const char* line) const;

  // For a map that has failed. Throws a WRONG_GUESS problem if it may have begun within a row.
  void ConfirmStart();

  // Of the current slice. If not, it holds the records of the step before.
  bool ReadsFiles() const {
    return task_.step() == 0 ||
           (slice_ != nullptr && (!slice_->file().label().empty() || TableOf(*slice_)));
  }
  std::optional<uint32_t> TableOf(const proto::Slice& slice) const {
    return plan_.tables.files.empty() ? std::nullopt
                                      : plan_.tables.files.at(slice.file_number()).table;
  }

  // Null before the first and after the last.
  const proto::Slice* CurrentSlice() const { return slice_; }

 private:
  std::unique_ptr<Source> Open(InputForm form) const;
  void Show(const ReadPosition& position);

  const proto::TaskSpec& task_;
  const IoPlan& plan_;
  TaskVitals& vitals_;
  proto::Tally& tally_;

  const Slices* slices_ = nullptr;
  uint64_t total_bytes_ = 0;
  int next_slice_ = 0;
  const proto::Slice* slice_ = nullptr;
  FileRange range_;  // Of that, after decompression.
  std::unique_ptr<Source> source_;
};

}  // namespace faro
