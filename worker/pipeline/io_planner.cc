#include "worker/pipeline/io_planner.h"

#include <faro/raw/bytes.h>

#include "common/connections/frame.h"
#include "common/files/object_url.h"
#include "common/protocol/input_file.h"
#include "formats/tables/folder_columns.h"

namespace faro {

IoPlanner::IoPlanner(const proto::TaskSpec& task, IoPlan& plan, TaskInput& input)
    : task_(task), spec_(task.spec()), plan_(plan), input_(input) {
  // A job of release 0.1 cannot ask for these, and has them in its spec.
  plan_.input = {spec_.job_cuts_input(), spec_.uncut_size(), spec_.separate_files()};
  asked_output_.plain_part_names = spec_.plain_part_names();
  asked_output_.lazy = spec_.lazy_output();
  plan_.is_surely_text = !spec_.input_format().empty();
  plan_.strict = spec_.strict();
  if (plan_.input.plan_reads_all) input_.Use(WholeInput());
}

std::string IoPlanner::Serve(detail::Service service, std::string_view argument) {
  using raw::Decode;
  using raw::Encode;
  switch (service) {
    case detail::Service::kSetInput:
      plan_.input = Decode<raw::InputOptions>(argument);
      input_.Use(plan_.input.plan_reads_all ? WholeInput() : task_.slices());
      break;
    case detail::Service::kSetOutput:
      asked_output_ = Decode<raw::OutputOptions>(argument);
      break;
    case detail::Service::kOpenTable: {
      const auto choice = Decode<raw::TableChoice>(argument);
      if (!choice.label.empty()) labels_.insert(choice.label);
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
    case detail::Service::kChooseColumns: {
      const auto [table, requests, whole] =
          Decode<std::tuple<uint32_t, std::vector<raw::ColumnRequest>, bool>>(argument);
      return Encode(Tables().Choose(table, requests, whole));
    }
  }
  return {};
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
                       .memory = task_.memory()};
  if (options.format == "text") options.format = "csv";
  if (!flags.escape().empty()) options.escape = flags.escape()[0];
  if (flags.has_comment()) options.comment = flags.comment();
  if (!flags.delimiter().empty()) options.delimiter = flags.delimiter()[0];
  if (flags.has_skip_rows()) options.skip_rows = flags.skip_rows();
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
  options.is_one_of_several = task_.step() != 0 || !choice.label.empty() ||
                              choice.destination != raw::TableChoice::Destination::kOutput;
  if (task_.step() == 0 && choice.label.empty()) return options;
  options.format.clear();
  options.delimiter.reset();
  options.skip_rows.reset();
  if (!choice.label.empty()) return options;

  const raw::OutputOptions fed = raw::Decode<IoPlan>(task_.earlier_io_plan()).output.options;
  if (!fed.feeds_next_step)
    throw FatalError("the step reads a table, and the one before it wrote none");
  options.skip_rows = 0;
  options.comment = "";
  options.escape = '"';
  options.ragged = false;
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

  return tables_.emplace(
      std::move(files),
      TablePlanner::Output{FormatByFlags(OutputFlagsOf(true)), spec_.output_is_printed()},
      plan_.tables);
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

void IoPlanner::Finish(bool is_last_step, proto::TaskResult& result) {
  if (task_.step() == 0 && !tables_ && spec_.table_flags().ByteSizeLong() != 0) {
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
  plan_.output.suffix += spec_.part_suffix();

  result.set_io_plan(raw::Encode(plan_));
  result.set_collects(plan_.input.collector != raw::Collector::kSort);
  result.mutable_labels()->Add(labels_.begin(), labels_.end());
  if (plan_.input.skips_shuffle) result.set_reducers(0);
  result.set_uncut_size(plan_.input.uncut_size);
  result.set_separate_files(plan_.input.separate_files);
  if (tables_)
    result.mutable_notes()->Add(tables_->Found().notes.begin(), tables_->Found().notes.end());
}

}  // namespace faro
