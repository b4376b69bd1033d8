#include "formats/tables/table_planner.h"

#include <faro/detail/patterns.h>
#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/tables/value_types.h"

namespace faro {

TablePlanner::TablePlanner(std::vector<TableFile> files, bool output_is_printed, TablePlan& plan)
    : files_(std::move(files)),
      is_opened_(files_.size()),
      output_is_printed_(output_is_printed),
      plan_(plan) {
  plan_.files.resize(files_.size());
}

raw::TableInfo TablePlanner::Open(const raw::TableChoice& choice, const TableOptions& options) {
  const auto number = static_cast<uint32_t>(tables_.size());
  std::vector<size_t> numbers;
  std::vector<const TableFile*> chosen;
  for (size_t i = 0; i < files_.size(); ++i) {
    const auto matches = [&](const std::string& pattern) {
      return detail::MatchesPath(pattern, files_[i].path);
    };
    if (is_opened_[i] || files_[i].label != choice.label || !matches(choice.pattern) ||
        std::ranges::any_of(choice.except, matches))
      continue;
    is_opened_[i] = true;
    if (choice.label.empty() || choice.label == raw::kJobInput) plan_.files[i].table = number;
    numbers.push_back(i);
    chosen.push_back(&files_[i]);
  }
  std::set<std::string> expected;
  for (const std::string& name : choice.expected) {
    if (name.find_first_not_of("0123456789") != std::string::npos) expected.insert(Fold(name));
  }
  tables_.push_back({Table(chosen, options, std::move(expected)), options, choice, numbers});
  plan_.tables.emplace_back();
  return InfoOf(number);
}

raw::OutputOptions TablePlanner::LikeInput(const Opened& opened) const {
  if (opened.table.Files().empty()) {
    const bool is_json = opened.options.format == "jsonl" ||
                         (!files_.empty() && FormatSuffixOf(files_[0].name) == "jsonl");
    return {is_json ? "jsonl" : "csv"};
  }
  const auto& [input, format, shape] = opened.table.Files()[0];
  if (format->as_text.empty())
    return {shape.format, shape.dialect.delimiter, shape.dialect.quoting};
  const bool as_text = format->write == nullptr || output_is_printed_ || format->is_internal;
  return {std::string(as_text ? format->as_text : format->name)};
}

raw::TableInfo TablePlanner::InfoOf(uint32_t number) const {
  const Opened& opened = tables_.at(number);
  const Table& table = opened.table;
  raw::TableInfo info{.number = number,
                      .like_input = LikeInput(opened),
                      .has_rows = !table.Files().empty(),
                      .has_headings = table.HasHeader()};
  const bool is_text = info.has_rows && !table.Files()[0].format->keeps_types;
  info.like_input_as_text = is_text ? info.like_input : raw::OutputOptions{"csv"};
  for (uint32_t column = 0; column < table.Width(); ++column)
    info.names.push_back(table.NameOf(column));
  if (info.has_headings) info.headings = table.Headings();
  return info;
}

std::tuple<uint32_t, raw::TableInfo> TablePlanner::Require(uint32_t table, std::string_view column,
                                                           std::string_view purpose) {
  const uint32_t index = tables_.at(table).table.Require(column, purpose);
  return {index, InfoOf(table)};
}

std::tuple<std::vector<uint32_t>, raw::TableInfo> TablePlanner::WholeRow(uint32_t table,
                                                                         raw::RowShape shape) {
  std::vector<uint32_t> whole = tables_.at(table).table.WholeRow(shape);
  return {std::move(whole), InfoOf(table)};
}

std::vector<raw::Column> TablePlanner::Infer(uint32_t number,
                                             const std::vector<raw::ColumnRequest>& requests) {
  Opened& opened = tables_.at(number);
  const Table& table = opened.table;
  opened.is_inferred = true;
  std::vector<ChosenColumn> chosen;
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
    if (column.cell_type.kind != CellKind::kRow) column.nulls = opened.options.nulls;
    const CellForm form = column.cell_type.form;
    chosen.push_back({request, std::move(column), form});
  }
  if (table.Files().empty()) return {};
  table.CheckHeader();
  InferReadings(table, opened.options, chosen, opened.findings);
  const bool may_guess = opened.choice.may_guess_types && number == 0;
  InferValueTypes(table, opened.options, chosen, opened.findings,
                  may_guess ? &plan_.guesses : nullptr);
  std::vector<raw::Column> columns;
  for (ChosenColumn& settled : chosen) {
    if (settled.column.type == ColumnType::kDate)
      settled.column.input_zone = opened.options.input_zone;
    columns.push_back(std::move(settled.column));
  }
  return columns;
}

