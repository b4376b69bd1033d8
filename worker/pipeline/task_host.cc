#include "worker/pipeline/task_host.h"

#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "common/protocol/problem.h"
#include "common/protocol/reporting.h"
#include "common/text/text.h"
#include "worker/check/combiner_checks.h"
#include "worker/trace/tracer.h"

namespace faro {
namespace {

using raw::Text;

constexpr size_t kLongestMessage = 4 * kKiB;
constexpr size_t kLongestCounterName = 256;
constexpr size_t kLongestDetail = 256 * kKiB;
constexpr size_t kMostPrinted = kMiB;

template <class Work>
bool Call(void* self, Work work) {
  auto& host = *static_cast<TaskHost*>(self);
  return host.Guard([&] { work(host); });
}

google::protobuf::RepeatedPtrField<proto::StepOperator> DecodeOperators(detail::Service service,
                                                                        std::string_view argument) {
  google::protobuf::RepeatedPtrField<proto::StepOperator> operators;
  if (service == detail::Service::kDescribeOperators) {
    for (const raw::Operator& given : raw::Decode<std::vector<raw::Operator>>(argument)) {
      proto::StepOperator& op = *operators.Add();
      op.set_action(given.action);
      op.set_words(given.words);
      op.set_in_maps(given.in_maps);
      op.set_in_reduces(given.in_reduces);
    }
    return operators;
  }
  for (const auto& given : raw::Decode<std::vector<raw::OperatorFigures>>(argument)) {
    proto::StepOperator& op = *operators.Add();
    op.set_rows_in(given.rows_in);
    op.set_rows_out(given.rows_out);
    op.set_nanoseconds(given.nanoseconds);
  }
  return operators;
}

}  // namespace

TaskHost::TaskHost(const proto::TaskSpec& task, TaskVitals& vitals, proto::TaskResult& result)
    : task_(task),
      vitals_(vitals),
      result_(result),
      io_plan_(raw::Decode<IoPlan>(task.io_plan())),
      input_(task, io_plan_, vitals, Tally()),
      api_(MakeApi()) {
  if (task.kind() == proto::TaskSpec::PLAN) planner_.emplace(task, io_plan_, input_);
}

detail::HostApi TaskHost::MakeApi() {
  for (const proto::Setting& setting : task_.settings())
    setting_names_.push_back(Text::Of(setting.name()));
  detail::HostApi api{.self = this,
                      .pulse = &vitals_.pulse,
                      .task = static_cast<int32_t>(task_.number()),
                      .reducers = task_.reducers(),
                      .plan = Text::Of(task_.plan()),
                      .side_folder = Text::Of(task_.side_folder()),
                      .scratch_folder = Text::Of(task_.scratch_folder()),
                      .job = task_.job_id(),
                      .attempt = task_.attempt(),
                      .max_record_size = MaxRecordSize(task_.memory()),
                      .setting_names = setting_names_.data(),
                      .setting_count = setting_names_.size(),
                      .step = task_.step(),
                      .writes_cells = !io_plan_.output.options.format.empty()};
  api.writes_types =
      api.writes_cells && FindTableFormat(io_plan_.output.options.format)->keeps_types;
  api.earlier_plan = Text::Of(task_.earlier_plan());
  api.table = [](void* self) {
    const TaskInput& input = static_cast<TaskHost*>(self)->input_;
    return input.CurrentSlice() != nullptr ? input.TableOf(*input.CurrentSlice()).value_or(0) : 0;
  };
  api.input_number = [](void* self) {
    const proto::Slice* const slice = static_cast<TaskHost*>(self)->input_.CurrentSlice();
    return slice != nullptr ? slice->file_number() : 0;
  };
  api.maps = task_.maps();
  api.earlier_attempts = task_.earlier_attempts();
  api.handover = Text::Of(task_.handover());
  api.share = [](void* self, uint64_t type, Text value) {
    return Call(self, [&](TaskHost& host) { host.Share(type, value.View()); });
  };
  api.print = [](void* self, Text text) {
    return Call(self, [&](TaskHost& host) { host.Print(text.View()); });
  };
  api.annotate = [](void* self, const InputPlace* place, Text detail) {
    Call(self, [&](TaskHost& host) {
      if (place != nullptr) host.blamed_ = *place;
      if (detail.size <= kLongestDetail) host.detail_ = detail.View();
    });
  };
  api.setting = [](void* self, Text name) {
    Text value{};
    Call(self, [&](TaskHost& host) { value = host.Setting(name.View()); });
    return value;
  };
  api.next_input = [](void* self, raw::InputInfo* input) {
    return Call(self, [&](TaskHost& host) {
      host.unread_ = {};
      *input = host.input_.NextSlice();
      if (host.tracer_ != nullptr && host.input_.ReadsFiles())
        host.tracer_->Opened(input->path.View());
    });
  };
  api.read_lines = ReadTexts<InputForm::kLines>;
  api.read_records = ReadTexts<InputForm::kRecords>;
  api.read_rows = [](void* self, raw::Rows* rows) {
    return Call(self, [&](TaskHost& host) { *rows = host.Read(InputForm::kRows); });
  };
  api.serve = [](void* self, detail::Service service, Text argument, Text* result) {
    return Call(self, [&](TaskHost& host) {
      host.Serve(service, argument.View());
      *result = Text::Of(host.answer_);
    });
  };
  api.offset_of = [](void* self, const char* line) {
    return static_cast<TaskHost*>(self)->input_.OffsetOf(line);
  };
  api.cut = [](void* self, uint64_t begin, uint64_t end) {
    return Call(self, [&](TaskHost& host) { host.Cut(begin, end); });
  };
  api.write = [](void* self, Text bytes, uint64_t records) {
    return Call(self, [&](TaskHost& host) { host.Write({}, bytes.View(), records); });
  };
  api.write_to = [](void* self, Text output, Text bytes, uint64_t records) {
    return Call(self, [&](TaskHost& host) { host.Write(output.View(), bytes.View(), records); });
  };
  api.pass_on = [](void* self, detail::Batch batch, const uint16_t* /*unused*/) {
    return Call(self, [&](TaskHost& host) {
      const ScopedValue waiting(host.vitals_.waiting, true);
      if (host.output_) host.output_->PassOn({batch.records, batch.count});
    });
  };
  api.count = [](void* self, Text group, Text name, int64_t amount) {
    return Call(self, [&](TaskHost& host) { host.Count(group.View(), name.View(), amount); });
  };
  api.tally = [](void* self, detail::Tallied what, uint64_t amount) {
    return Call(self, [&](TaskHost& host) { host.Add(what, amount); });
  };
  api.lend = [](void* self, char** memory, size_t* size) {
    return Call(self, [&](TaskHost& host) {
      const std::span<char> lent = host.lend_ ? host.lend_(memory != nullptr) : std::span<char>();
      if (memory != nullptr) std::tie(*memory, *size) = std::pair(lent.data(), lent.size());
    });
  };
  api.runs = [](void* self, const void* set, detail::RunsCall call, detail::Batch* records) {
    return Call(self, [&](TaskHost& host) { host.ServeRuns(set, call, records); });
  };
  api.warn = [](void* self, Text code, Text message, Text evidence) {
    return Call(self,
                [&](TaskHost& host) { host.Warn(code.View(), message.View(), evidence.View()); });
  };
  api.skip_line = [](void* self, Text reason) {
    return Call(self, [&](TaskHost& host) { host.SkipLine(reason.View()); });
  };
  api.set_plan = [](void* self, Text plan) {
    return Call(self, [&](TaskHost& host) { host.result_.set_plan(plan.data, plan.size); });
  };
  api.fail = [](void* self, const detail::Failure* failure) {
    Call(self, [&](TaskHost& host) { throw host.ErrorFor(*failure); });
  };
  if (!task_.has_trace()) return api;
  api.mark = [](void* self, detail::Milestone what) {
    return Call(self, [&](TaskHost& host) { host.tracer_->Mark(what); });
  };
  return api;
}

template <InputForm kForm>
bool TaskHost::ReadTexts(void* self, detail::Batch* batch) {
  return Call(self, [&](TaskHost& host) {
    const raw::Rows rows = host.Read(kForm);
    *batch = {rows.texts, rows.count};
  });
}

raw::Rows TaskHost::Read(InputForm form) {
  const bool traces_lines = tracer_ != nullptr && form != InputForm::kRecords;
  raw::Rows& rows = unread_.rows;
  while (rows.count == 0) {
    if (unread_.then) Refuse(*unread_.then);
    unread_ = input_.Read(form);
    if (!planner_)
      std::ranges::for_each(unread_.doubts,
                            [this](const InferenceWarning& doubt) { RaiseDoubt(doubt); });
    if (!unread_.Empty()) continue;
    if (traces_lines) tracer_->InputEnded();
    return {};
  }
  if (!traces_lines) return std::exchange(rows, {});
  const raw::Rows one{rows.texts, rows.cells, 1, rows.width};
  rows = {rows.texts + 1, rows.cells + rows.width, rows.count - 1, rows.width};
  std::string text(one.texts->KeyBytes());
  // Parquet's rows have none.
  if (text.empty() && one.width != 0)
    text = RowAsText(io_plan_.tables, input_.CurrentSlice()->file_number(), one[0]);
  tracer_->Read(text, input_.OffsetOf(one.texts->data));
  return one;
}

void TaskHost::Refuse(const BadRow& row) {
  if (planner_) return;  // A map will meet the row again.
  if (tracer_ != nullptr) tracer_->Read(row.text.KeyBytes(), input_.OffsetOf(row.text.data));
  const ScopedValue line(vitals_.pulse.line, row.text.data);
  if (!row.skippable) throw AtCurrentLine(row.error);
  SkipLine(row.error.what());
}

void TaskHost::Serve(detail::Service service, std::string_view argument) {
  if (service == detail::Service::kDescribeOperators ||
      service == detail::Service::kCountOperators) {
    *result_.mutable_operators() = DecodeOperators(service, argument);
    return;
  }
  if (!planner_)
    throw FatalError("only a step's Plan may choose its input, its output or its tables");
  const ScopedValue waiting(vitals_.waiting, true);
  answer_ = planner_->Serve(service, argument);
  if (const std::optional<int> reducers = planner_->UpdateRules(*result_.mutable_rules()))
    SetReducers(*reducers);
}

void TaskHost::ServeRuns(const void* set, detail::RunsCall call, detail::Batch* records) {
  using enum detail::RunsCall;
  if (call == kClear) {
    runs_.erase(set);
    return;
  }
  std::unique_ptr<JobRuns>& runs = runs_[set];
  if (!runs) {
    runs = std::make_unique<JobRuns>(
        fs::path(task_.scratch_folder()) / fmt::format("runs-{}", ++sets_of_runs_),
        [this] { vitals_.Beat(); });
  }
  if (call == kPut) runs->Put({records->records, records->count});
  if (call == kEndRun) runs->EndRun();
  if (call == kRewind) runs->Rewind();
  if (call != kNext) return;
  const raw::Records next = runs->Next();
  *records = {next.data(), next.size()};
  vitals_.Beat();
}

void TaskHost::FinishPlan() {
  const ScopedValue waiting(vitals_.waiting, true);
  planner_->Finish(result_);
  planner_->IndexCompressedFiles(result_, [this] { vitals_.Beat(); });
  for (const InferenceWarning& doubt : planner_->Doubts()) RaiseDoubt(doubt);
}

void TaskHost::Report(proto::Warning finding) {
  if (!HasFound(finding.code())) *result_.add_warnings() = std::move(finding);
}

bool TaskHost::HasFound(std::string_view code) const {
  return std::ranges::count(result_.warnings(), code, &proto::Warning::code) != 0;
}

void TaskHost::Check(const std::function<void()>& check) {
  Expect(true);
  const ScopedValue checking(is_checking_, true);
  try {
    check();
  } catch (const Error&) {
    if (!std::exchange(failure_, nullptr)) throw;
  }
}

void TaskHost::Expect(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!succeeded) throw TransientError("the job stopped without giving a reason");
}

