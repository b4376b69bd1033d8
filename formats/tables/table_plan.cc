#include "formats/tables/table_plan.h"

#include "formats/tables/derived_rows.h"

namespace faro {

std::unique_ptr<Source> OpenRows(const TablePlan& plan, size_t file, const FileRange& range,
                                 bool is_sample, uint64_t memory) {
  if (file >= plan.files.size() || !plan.files[file].table) {
    throw FatalError("the job asks for the rows of " + range.path + ", which is in no table",
                     "open a raw::Table in the plan, and choose its columns");
  }
  const auto& [table, layout_number, first_row, end_of_rows] = plan.files[file];
  if (!first_row || (range.begin >= end_of_rows && end_of_rows != kEndOfFile))
    return std::make_unique<NoRows>();

  const FileRange rows{range.path, range.begin, std::min(range.end, end_of_rows)};
  return OpenDerivedRows({rows, *first_row, is_sample}, plan.layouts[layout_number],
                         plan.tables[*table], memory,
                         *table == 0 && !is_sample ? plan.guesses : std::span<const TypeGuess>());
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
