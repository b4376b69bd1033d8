#include "formats/values/row_deriver.h"

#include "formats/values/typed_cell.h"

namespace faro {
namespace {

bool HasTest(const raw::ColumnRequest& request) {
  return request.test.op != raw::CellTest::Operator::kNone;
}

// Whose clocks tell a column's days, or empty for UTC.
std::string ZoneOf(const ChosenColumn& chosen) {
  if (!chosen.request.time_zone.empty()) return chosen.request.time_zone;
  const std::string& own = chosen.column.cell_type.kind == CellKind::kZonedTime
                               ? chosen.column.cell_type.zone
                               : chosen.column.input_zone;
  return own == "UTC" || own == "+00:00" ? "" : own;
}

raw::Column AsBucketed(const ChosenColumn& chosen) {
  using enum CellKind;
  const raw::Column& column = chosen.column;
  if (chosen.request.bucket == raw::TimeUnit::kNone) return column;
  CellType type{kDate, CellForm::kText};
  if (!Period::Of(chosen.request).IsOfDays()) {
    type.zone = ZoneOf(chosen);
    type.kind = type.zone.empty() ? kTime : kZonedTime;
  }
  return {.cell = column.cell,
          .type = ColumnType::kDate,
          .name = column.name,
          .cell_type = type,
          .value_type = type};
}

}  // namespace

raw::Column AsDerived(const ChosenColumn& chosen) {
  if (!HasTest(chosen.request) || chosen.request.test.filters) return AsBucketed(chosen);
  return {.cell = chosen.column.cell,
          .type = ColumnType::kNumber,
          .name = chosen.column.name,
          .cell_type = {CellKind::kInteger, CellForm::kText}};
}

Derivation::Derivation(const ChosenColumn& chosen)
    : chosen_(chosen),
      prints_(chosen.source_form == CellForm::kBinary && !IsBinary(chosen.column)) {
  const raw::ColumnRequest& request = chosen.request;
  if (request.bucket != raw::TimeUnit::kNone) bucket_.emplace(Period::Of(request), ZoneOf(chosen));
  if (HasTest(request)) condition_.emplace(request.test, AsBucketed(chosen), ZoneOf(chosen));
}

bool Derivation::Filters(const ChosenColumn& chosen) {
  return HasTest(chosen.request) && chosen.request.test.filters;
}

bool Derivation::IsNeeded(const ChosenColumn& chosen) {
  const raw::ColumnRequest& request = chosen.request;
  return HasTest(request) || request.bucket != raw::TimeUnit::kNone ||
         request.form != raw::ColumnRequest::Form::kText ||
         (!chosen.column.nulls.empty() && !request.keeps_nulls) ||
         (chosen.source_form == CellForm::kBinary && !IsBinary(chosen.column));
}

Cell Derivation::Printed(Cell cell, size_t row) const {
  if (cell.size == 0) return cell;
  char* const room = rooms_.Data() + row * kLongestValueText;
  return Cell::Of({room, PrintValue(room, chosen_.column.cell_type, cell.data)});
}

bool Derivation::IsNullMarker(Cell cell, size_t row) const {
  const std::string_view text = (IsBinary(chosen_.column) ? Printed(cell, row) : cell).View();
  return std::ranges::any_of(chosen_.column.nulls,
                             [&, trimmed = Trim(text)](const std::string& null) {
                               return null == trimmed || null == text;
                             });
}

bool Derivation::Apply(Cell& cell, size_t row, CellReader& reader) {
  const raw::ColumnRequest& request = chosen_.request;
  const raw::Column& column = chosen_.column;
  char* const room = rooms_.Data() + row * kLongestValueText;
  const auto become = [&](std::string_view text) {
    cell = Cell::Of({room, raw::Copy(room, text)});
  };
  if (prints_) cell = Printed(cell, row);
  if (!column.nulls.empty() && !request.keeps_nulls && IsNullMarker(cell, row)) become("");
  if (bucket_) become(BucketOf(cell.View(), reader));
  if (condition_) {
    const bool holds = condition_->Holds(cell, reader);
    if (!request.time_zone.empty() && !bucket_ && column.type == ColumnType::kDate &&
        request.test.op >= raw::CellTest::Operator::kLess && !IsMissing(column, cell))
      CheckedClock(cell.View(), reader);
    if (request.test.filters && !holds) return false;
    if (!request.test.filters) become(holds ? "1" : "");
  }
  if (request.form != raw::ColumnRequest::Form::kText) {
    const std::optional<uint64_t> value = ReadTypedCell(reader, request, column, cell.View());
    detail::Store(room, value.value_or(0));
    cell = {room, value ? sizeof *value : 0};
  }
  return true;
}

CellReader::Clock Derivation::CheckedClock(std::string_view cell, CellReader& reader) const {
  const CellReader::Clock clock = reader.ClockOf(chosen_.column, cell);
  if (clock == CellReader::Clock::kLocal)
    reader.DoubtLocalTime(chosen_.column, chosen_.request.time_zone);
  return clock;
}

std::string_view Derivation::BucketOf(std::string_view cell, CellReader& reader) {
  const raw::Column& column = chosen_.column;
  int64_t seconds = 0;
  ShortNumber number;
  if (IsBinary(column) && !cell.empty() && IsInfiniteTime(column.cell_type, cell.data()))
    return cell.back() < 0 ? "-infinity" : "infinity";
  if (IsBinary(column) ? ReadShort(column, cell, number)
                       : HasFastPath(column) && moments_(cell, number)) {
    seconds = WholeSeconds(number);
  } else if (const std::optional<Number> read = reader.Read(column, cell)) {
    seconds = WholeSeconds(*read);
  } else {
    return "";
  }
  if (!bucket_) return "";
  return !bucket_->HasZone() || CheckedClock(cell, reader) != CellReader::Clock::kDate
             ? bucket_->Of(seconds)
             : bucket_->OfDate(seconds);
}

bool Derivation::RuleOut(const Cell* cells, size_t stride, std::span<uint8_t> may_pass) const {
  return condition_ && !prints_ && !bucket_ && chosen_.column.nulls.empty() &&
         condition_->RuleOut(cells, stride, may_pass) &&
         chosen_.request.form == raw::ColumnRequest::Form::kText;
}

bool Derivation::ApplyToAll(Cell* cells, size_t stride, size_t count, CellReader& reader) {
  const raw::Column& column = chosen_.column;
  if (condition_ || chosen_.request.form != raw::ColumnRequest::Form::kText) return false;
  if (!bucket_) {
    for (size_t row = 0; row < count; ++row) Apply(cells[row * stride], row, reader);
    return true;
  }
  if (prints_ || !column.nulls.empty() || bucket_->HasZone()) return false;
  std::array<ShortNumber, raw::kBatchRecords> times;
  ReadShorts(column, cells, stride, std::span(times).first(count));
  char* room = rooms_.Data();
  for (size_t row = 0; row < count; ++row, cells += stride) {
    if (cells->IsNull()) continue;
    if (times[row].places == kNotShort ||
        (IsBinary(column) && IsInfiniteTime(column.cell_type, cells->data)))
      return false;
    const std::string_view text = bucket_->Of(WholeSeconds(times[row]));
    *cells = {room, text.size()};
    room = raw::Copy(room, text);
  }
  return true;
}

bool Derivation::MayPass(Cell cell) try {
  CellReader reader;
  return Apply(cell, 0, reader);
} catch (const Error&) {
  return true;  // The rows will say what is wrong.
}

bool Derivation::MayPassBetween(Cell least, Cell most) {
  const raw::Column& column = chosen_.column;
  // Bounds are of use only if the column is read in the order that its file has for it.
  const bool is_in_order = IsReadAsText(column.type) ? column.type == ColumnType::kText &&
                                                           column.cell_type.kind == CellKind::kText
                                                     : IsBinary(column);
  return !is_in_order || bucket_ || !condition_ || condition_->MayHoldBetween(least, most);
}

// Filters come first, so that a row which is left out need not fit the other columns.
RowDeriver::RowDeriver(const std::vector<ChosenColumn>& columns) {
  for (const bool filters : {true, false}) {
    for (const ChosenColumn& chosen : columns) {
      if (Derivation::IsNeeded(chosen) && Derivation::Filters(chosen) == filters)
        derivations_.emplace_back(chosen);
    }
  }
}

std::optional<size_t> RowDeriver::DeriveAll(const raw::Rows& rows, raw::Record* texts,
                                            Cell* cells) {
  if (rows.count == 0) return 0;
  const std::span flags = std::span(may_pass_).first(rows.count);
  std::ranges::fill(flags, 1);
  bool is_sure = true;
  for (const Derivation& derivation : derivations_) {
    if (derivation.Filters())
      is_sure &= derivation.RuleOut(rows.cells + derivation.Place(), rows.width, flags);
  }
  if (!is_sure) return std::nullopt;

  size_t count = 0;
  if (std::ranges::find(flags, 0) == flags.end()) {
    count = rows.count;
    std::copy_n(rows.texts, count, texts);
    std::copy_n(rows.cells, count * rows.width, cells);
  } else {
    std::array<uint16_t, raw::kBatchRecords> passing;
    for (size_t row = 0; row < rows.count; count += flags[row++])
      passing[count] = static_cast<uint16_t>(row);
    for (size_t i = 0; i < count; ++i) texts[i] = rows.texts[passing[i]];
    for (size_t column = 0; column < rows.width; ++column) {
      for (size_t i = 0; i < count; ++i) cells[i * rows.width + column] = rows[passing[i]][column];
    }
  }
  for (Derivation& derivation : derivations_) {
    if (!derivation.Filters() &&
        !derivation.ApplyToAll(cells + derivation.Place(), rows.width, count, reader_))
      return std::nullopt;
  }
  return count;
}

}  // namespace faro