ProblemError TaskHost::AtCurrentLine(const Error& error) const {
  proto::Problem problem = ProblemOf(error);
  if (auto line = vitals_.CurrentLine(task_); line && !error.place)
    *problem.mutable_place() = std::move(*line);
  return ProblemError(std::move(problem));
}

Text TaskHost::Setting(std::string_view name) {
  for (const proto::Setting& setting : task_.settings()) {
    if (setting.name() != name) continue;
    if (std::ranges::count(result_.settings_read(), name) == 0) {
      result_.add_settings_read(setting.name());
    }
    return Text::Of(setting.value());
  }
  return {};
}

void TaskHost::BeginOutput(Tracer* tracer) {
  tracer_ = tracer;
  output_.emplace(task_, io_plan_.output, raw::Host(api_), tracer, result_);
}

void TaskHost::Write(std::string_view output, std::string_view bytes, uint64_t records) {
  if (is_checking_) return;
  const ScopedValue waiting(vitals_.waiting, io_plan_.output.options.command.empty());
  if (output_) output_->Write(output, bytes, records);
  vitals_.Beat();
}

void TaskHost::FinishOutput() {
  const ScopedValue waiting(vitals_.waiting, io_plan_.output.options.command.empty());
  Expect(Guard([this] { output_->Finish(); }));
}

