// The engine, as a step's code calls it during one task.
#pragma once

#include <faro/detail/streams.h>
#include <faro/errors.h>
#include <faro/raw/bytes.h>
#include <faro/raw/options.h>

namespace faro::raw {

// A handle, to be passed by value. If the task has to stop, a call throws something that is no
// std::exception: let it pass. Texts live as long as the task.
class Host {
 public:
  explicit Host(const detail::HostApi& api) : api_(&api) {}

  uint64_t JobId() const { return api_->job; }
  uint64_t AttemptId() const { return api_->attempt; }
  uint32_t Step() const { return api_->step; }  // From 0.
  // From 0, among the step's maps or its reduces. That of a reduce is its partition.
  int TaskNumber() const { return api_->task; }
  // Not yet known while the planning task runs the body of FARO_JOB.
  int Reducers() const { return api_->reducers; }
  // For a map or a reduce.
  uint32_t Maps() const { return api_->maps; }
  // How many attempts at this task were started before this one.
  uint32_t EarlierAttempts() const { return api_->earlier_attempts; }
  uint64_t MaxRecordSize() const { return api_->max_record_size; }
  std::string SideFolder() const { return std::string(api_->side_folder.View()); }
  // The attempt's own. It may not exist yet.
  std::string ScratchFolder() const { return std::string(api_->scratch_folder.View()); }

  std::span<const Text> SettingNames() const { return {api_->setting_names, api_->setting_count}; }
  std::optional<std::string_view> Setting(std::string_view name) const {
    const Text value = api_->setting(api_->self, Text::Of(name));
    return value.data != nullptr ? std::optional(value.View()) : std::nullopt;
  }

  // These six are for Program::Plan. SetInput starts its inputs again.
  void SetInput(const InputOptions& options) const { Ask(detail::Service::kSetInput, options); }
  void SetOutput(const OutputOptions& options) const { Ask(detail::Service::kSetOutput, options); }
  // Of the format that the job's result would have, with these options and the user's flags.
  OutputTraits DescribeOutput(const OutputOptions& options) const {
    return Decode<OutputTraits>(Ask(detail::Service::kDescribeOutput, options));
  }
  // For a job that learns only now how many steps it has. This one is among them.
  void SetSteps(uint32_t steps) const { Ask(detail::Service::kSetSteps, steps); }
  void SetPlan(std::string_view plan) const { Call(api_->set_plan, Text::Of(plan)); }
  // Makes a range of the current input a map task. With any, the engine cuts none of its own.
  void Cut(uint64_t begin, uint64_t end) const { Call(api_->cut, begin, end); }

  // The job page draws a step's operators if Program::Plan lists them, in the order in which rows
  // pass through them. Each map and reduce then gives their figures once, in that order. The engine
  // itself counts the rows that enter the first, and those that leave the last.
  void DescribeOperators(const std::vector<Operator>& operators) const {
    Ask(detail::Service::kDescribeOperators, operators);
  }
  void CountOperators(const std::vector<OperatorFigures>& figures) const {
    Ask(detail::Service::kCountOperators, figures);
  }

  // What the step's plan gave to SetPlan.
  std::string_view Plan() const { return api_->plan.View(); }
  // For Program::Plan: what that of the step before gave.
  std::string_view EarlierPlan() const { return api_->earlier_plan.View(); }

  // Moves to the task's next input, if it has one.
  std::optional<InputInfo> NextInput() const {
    InputInfo input{};
    Call(api_->next_input, &input);
    return input.path.size != 0 ? std::optional(input) : std::nullopt;
  }

  // The number of the Table that the current input is in.
  uint32_t CurrentTable() const { return api_->table(api_->self); }

  // Each gives the next part of the current input, valid until the next call, or nothing at its
  // end. Lines are followed by their endings. Rows are of a file that is in a Table. Records are
  // what the step before passed on.
  Records ReadLines() const { return Read(api_->read_lines); }
  Records ReadRecords() const { return Read(api_->read_records); }
  Rows ReadRows() const {
    Rows rows{};
    Call(api_->read_rows, &rows);
    return rows;
  }

  // Where one of the last lines that were read starts in its file, and where the one after them
  // does.
  uint64_t OffsetOf(const Record& line) const { return api_->offset_of(api_->self, line.data); }
  uint64_t NextOffset() const { return api_->offset_of(api_->self, nullptr); }

  // The same with its file, for an Error that a later task of the step may throw.
  InputPlace PlaceOf(const Record& line) const {
    return {api_->input_number(api_->self), OffsetOf(line)};
  }

  // Calls `visit(index)` for each of these lines or rows' texts, so that an error or a crash names
  // the line, and so that a BadRecord can be skipped.
  template <class Visit>
  void MapEach(Records texts, Visit visit) const {
    detail::Pulse& pulse = *api_->pulse;
    for (size_t index = 0; index < texts.size(); ++index) {
      pulse.line = texts[index].data;
      try {
        visit(index);
      } catch (const BadRecord& error) {
        Call(api_->skip_line, Text::Of(error.what()));
      }
    }
    pulse.line = nullptr;
  }

  // Shows that the task is still getting somewhere.
  void Beat() const { api_->pulse->beats = api_->pulse->beats + 1; }

  void Count(std::string_view name, int64_t amount, std::string_view group = {}) const {
    Call(api_->count, Text::Of(group), Text::Of(name), amount);
  }
  // For the counter of reduce input groups. ReduceGroups calls it.
  void CountGroups(uint64_t groups) const { Call(api_->tally, detail::Tallied::kGroups, groups); }

  void Warn(std::string_view code, std::string_view message, std::string_view evidence) const {
    Call(api_->warn, Text::Of(code), Text::Of(message), Text::Of(evidence));
  }

  // Shows text to whoever waits for the job, with the task's stderr, once the attempt has committed
  // or has failed the job. Only its first MiB is kept.
  void Print(std::string_view text) const { Call(api_->print, Text::Of(text)); }

  // Says that a guess about the input may be wrong, and which flag settles it. Under --strict it
  // ends the task.
  void Doubt(std::string_view message, std::string_view fix) const {
    Warn(detail::kDoubtCode, message, fix);
  }

  // Whether `faro explain` runs the task. Batches then hold one record, and what the step yields
  // before it takes the next is shown as that record's doing.
  bool Traced() const { return api_->mark != nullptr; }

 private:
  friend class Table;
  friend const detail::HostApi& ApiOf(Host host) { return *host.api_; }

  template <class Function, class... Arguments>
  void Call(Function function, Arguments... arguments) const {
    detail::Check(function(api_->self, arguments...));
  }

  Records Read(bool (*read)(void*, detail::Batch*)) const {
    detail::Batch batch{};
    Call(read, &batch);
    return {batch.records, batch.count};
  }

  std::string_view Ask(detail::Service service, const auto& argument) const {
    Text result{};
    Call(api_->serve, service, Text::Of(Encode(argument)), &result);
    return result.View();
  }

  const detail::HostApi* api_;
};

// Where a reducer's records go in any step but the last.
class NextStep final : public RecordSink {
 public:
  explicit NextStep(Host host) : api_(ApiOf(host)) {}

  void Put(Records records, const uint16_t* /*partitions*/) override {
    detail::Check(api_.pass_on(api_.self, {records.data(), records.size()}, nullptr));
  }

 private:
  const detail::HostApi& api_;
};

}  // namespace faro::raw
