#include "formats/tables/value_types.h"

#include <deque>

#include "formats/columns/types.h"
#include "formats/tables/scan.h"

namespace faro {

void InferValueTypes(const Table& table, const TableOptions& options,
                     std::vector<ChosenColumn>& columns, Findings& findings,
                     std::vector<TypeGuess>* guesses) {
  std::deque<TypeCounts> all;
  std::vector<ChosenColumn*> open;
  std::vector<ChosenColumn> scanned;
  for (ChosenColumn& chosen : columns) {
    Column& column = chosen.column;
    using enum raw::ColumnRequest::Typing;
    const auto typing = chosen.request.typing;
    if (typing == kNone) continue;
    if (IsDeclared(column.cell_type) || column.cell_type.kind == CellKind::kRow ||
        (typing == kStoredAsJson && column.cell_type.form == CellForm::kJson)) {
      column.value_type = column.cell_type;
      continue;
    }
    if (IsReadAsText(column.type) && column.cell_type.form != CellForm::kJson) {
      const bool has_semicolons = table.Files()[0].shape.dialect.delimiter == ';';
      column.mark =
          options.mark.value_or(has_semicolons ? DecimalMark::kComma : DecimalMark::kPoint);
    }
    all.emplace_back(chosen);
    open.push_back(&chosen);
    scanned.push_back(chosen);
  }
  uint64_t seen = 0;
  const auto is_open = [&] {
    return std::ranges::any_of(
        all, [&](const TypeCounts& counts) { return counts.WantsMore(seen < kRowsForTypes); });
  };
  const auto is_enough = [&] { return guesses != nullptr && seen == kRowsForGuess; };
  if (is_open()) {
    ScanRows(table, std::move(scanned), options.memory, [&](const ScannedRow& row) {
      for (size_t i = 0; i < all.size(); ++i) {
        if (all[i].WantsMore(seen < kRowsForTypes)) all[i].See(row.cells[i]);
        if (auto& doubt = all[i].Ambiguity(); doubt && doubt->path.empty())
          std::tie(doubt->path, doubt->offset) = std::pair(row.file->path, row.offset);
      }
      ++seen;
      return is_open() && !is_enough();
    });
  }
  for (size_t i = 0; i < all.size(); ++i) {
    ChosenColumn& chosen = *open[i];
    chosen.column.value_type = all[i].Type();
    if (is_enough() && all[i].WantsMore(false)) guesses->push_back({chosen, all[i].Evidence()});
    if (const auto& doubt = all[i].Ambiguity(); doubt &&
                                                chosen.column.value_type.kind == CellKind::kText &&
                                                chosen.request.given_kind == CellKind::kUnknown)
      findings.doubts.push_back(*doubt);
  }
}

}  // namespace faro