void TaskHost::Add(detail::Tallied what, uint64_t amount) const {
  proto::Tally& tally = Tally();
  switch (what) {
    case detail::Tallied::kGroups:
      tally.set_input_groups(tally.input_groups() + amount);
      break;
    case detail::Tallied::kInputRecords:
      tally.set_input_records(tally.input_records() + amount);
      break;
    // A hash table counts as a combiner, so its input is the map's output.
    case detail::Tallied::kHashedRecords:
      tally.set_hashed_records(tally.hashed_records() + amount);
      tally.set_output_records(tally.output_records() + amount);
      tally.set_combine_input_records(tally.combine_input_records() + amount);
      break;
    case detail::Tallied::kRecordsFromTable:
      tally.set_output_records(tally.output_records() - amount);
      tally.set_combine_output_records(tally.combine_output_records() + amount);
      break;
  }
}

void TaskHost::Cut(uint64_t begin, uint64_t end) {
  if (result_.cuts_size() == kMaxCuts) {
    throw FatalError(fmt::format("the job cuts its input into more than the limit of {}",
                                 Plural(kMaxCuts, "map task")),
                     "give each task more of it");
  }
  if (input_.CurrentSlice() == nullptr) throw FatalError("the job cuts an input before it has one");
  proto::Cut& cut = *result_.add_cuts();
  cut.set_file(input_.CurrentSlice()->file_number());
  cut.set_begin(begin);
  cut.set_end(end);
}

