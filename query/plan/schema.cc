#include "query/plan/schema.h"

#include <fmt/format.h>

#include "formats/columns/widening.h"

namespace faro::query {
namespace {

std::string DescribeReading(const Column& column, CellKind kind) {
  std::string text = "inferred from the first rows";
  if (kind == CellKind::kText && column.type == ColumnType::kNumber)
    text += ", where it has numbers and also codes such as 007";
  if (IsNumeric(kind) && column.mark == DecimalMark::kComma) text += ", with a decimal comma";
  if (!HasDate(kind)) return text;
  if (!column.time_formats.empty())
    return fmt::format("{}, by {}", text, fmt::join(column.time_formats, " or "));
  if (column.date_order == DateOrder::kUnsettled) return text;
  return text + (column.date_order == DateOrder::kDayFirst ? ", day first" : ", month first");
}

}  // namespace

proto::Schema SchemaOf(const std::vector<AttributeId>& columns, Catalog& catalog) {
  using Typing = raw::ColumnRequest::Typing;
  std::vector<raw::ColumnRequest> requests;
  for (const AttributeId id : columns) {
    const bool is_declared = IsDeclared(catalog.AsItIs(id).cell_type);
    requests.push_back({.index = id,
                        .guess = is_declared ? raw::ColumnRequest::Guess::kNone
                                             : raw::ColumnRequest::Guess::kLoosely});
  }
  const std::vector<Column> readings = catalog.Infer(requests);
  proto::Schema schema;
  for (size_t i = 0; CellType & type : catalog.ValueTypes(requests, Typing::kSample)) {
    const AttributeId id = columns[i];
    const Column& reading = readings[i++];
    const std::optional<CellKind> given = catalog.GivenKind(id);
    if (type.kind == CellKind::kJson) type = catalog.ValueTypes({{id}}, Typing::kOperand)[0];
    if (given && !(given == CellKind::kTime && IsTimestamp(type.kind))) type.kind = *given;
    proto::Schema::Column& column = *schema.add_columns();
    column.set_name(catalog[id].name);
    column.set_type(NameOfType(type));
    column.set_kind(static_cast<uint32_t>(type.kind));
    column.set_source(given                           ? "given by --types"
                      : !catalog[id].origin           ? "computed"
                      : IsDeclared(reading.cell_type) ? "declared by the file"
                                                      : DescribeReading(reading, type.kind));
  }
  return schema;
}

}  // namespace faro::query
