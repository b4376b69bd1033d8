#include "formats/tables/table_plan.h"

#include "formats/tables/derived_rows.h"

namespace faro {

namespace {

// Nothing if it has no rows.
std::optional<RowRange> RowsIn(const TablePlan& plan, size_t file, const FileRange& range) {
  if (file >= plan.files.size() || !plan.files[file].table) {
    throw FatalError("the job asks for the rows of " + range.path + ", which is in no table",
                     "open a raw::Table in the plan, and choose its columns");
  }
  const auto& [table, layout, first_row, end_of_rows, name] = plan.files[file];
  if (!first_row || (range.begin >= end_of_rows && end_of_rows != kEndOfFile)) return std::nullopt;
  const bool is_cut = range.begin != 0 || range.end != kEndOfFile;
  return RowRange{{range.path, range.begin, std::min(range.end, end_of_rows)},
                  *first_row,
                  false,
                  is_cut && plan.guesses_row_starts,
                  {},
                  {},
                  name};
}

}  // namespace

std::unique_ptr<Source> OpenRows(const TablePlan& plan, size_t file, const FileRange& range,
                                 uint64_t memory) {
  std::optional<RowRange> rows = RowsIn(plan, file, range);
  if (!rows) return std::make_unique<NoRows>();
  const uint32_t table = plan.files[file].table.value_or(0);
  return OpenDerivedRows(std::move(*rows), plan.layouts[plan.files[file].layout],
                         plan.tables[table], memory,
                         table == 0 ? plan.guesses : std::span<const TypeGuess>());
}

std::unique_ptr<Source> OpenSampleRows(const TablePlan& plan, size_t file, const FileRange& range,
                                       std::span<const uint32_t> cells, uint64_t memory) {
  std::optional<RowRange> rows = RowsIn(plan, file, range);
  if (!rows) return std::make_unique<NoRows>();
  rows->is_sample = true;
  rows->guesses_start = false;
  const uint32_t table = plan.files[file].table.value_or(0);
  const Layout& layout = plan.layouts[plan.files[file].layout];
  if (table == 0 && !cells.empty() && layout.folder_cells.empty()) {
    for (const ChosenColumn& chosen : plan.tables[table]) {
      if (std::ranges::count(cells, chosen.column.cell) == 0 && !Derivation::Filters(chosen))
        rows->unwanted.insert(chosen.column.cell);
    }
  }
  return OpenDerivedRows(std::move(*rows), layout, plan.tables[table], memory);
}

void ConfirmRowStart(const TablePlan& plan, size_t file, const FileRange& range, uint64_t memory) {
  const std::optional<RowRange> rows = RowsIn(plan, file, range);
  if (!rows || !rows->guesses_start) return;
  const Layout& layout = plan.layouts[plan.files[file].layout];
  if (const auto confirm = FindTableFormat(layout.format)->confirm_start)
    confirm(*rows, layout, memory);
}

std::string RowAsText(const TablePlan& plan, size_t file, std::span<const Cell> row) {
  const std::vector<ChosenColumn>& columns = plan.tables.at(plan.files.at(file).table.value_or(0));
  std::string text;
  std::array<char, kLongestValueText> value{};
  for (size_t i = 0; i < row.size(); ++i) {
    const CellType type = AsDerived(columns[i]).cell_type;
    const bool is_binary = type.form == CellForm::kBinary && row[i].size != 0 &&
                           columns[i].request.form == raw::ColumnRequest::Form::kText;
    text.append(i == 0 ? "" : "\t");
    text += is_binary ? std::string_view(value.data(), PrintValue(value.data(), type, row[i].data))
                      : row[i].View();
  }
  return text;
}

}  // namespace faro