void TaskHost::Count(std::string_view group, std::string_view name, int64_t amount) {
  if (is_checking_) return;
  auto found = counters_.find({group, name});
  if (found == counters_.end()) {
    if (counters_.size() == kMaxCounters) throw AtCurrentLine(TooManyCounters(name));
    if (std::max(group.size(), name.size()) > kLongestCounterName) {
      throw AtCurrentLine(FatalError(
          fmt::format("a counter's name is over the limit of {} bytes", kLongestCounterName)));
    }
    proto::Counter* const counter = Tally().add_counters();
    counter->set_group(std::string(group));
    counter->set_name(std::string(name));
    found = counters_.insert({{counter->group(), counter->name()}, counter}).first;
  }
  found->second->set_value(WrappingSum(found->second->value(), amount));
}

void TaskHost::Warn(std::string_view code, std::string_view message, std::string_view evidence) {
  if (is_checking_) return;
  if (code == detail::kDoubtCode) {
    const proto::Place line = vitals_.CurrentLine(task_).value_or(proto::Place());
    if (!planner_)
      RaiseDoubt({std::string(message), std::string(evidence), line.path(), line.offset()});
    return;
  }
  if (code == kCombinerChangesKey) {
    Report(ChangedKeyFinding(Legible(evidence, kLongestMessage), std::string(message)));
    return;
  }
  proto::Warning& warning =
      FindOrAddWarning(*result_.mutable_warnings(), code, message.substr(0, kLongestMessage));
  if (warning.count() == 0) {
    warning.set_evidence(std::string(evidence.substr(0, kLongestMessage)));
    if (auto line = vitals_.CurrentLine(task_)) *warning.mutable_place() = std::move(*line);
  }
  warning.set_count(warning.count() + 1);
}

