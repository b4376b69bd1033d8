#include "worker/pipeline/task_input.h"

#include "common/protocol/input_file.h"
#include "common/protocol/problem.h"
#include "formats/any_file.h"
#include "formats/lines/fixed_records.h"
#include "formats/objects/stored_file.h"
#include "worker/spill/step_records.h"

namespace faro {
namespace {

ProblemError AsProblem(const WrongGuess& error) {
  proto::Problem problem = ProblemOf(error);
  problem.set_kind(proto::Problem::WRONG_GUESS);
  return ProblemError(std::move(problem));
}

}  // namespace

void HoldToVersion(const proto::InputFile& file) {
  if (file.etag().empty()) {
    ExpectUnchanged(file);
  } else {
    PinObject({file.path(), file.size(), file.etag()});
  }
}

TaskInput::TaskInput(const proto::TaskSpec& task, const IoPlan& plan, TaskVitals& vitals,
                     proto::Tally& tally)
    : task_(task), plan_(plan), vitals_(vitals), tally_(tally) {
  Use(task.slices());
}

void TaskInput::Use(const Slices& slices) {
  slices_ = &slices;
  slice_ = nullptr;
  next_slice_ = 0;
  total_bytes_ = 0;
  for (const proto::Slice& slice : slices) total_bytes_ += StoredSize(slice);
}

raw::InputInfo TaskInput::NextSlice() {
  vitals_.pulse.line = nullptr;
  source_.reset();
  if (const proto::Slice* finished = std::exchange(slice_, nullptr)) {
    HoldToVersion(finished->file());
    tally_.set_input_bytes(tally_.input_bytes() + StoredSize(*finished));
  }
  const auto is_unwanted = [this](const proto::Slice& slice) {
    const std::string& label = slice.file().label();
    return label == raw::kJobInput ? !plan_.input.reads_job_input
                                   : !label.empty() && !TableOf(slice);
  };
  while (next_slice_ < slices_->size() && is_unwanted(slices_->Get(next_slice_))) ++next_slice_;
  if (next_slice_ == slices_->size()) return {};

  slice_ = &slices_->Get(next_slice_);
  const bool has_lines = slices_ == &task_.slices() && ReadsFiles();
  vitals_.slice = has_lines ? static_cast<uint32_t>(next_slice_) : UINT32_MAX;
  vitals_.Beat();
  ++next_slice_;
  const proto::InputFile& file = slice_->file();
  HoldToVersion(file);
  range_ = {file.path(), slice_->begin(), slice_->end()};
  std::shared_ptr<const SeekIndex> index;
  if (!slice_->seek_index().empty()) {
    index = std::make_shared<SeekIndex>(raw::Decode<SeekIndex>(slice_->seek_index()));
    range_ = index->TextOf(range_);
  }
  UseSeekIndex(file.path(), std::move(index));
  const FileKind kind = !ReadsFiles()             ? FileKind()
                        : plan_.input.record_size ? FileKind{CodecByName(file.path())}
                                                  : Identify(OpenStored(file.path()));
  return {
      raw::Text::Of(file.path()),
      range_.begin,
      range_.end,
      file.size(),
      raw::Text::Of(kind.container == Container::kSequence ? "SequenceFile" : NameOf(kind.codec)),
      !ReadsFiles()};
}

std::unique_ptr<Source> TaskInput::Open(InputForm form) const {
  if ((form == InputForm::kRecords) == ReadsFiles()) {
    throw FatalError("the first step reads lines or rows, and each later one what it is passed");
  }
  const bool is_sample = task_.kind() == proto::TaskSpec::PLAN;
  if (form == InputForm::kRecords) return OpenStepRecords(range_, is_sample);
  if (form == InputForm::kRows && is_sample)
    return OpenSampleRows(plan_.tables, slice_->file_number(), range_, plan_.input.sampled_cells,
                          task_.memory());
  if (form == InputForm::kRows)
    return OpenRows(plan_.tables, slice_->file_number(), range_, task_.memory());
  if (plan_.input.record_size)
    return OpenFixedRecords(range_, *plan_.input.record_size, task_.memory());
  return OpenLines({range_, 0, is_sample}, task_.memory(), plan_.input.line_ending,
                   plan_.is_surely_text ? Expected::kNarrowText : Expected::kPlainText);
}

SourceBatch TaskInput::Read(InputForm form) try {
  if (slice_ == nullptr) return {};
  const ScopedValue waiting(vitals_.waiting, true);
  if (!source_) source_ = Open(form);
  SourceBatch batch = source_->Next();
  Show(source_->Position());
  tally_.set_input_records(tally_.input_records() + batch.rows.count + batch.filtered +
                           (batch.then ? 1 : 0));
  return batch;
} catch (const WrongGuess& error) {
  throw AsProblem(error);
}

// Only a task's first slice can start within a file.
void TaskInput::ConfirmStart() try {
  if (plan_.tables.files.empty()) return;
  Use(task_.slices());
  if (NextSlice().path.size != 0 && TableOf(*slice_))
    ConfirmRowStart(plan_.tables, slice_->file_number(), range_, task_.memory());
} catch (const WrongGuess& error) {
  throw AsProblem(error);
}

uint64_t TaskInput::OffsetOf(const char* line) const {
  if (!source_) return 0;
  const ReadPosition position = source_->Position();
  return line != nullptr ? position.OffsetOf(line) : position.next_offset;
}

void TaskInput::Show(const ReadPosition& position) {
  vitals_.buffer = position.buffer;
  vitals_.buffer_offset = position.buffer_offset;
  vitals_.bytes_read = tally_.input_bytes() +
                       std::clamp(position.stored_offset, slice_->begin(), slice_->end()) -
                       slice_->begin();
  vitals_.progress = static_cast<float>(vitals_.bytes_read) / static_cast<float>(total_bytes_ + 1);
  vitals_.Beat();
}

}  // namespace faro
