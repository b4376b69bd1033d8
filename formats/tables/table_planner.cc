#include "formats/tables/table_planner.h"

#include <faro/detail/patterns.h>
#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/tables/derived_rows.h"
#include "formats/tables/type_survey.h"

namespace faro {

using Destination = raw::TableChoice::Destination;

TablePlanner::TablePlanner(std::vector<TableFile> files, Output output, TablePlan& plan)
    : files_(std::move(files)),

      output_(std::move(output)),
      plan_(plan) {
  plan_.files.resize(files_.size());
}

raw::TableInfo TablePlanner::Open(const raw::TableChoice& choice, const TableOptions& options) {
  const auto number = static_cast<uint32_t>(tables_.size());
  std::vector<const TableFile*> chosen;
  for (size_t i = 0; i < files_.size(); ++i) {
    const auto matches = [&](const std::string& pattern) {
      return detail::MatchesPath(pattern, files_[i].path);
    };
    if (plan_.files[i].table || files_[i].label != choice.label || !matches(choice.pattern) ||
        std::ranges::any_of(choice.except, matches))
      continue;
    plan_.files[i].table = number;
    chosen.push_back(&files_[i]);
  }
  std::set<std::string> expected;
  for (const std::string& name : choice.expected) {
    if (name.find_first_not_of("0123456789") != std::string::npos) expected.insert(Fold(name));
  }
  Opened& opened =
      tables_.emplace_back(Opened{Table(chosen, options, std::move(expected)), options});
  plan_.tables.emplace_back();
  opened.like_input = LikeInput(opened, choice.destination);
  const bool follows_input = output_.format.empty() || choice.destination != Destination::kOutput;
  opened.output = !choice.label.empty() && number != 0
                      ? tables_[0].output
                      : FindTableFormat(follows_input ? opened.like_input.format : output_.format);
  if (opened.table.Parts().empty()) {
    findings_.notes.push_back(
        !choice.label.empty() && !chosen.empty() ? chosen[0]->name + " has no rows"
        : choice.pattern == "*"                  ? "the input has no rows"
                                : fmt::format("the input has no rows in {}", choice.pattern));
  } else if (choice.whole) {
    opened.whole = opened.table.WholeRow(*opened.output, choice.spread);
  }
  return InfoOf(number);
}

raw::OutputOptions TablePlanner::LikeInput(const Opened& opened, Destination destination) const {
  const Table& table = opened.table;
  if (destination == Destination::kCommand &&
      (table.Parts().empty() || table.Parts()[0].format->keeps_types))
    return {"csv"};
  if (table.Parts().empty()) {
    const bool is_json = opened.options.format == "jsonl" ||
                         (!files_.empty() && FormatSuffixOf(files_[0].name) == "jsonl");
    return {is_json ? "jsonl" : "csv"};
  }
  const auto& [file, format, shape] = table.Parts()[0];
  if (format->container == Container::kNone)
    return {shape.format, shape.dialect.delimiter, shape.dialect.quoting};
  const bool is_for_user = destination == Destination::kOutput;
  const bool as_text =
      format->write == nullptr || (is_for_user && (output_.is_printed || format->is_internal));
  return {std::string(as_text ? format->as_text : format->name)};
}

raw::TableInfo TablePlanner::InfoOf(uint32_t number) const {
  const auto& [table, options, like_input, output, whole] = tables_.at(number);
  raw::TableInfo info{.number = number,
                      .like_input = like_input,
                      .whole = whole,
                      .has_rows = !table.Parts().empty(),
                      .has_headings = table.HasHeader() || output->keeps_types,
                      .may_keep_nulls = !options.nulls.empty() && !output->keeps_types};
  for (uint32_t column = 0; column < table.Width(); ++column)
    info.names.push_back(table.NameOf(column));
  if (info.has_headings) info.headings = output->keeps_types ? info.names : table.Headings();
  return info;
}

std::tuple<uint32_t, raw::TableInfo> TablePlanner::Require(uint32_t table, std::string_view column,
                                                           std::string_view purpose) {
  const uint32_t index = tables_.at(table).table.Require(column, purpose);
  return {index, InfoOf(table)};
}

std::vector<raw::Column> TablePlanner::Choose(uint32_t number,
                                              const std::vector<raw::ColumnRequest>& requests,
                                              bool whole) {
  const Table& table = tables_.at(number).table;
  const TableFormat& output = *tables_[number].output;
  const TableOptions& options = tables_[number].options;
  std::vector<ChosenColumn>& chosen = plan_.tables[number];
  for (const raw::ColumnRequest& request : requests) {
    if (request.index >= table.Width())
      throw FatalError(
          fmt::format("the job chose column {} of a table that has fewer", request.index));
    raw::Column column{.cell = static_cast<uint32_t>(chosen.size()),
                       .type = request.type,
                       .name = table.NameOf(request.index),
                       .remedy = request.remedy,
                       .spelling = request.spelling,
                       .cell_type = table.TypeOf(request.index)};
    column.cell_type.marked = column.cell_type.marked && request.marked;
    chosen.push_back({request, std::move(column)});
  }
  if (table.Parts().empty()) return {};
  table.CheckHeader();

  std::vector<Layout> layouts;
  for (const Table::Part& part : table.Parts())
    layouts.push_back(table.LayoutOf(part, chosen, whole));
  AddFindings(table, InferTypes(table, layouts, options, chosen));
  if (output.keeps_types) SurveyTypes(table, layouts, options, output, chosen);
  CheckDerivations(chosen);
  for (size_t i = 0; i < layouts.size(); ++i) AddFile(table.Parts()[i], layouts[i]);

  std::vector<raw::Column> columns;
  columns.reserve(chosen.size());
  for (const ChosenColumn& settled : chosen) columns.push_back(AsDerived(settled));
  return columns;
}

void TablePlanner::AddFindings(const Table& table, const Findings& of_columns) {
  const Table::Part& first = table.Parts()[0];
  std::string& line =
      findings_.notes.emplace_back(fmt::format("{}: {}", first.file->name, first.shape.findings));
  for (const std::string& note : of_columns.notes) line += "; " + note;
  if (table.Parts().size() > 1)
    line += fmt::format("; and {}", Plural(table.Parts().size() - 1, "more file"));
  std::ranges::move(table.Doubts(), std::back_inserter(findings_.doubts));
  std::ranges::copy(of_columns.doubts, std::back_inserter(findings_.doubts));
}

void TablePlanner::AddFile(const Table::Part& part, const Layout& layout) {
  const auto index = static_cast<size_t>(part.file - files_.data());
  TablePlan::File& planned = plan_.files[index];
  planned.layout =
      static_cast<uint32_t>(std::ranges::find(plan_.layouts, layout) - plan_.layouts.begin());
  if (planned.layout == plan_.layouts.size()) plan_.layouts.push_back(layout);
  planned.first_row = part.shape.data_start;
}

}  // namespace faro