void TaskHost::Share(uint64_t type, std::string_view value) {
  if (is_checking_ || planner_) return;
  shared_bytes_ += sizeof type + value.size();
  if (shared_bytes_ > kMaxSharedBytes) throw TooMuchShared();
  proto::SharedValue& shared = *result_.add_shared();
  shared.set_type(type);
  shared.set_value(std::string(value));
}

void TaskHost::Print(std::string_view text) {
  proto::Printed& printed = *result_.mutable_printed();
  const size_t kept = std::min(text.size(), kMostPrinted - printed.out().size());
  printed.mutable_out()->append(text.substr(0, kept));
  printed.set_omitted_bytes(printed.omitted_bytes() + text.size() - kept);
}

void TaskHost::RaiseDoubt(const InferenceWarning& doubt) {
  if (io_plan_.strict) {
    const Error error =
        FatalError("--strict refuses a doubtful guess: " + doubt.message, doubt.fix);
    if (doubt.path.empty()) throw Error(error);
    throw ErrorAt(doubt.path, doubt.offset, error);
  }
  proto::Warning& warning =
      FindOrAddWarning(*result_.mutable_warnings(), detail::kDoubtCode, doubt.message);
  if (warning.count() != 0) return;
  warning.set_count(1);
  warning.set_fix(doubt.fix);
  if (doubt.path.empty()) return;
  warning.mutable_place()->set_path(doubt.path);
  warning.mutable_place()->set_offset(doubt.offset);
}

void TaskHost::SkipLine(std::string_view reason) {
  if (task_.kind() == proto::TaskSpec::PLAN) return;  // A map will meet the line again.
  if (Tally().skipped_records() == task_.skip_bad_records()) {
    throw AtCurrentLine(
        BadRecordError(reason.substr(0, kLongestMessage), task_.skip_bad_records()));
  }
  Tally().set_skipped_records(Tally().skipped_records() + 1);
  if (tracer_ != nullptr) tracer_->Skipped(reason);
  Warn(kSkippedRecordsCode, "skipped a malformed line", reason);
}

ProblemError TaskHost::ErrorFor(const detail::Failure& failure) const {
  const std::string message(failure.message.View().substr(0, kLongestMessage));
  const auto as_worded = [&](Error::Kind kind) {
    Error error(message, std::string(failure.hint.View()), kind);
    error.input = failure.input.View();
    if (failure.log.data != nullptr) error.log = failure.log.View();
    error.place = blamed_;
    error.detail = detail_;
    return error;
  };
  switch (failure.kind) {
    case detail::FailureKind::kUsage:
      return ProblemError(ProblemOf(as_worded(Error::Kind::kUsage)));
    case detail::FailureKind::kTransient:
      return AtCurrentLine(as_worded(Error::Kind::kTransient));
    case detail::FailureKind::kBadRecord:
    case detail::FailureKind::kFatal:
      return AtCurrentLine(as_worded(Error::Kind::kFatal));
    case detail::FailureKind::kException:
      break;
  }
  return AtCurrentLine(
      TransientError(fmt::format("{} threw an exception: {}", vitals_.Culprit(), message)));
}

}  // namespace faro
