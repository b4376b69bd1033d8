#include "worker/pipeline/io_planner.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>

#include "common/connections/frame.h"
#include "common/errors/stated_limits.h"
#include "common/files/object_url.h"
#include "common/protocol/input_file.h"
#include "common/protocol/task_counts.h"
#include "common/text/text.h"
#include "formats/lines/log_format.h"
#include "formats/tables/partition_columns.h"

namespace faro {

IoPlanner::IoPlanner(const proto::TaskSpec& task, IoPlan& plan, TaskInput& input)
    : task_(task), spec_(task.spec()), plan_(plan), input_(input) {
  plan_.is_surely_text = !spec_.input_format().empty();
  plan_.strict = spec_.strict();
  plan_.tables.guesses_row_starts = task.may_guess();
}

std::string IoPlanner::Serve(detail::Service service, std::string_view argument) {
  using raw::Decode;
  using raw::Encode;
  using Requests = std::vector<raw::ColumnRequest>;
  switch (service) {
    case detail::Service::kSetInput:
      plan_.input = Decode<raw::InputOptions>(argument);
      input_.Use(plan_.input.plan_reads_all ? WholeInput() : task_.slices());
      break;
    case detail::Service::kSetOutput:
      asked_output_ = Decode<raw::OutputOptions>(argument);
      break;
    case detail::Service::kSetSteps:
      steps_ = Decode<uint32_t>(argument);
      break;
    case detail::Service::kDescribeOutput: {
      const OutputPlan output =
          PlanOutput(Decode<raw::OutputOptions>(argument), OutputFlagsOf(true));
      const TableFormat* const format = FindTableFormat(output.options.format);
      if (format == nullptr) return Encode(raw::OutputTraits());
      const bool is_seamless = spec_.one_file() && format->join == nullptr &&
                               output.options.compression == Compression::kNone;
      return Encode(raw::OutputTraits{format->keeps_types, format->holds_rows, is_seamless});
    }
    case detail::Service::kOpenTable: {
      auto choice = Decode<raw::TableChoice>(argument);
      choice.may_guess_types &= task_.may_guess();
      return Encode(Tables().Open(choice, OptionsFor(choice)));
    }
    case detail::Service::kFindColumn: {
      const auto [table, name] = Decode<std::tuple<uint32_t, std::string_view>>(argument);
      return Encode(Tables().Find(table, name));
    }
    case detail::Service::kRequireColumn: {
      const auto [table, name, purpose] =
          Decode<std::tuple<uint32_t, std::string_view, std::string_view>>(argument);
      return Encode(Tables().Require(table, name, purpose));
    }
    case detail::Service::kWholeRow: {
      const auto [table, shape] = Decode<std::tuple<uint32_t, raw::RowShape>>(argument);
      return Encode(Tables().WholeRow(table, shape));
    }
    case detail::Service::kInferColumns: {
      const auto [table, requests] = Decode<std::tuple<uint32_t, Requests>>(argument);
      return Encode(Tables().Infer(table, requests));
    }
    case detail::Service::kChooseColumns: {
      const auto [table, requests, settled, whole] =
          Decode<std::tuple<uint32_t, Requests, std::vector<raw::Column>, bool>>(argument);
      return Encode(Tables().Choose(table, requests, settled, whole));
    }
    case detail::Service::kDescribeOperators:  // The task's host takes these itself.
    case detail::Service::kCountOperators:
      break;
  }
  return {};
}

std::optional<int> IoPlanner::UpdateRules(proto::StepRules& rules) const {
  const raw::InputOptions& input = plan_.input;
  rules.set_collects(input.collector != raw::Collector::kSort);
  rules.set_has_large_splits(rules.collects() && !input.has_few_groups);
  if (input.takes_any_reducers) rules.set_reducers(proto::StepRules::BY_WORKERS);
  if (input.has_one_group || input.skips_shuffle) rules.set_reducers(proto::StepRules::FIXED);
  if (!input.takes_any_reducers || spec_.has_reducers()) return std::nullopt;
  return DefaultReducers(rules, task_.input_size(), task_.workers());
}

const Slices& IoPlanner::WholeInput() {
  if (whole_input_) return *whole_input_;
  proto::InputList list;
  ParseFrame(ReadFile(task_.input_list()), list);
  whole_input_.emplace();
  for (proto::InputFile& file : *list.mutable_files()) {
    proto::Slice& slice = *whole_input_->Add();
    *slice.mutable_file() = std::move(file);
    slice.set_end(kEndOfFile);
    slice.set_file_number(static_cast<uint32_t>(whole_input_->size() - 1));
  }
  return *whole_input_;
}

TableOptions IoPlanner::TableFlags() const {
  const proto::TableFlags& flags = spec_.table_flags();
  TableOptions options{.format = spec_.input_format(),
                       .header = !flags.no_header(),
                       .quoting = !flags.no_quoting(),
                       .ragged = flags.ragged(),
                       .nulls = {flags.nulls().begin(), flags.nulls().end()},
                       .time_formats = {flags.time_formats().begin(), flags.time_formats().end()},
                       .century = flags.century(),
                       .input_zone = flags.input_zone(),
                       .pattern = flags.pattern(),
                       .file_column = flags.file_column(),
                       .memory = task_.memory()};
  if (!options.pattern.empty()) options.format = kLogFormat;
  if (!flags.escape().empty()) options.escape = flags.escape()[0];
  if (flags.has_comment()) options.comment = flags.comment();
  if (!flags.delimiter().empty()) options.delimiter = flags.delimiter()[0];
  if (flags.has_skip_rows()) options.skip_rows = flags.skip_rows();
  if (flags.has_skip_footer()) options.skip_footer = flags.skip_footer();
  if (flags.has_header_rows()) options.header_rows = flags.header_rows();
  if (flags.has_decimal_comma()) {
    options.mark = flags.decimal_comma() ? raw::DecimalMark::kComma : raw::DecimalMark::kPoint;
  }
  if (flags.has_day_first()) {
    options.date_order =
        flags.day_first() ? raw::DateOrder::kDayFirst : raw::DateOrder::kMonthFirst;
  }
  return options;
}

// What the user said of how files are laid out is about the job's own input.
TableOptions IoPlanner::OptionsFor(const raw::TableChoice& choice) const {
  TableOptions options = TableFlags();
  if ((task_.step() == 0 && choice.label.empty()) || choice.label == raw::kJobInput) {
    if (options.format != "text") return options;
    throw UsageError(
        "--input-format text is for a job that reads lines, and this one reads a table",
        "give --input-format csv; for each line as one cell, add --no-header --no-quoting "
        "and a --delimiter that no line has");
  }
  options.format.clear();
  options.file_column.clear();
  options.delimiter.reset();
  options.skip_rows.reset();
  options.skip_footer.reset();
  options.header_rows.reset();
  if (!choice.label.empty()) return options;

  const raw::OutputOptions fed = raw::Decode<IoPlan>(task_.earlier_io_plan()).output.options;
  if (!fed.feeds_next_step)
    throw FatalError("the step reads a table, and the one before it wrote none");
  options.skip_rows = 0;
  options.skip_footer = 0;
  options.header_rows = 1;
  options.comment = "";
  options.escape = '"';
  options.ragged = false;
  // A function's results have types, and none of its values is the input's way to write a null.
  if (fed.format.empty()) options.nulls.clear();
  if (!fed.command.empty() || fed.format.empty()) return options;
  options.format = fed.format;
  options.header = !fed.headings.empty();
  if (fed.delimiter != 0) options.delimiter = fed.delimiter;
  return options;
}

OutputFlags IoPlanner::OutputFlagsOf(bool is_last_step) const {
  return {spec_.output_format(), spec_.compression(), spec_.escape_formulas(),
          spec_.one_file() && is_last_step ? spec_.output() : ""};
}

// Those that lie within a folder that the user named.
size_t IoPlanner::FoldersInRows(const fs::path& file) const {
  size_t count = 0;
  for (fs::path folder = file.parent_path(); !spec_.recursive() && NamesColumn(folder);) {
    folder = folder.parent_path();
    ++count;
    const auto is_it = [&](const std::string& input) {
      return (PathFrom(spec_.client_folder(), input) / "").lexically_normal() ==
             (folder / "").lexically_normal();
    };
    if (std::ranges::any_of(spec_.inputs(), is_it)) return count;
  }
  return 0;
}

TablePlanner& IoPlanner::Tables() {
  if (tables_) return *tables_;

  std::vector<TableFile> files;
  for (const proto::Slice& slice : WholeInput()) {
    HoldToVersion(slice.file());
    files.push_back({slice.file().path(), ShownPath(spec_, slice.file().path()),
                     FoldersInRows(slice.file().path()), slice.file().label()});
  }

  return tables_.emplace(std::move(files), spec_.output_is_printed(), plan_.tables);
}

void IoPlanner::FindCutoff(proto::TaskResult& result) {
  uint64_t left = spec_.trace().limit();
  for (input_.Use(WholeInput()); input_.NextSlice().path.size != 0;) {
    const uint32_t file = input_.CurrentSlice()->file_number();
    const bool is_table = !plan_.tables.files.empty() && plan_.tables.files[file].table;
    bool at_start = true;
    for (SourceBatch batch;
         !(batch = input_.Read(is_table ? InputForm::kRows : InputForm::kLines)).Empty();
         at_start = false) {
      const size_t count = batch.rows.count + (batch.then ? 1 : 0);
      if (left >= count) {
        left -= count;
        continue;
      }
      const raw::Record& next = left < batch.rows.count ? batch.rows.texts[left] : batch.then->text;
      result.mutable_cutoff()->set_file(static_cast<int>(file));
      // A file's first line is at 0, even behind a byte order mark.
      result.mutable_cutoff()->set_offset(at_start && left == 0 ? 0 : input_.OffsetOf(next.data));
      return;
    }
  }
}

// Hadoop cuts only bzip2, so a job with its rules for files may count on the others being whole.
void IoPlanner::IndexCompressedFiles(proto::TaskResult& result,
                                     const std::function<void()>& on_progress) const {
  if (result.cuts_size() != 0 || spec_.has_trace()) return;
  const IndexingLimits limits{std::min(kMiB, spec_.split_size() != 0 ? spec_.split_size() : kMiB),
                              task_.workers(), task_.memory(), on_progress};
  for (const proto::Slice& slice : task_.to_index()) {
    const File file = File::Open(slice.file().path());
    const Codec codec = Identify(file).codec;
    if (slice.file().size() <= plan_.input.uncut_size ||
        (plan_.input.separate_files && codec != Codec::kBzip2))
      continue;
    if (const std::optional<SeekIndex> index = BuildSeekIndex(file, codec, limits))
      (*result.mutable_seek_indexes())[slice.file_number()] = raw::Encode(*index);
  }
}

void IoPlanner::Finish(proto::TaskResult& result) {
  if (steps_) result.set_steps(*steps_);
  if (result.steps() > kMaxSteps) {
    throw UsageError(fmt::format("the job has {}, and the limit is {}",
                                 Plural(result.steps(), "step"), kMaxSteps));
  }
  const bool is_last_step = task_.step() + 1 >= result.steps();
  if (task_.step() == 0 && !tables_ && !plan_.input.offers_job_input &&
      spec_.table_flags().ByteSizeLong() != 0) {
    throw UsageError("this job reads lines, so the options for tables would have no effect",
                     "leave them out, or give its mapper faro::Columns");
  }
  if (task_.step() == 0 && spec_.has_trace() && spec_.trace().limit() != 0) FindCutoff(result);
  const bool feeds = asked_output_.feeds_next_step;
  if (feeds ? is_last_step : !asked_output_.command.empty())
    throw FatalError("only a step with another after it can feed that a table, or a command");
  plan_.output = PlanOutput(asked_output_, feeds ? OutputFlags() : OutputFlagsOf(is_last_step));
  plan_.output.one_file = spec_.one_file() && !feeds;
  plan_.output.command_folder = spec_.client_folder();

  result.set_io_plan(raw::Encode(plan_));
  result.set_offers_job_input(plan_.input.offers_job_input);
  if (plan_.input.reads_job_input) result.add_labels(std::string(raw::kJobInput));
  if (plan_.input.has_one_group) result.set_reducers(std::min(result.reducers(), 1));
  if (plan_.input.skips_shuffle) result.set_reducers(0);
  result.set_uncut_size(plan_.input.uncut_size);
  result.set_separate_files(plan_.input.separate_files);
  if (!tables_) return;
  // A later step that opens a table of its own may yet have a use for the options.
  findings_ = tables_->Conclude(task_.step() == 0 && !(feeds && asked_output_.types.empty()) &&
                                asked_output_.command.empty());
  result.mutable_notes()->Add(findings_.notes.begin(), findings_.notes.end());
  for (const std::string& label : tables_->ChosenLabels()) result.add_labels(label);
}

}  // namespace faro