std::vector<raw::Column> TablePlanner::Choose(uint32_t number,
                                              const std::vector<raw::ColumnRequest>& requests,
                                              std::vector<raw::Column> settled, bool whole) {
  Opened& opened = tables_.at(number);
  if (settled.size() != requests.size()) settled = Infer(number, requests);
  opened.is_chosen = true;
  for (const size_t file : opened.files) plan_.files[file].table = number;
  if (opened.table.Files().empty()) return {};
  std::vector<ChosenColumn>& chosen = plan_.tables[number];
  for (size_t i = 0; i < requests.size(); ++i) {
    chosen.push_back({requests[i], settled[i], opened.table.TypeOf(requests[i].index).form});
    std::ignore = Derivation(chosen.back());
    settled[i] = AsDerived(chosen.back());
  }
  if (number == 0) PlaceGuesses(requests);
  for (const Table::File& file : opened.table.Files())
    AddFile(file, opened.table.LayoutOf(file, chosen, whole));
  return settled;
}

// The type of a column that is not read decides nothing.
void TablePlanner::PlaceGuesses(const std::vector<raw::ColumnRequest>& chosen) {
  for (TypeGuess& guess : std::exchange(plan_.guesses, {})) {
    const auto found =
        std::ranges::find(chosen, guess.guessed.request.index, &raw::ColumnRequest::index);
    if (found == chosen.end()) continue;
    guess.guessed.column.cell = static_cast<uint32_t>(found - chosen.begin());
    plan_.guesses.push_back(std::move(guess));
  }
}

void TablePlanner::AddFile(const Table::File& file, const Layout& layout) {
  TablePlan::File& planned = plan_.files[static_cast<size_t>(file.input - files_.data())];
  planned.layout =
      static_cast<uint32_t>(std::ranges::find(plan_.layouts, layout) - plan_.layouts.begin());
  if (planned.layout == plan_.layouts.size()) plan_.layouts.push_back(layout);
  planned.first_row = file.shape.data_start;
  planned.end_of_rows = file.shape.data_end;
  if (std::ranges::count(layout.folder_cells, "", &std::pair<uint32_t, std::string>::second) != 0)
    planned.name = file.input->name;
}

std::string TablePlanner::NoteOn(const Opened& opened) const {
  const std::vector<Table::File>& files = opened.table.Files();
  if (files.empty()) {
    if (!opened.choice.label.empty() && !opened.files.empty())
      return files_[opened.files[0]].name + " has no rows";
    return opened.choice.pattern == "*" ? "the input has no rows"
                                        : "the input has no rows in " + opened.choice.pattern;
  }
  std::string line = fmt::format("{}: {}", files[0].input->name, files[0].shape.findings);
  for (const std::string& note : opened.findings.notes) line += "; " + note;
  if (files.size() > 1) line += fmt::format("; and {}", Plural(files.size() - 1, "more file"));
  const auto footers = std::ranges::count_if(
      std::span(files).subspan(1),
      [](const Table::File& file) { return file.shape.data_end != kEndOfFile; });
  if (footers != 0) line += fmt::format(", {} of them without totals or notes at the end", footers);
  return line;
}

Findings TablePlanner::Conclude(bool is_all) const {
  Findings all;
  for (const Opened& opened : tables_) {
    if (!opened.is_inferred) continue;
    all.notes.push_back(NoteOn(opened));
    std::ranges::move(opened.table.Doubts(), std::back_inserter(all.doubts));
    std::ranges::copy(opened.findings.doubts, std::back_inserter(all.doubts));
    all.has_seen_rows = all.has_seen_rows || opened.findings.has_seen_rows;
    all.follows_pattern = all.follows_pattern || opened.findings.follows_pattern;
  }
  if (is_all && all.has_seen_rows && !all.follows_pattern &&
      !tables_[0].options.time_formats.empty()) {
    all.doubts.push_back(
        {"--time-format fits no column that is read as numbers or dates, and had no effect",
         "correct its pattern, or leave it out"});
  }
  return all;
}

std::vector<std::string> TablePlanner::ChosenLabels() const {
  std::vector<std::string> labels;
  for (const Opened& opened : tables_) {
    if (opened.is_chosen && !opened.choice.label.empty()) labels.push_back(opened.choice.label);
  }
  return labels;
}

}  // namespace faro
