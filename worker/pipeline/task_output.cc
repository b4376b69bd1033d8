#include "worker/pipeline/task_output.h"

#include <fmt/format.h>

#include "common/errors/record_limit.h"
#include "common/protocol/attempt_name.h"
#include "formats/outputs/output_name.h"
#include "worker/pipeline/task_uploads.h"
#include "worker/trace/tracer.h"

namespace faro {

TaskOutput::TaskOutput(const proto::TaskSpec& task, const OutputPlan& plan, raw::Host host,
                       Tracer* tracer, proto::TaskResult& result)
    : task_(task),
      plan_(plan),
      tracer_(tracer),
      result_(result),
      parts_({.plan = plan,
              .host = host,
              .folder = OutputFolderOf(task),
              .scratch_folder = task.scratch_folder(),
              .name = PartName(),
              .is_first_task = task.number() == 0,
              .has_main_output = WritesMain() && !Shuffles(),
              .main_folder = plan.options.feeds_next_step ? kStepRecordsFolder : "",
              .memory = task.memory()}),
      next_step_(OutputFolderOf(task), task.number(), task.keeps_steps()) {}

// Tasks of every step and kind may write to one named output.
std::string TaskOutput::PartName() const {
  const bool plain = plan_.options.plain_part_names && IsLastStep() && !Shuffles();
  return fmt::format("part-{}{}{:05}", IsLastStep() ? "" : fmt::format("{}-", task_.step() + 1),
                     plain                                  ? ""
                     : task_.kind() == proto::TaskSpec::MAP ? "m-"
                                                            : "r-",
                     task_.number());
}

void TaskOutput::Write(std::string_view output, std::string_view bytes, uint64_t rows) {
  if (output.empty() && Shuffles()) {
    throw FatalError("a mapper or combiner called Write or Append in a job that has reducers",
                     "call Emit to pass records on, write to a named output with out.To(name), or "
                     "make the job map-only with .Reducers(0)");
  }
  if (output.empty() && !WritesMain()) {
    throw FatalError("a reducer called Write or Append, and only the last step's output appears",
                     "call Emit to pass records on, or write to a named output with out.To(name)");
  }
  parts_.Write(output, bytes, rows);
  if (tracer_ != nullptr) Trace(output, bytes);
  proto::Tally& tally = *result_.mutable_tally();
  if (!Shuffles()) tally.set_output_records(tally.output_records() + rows);
}

void TaskOutput::Trace(std::string_view output, std::string_view bytes) {
  TracedOutput& traced = traced_[std::string(output)];
  if (!traced.sink) {
    traced.tracer = tracer_;
    if (!output.empty()) traced.folder = OutputFolder(DecodeOutputNames(output));
    // Parquet's bytes would show nothing.
    OutputPlan shown = plan_;
    if (!shown.compresses_stream) shown.options.format = "jsonl";
    traced.sink = OpenSink(shown, output, traced, false, task_.scratch_folder(), task_.memory());
  }
  traced.sink->Put(bytes);
}

void TaskOutput::TracedOutput::Write(std::string_view bytes) { tracer->Wrote(bytes, folder); }

void TaskOutput::PassOn(raw::Records records) {
  if (IsLastStep() || task_.kind() != proto::TaskSpec::REDUCE) {
    throw FatalError("only a reducer with a step after it can pass records on");
  }
  for (const raw::Record& record : records) {
    if (record.Size() > MaxRecordSize(task_.memory()))
      throw TooLarge("record", record.Size(), task_.memory());
  }
  next_step_.Put(records, nullptr);
  if (tracer_ != nullptr) tracer_->PassedOn(records);
}

void TaskOutput::Finish() {
  next_step_.Finish();
  const PartFiles::Totals totals =
      parts_.Finish(plan_.options.feeds_next_step ? task_.keeps_steps() : !task_.no_sync());
  result_.set_files(totals.files + next_step_.Files());
  if (CountFiles(OutputFolderOf(task_)) != result_.files()) {
    throw TransientError(fmt::format("the files in {} are not those that the task wrote",
                                     OutputFolderOf(task_).string()),
                         "keep other programs out of that folder");
  }
  result_.set_named_files(totals.named_files);
  result_.set_empty_part(totals.main_is_empty);
  proto::Tally& tally = *result_.mutable_tally();
  if (!plan_.options.feeds_next_step) tally.set_written_bytes(totals.bytes);
  if (!Shuffles()) tally.set_output_bytes(totals.bytes);
}

}  // namespace faro
