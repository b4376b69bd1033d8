#include "query/plan/catalog.h"

#include <ranges>

namespace faro::query {

raw::Table& Catalog::Open(const raw::TableChoice& choice) {
  raw::Table& table = tables_.emplace_back(host_, choice);
  std::ignore = table.Infer({});  // So that the user is told of it, even if no column is read.
  return table;
}

AttributeId Catalog::OfInput(uint32_t table, uint32_t index) {
  const auto [known, is_new] =
      of_inputs_.try_emplace({table, index}, static_cast<AttributeId>(attributes_.size()));
  if (is_new) {
    const raw::TableInfo& info = tables_.at(table).Info();
    attributes_.push_back(
        {info.names.at(index), info.headings.empty() ? "" : info.headings.at(index), known->first});
  }
  return known->second;
}

AttributeId Catalog::AddComputed(std::string name, std::string heading, const TypeRule& rule,
                                 const raw::ColumnRequest& argument, const Column& column) {
  Column unsurveyed = column;
  unsurveyed.value_type = column.cell_type;
  const AttributeId id = AddDeclared(std::move(name), std::move(heading), rule.of(unsurveyed));
  if (column.name.empty() || argument.bucket != raw::TimeUnit::kNone) return id;
  Attribute& added = attributes_[id];
  std::tie(added.rule, added.argument, added.argument_column) = std::tuple(&rule, argument, column);
  if (rule.source == TypeRule::Source::kSameCells &&
      added.cell_type == AsItIs(argument.index).cell_type)
    added.origin = attributes_[argument.index].origin;
  return id;
}

AttributeId Catalog::AddDeclared(std::string name, std::string heading, CellType type) {
  attributes_.push_back(
      {.name = std::move(name), .heading = std::move(heading), .cell_type = std::move(type)});
  return static_cast<AttributeId>(attributes_.size() - 1);
}

void Catalog::GiveKind(AttributeId id, CellKind kind) {
  if (const auto& origin = attributes_.at(id).origin) given_[*origin] = kind;
}

std::optional<CellKind> Catalog::GivenKind(AttributeId id) const {
  const auto& origin = attributes_.at(id).origin;
  const auto found = origin ? given_.find(*origin) : given_.end();
  return found != given_.end() ? std::optional(found->second) : std::nullopt;
}

const Column& Catalog::AsItIs(AttributeId id) {
  if (!as_they_are_.contains(id))
    as_they_are_[id] = Infer({{.index = id, .takes_binary = true}})[0];
  return as_they_are_[id];
}

std::vector<Column> Catalog::Infer(std::vector<raw::ColumnRequest> requests) {
  std::vector<Column> columns(requests.size());
  std::map<uint32_t, std::vector<size_t>> by_table;
  for (size_t i = 0; i < requests.size(); ++i) {
    const raw::ColumnRequest& request = requests[i];
    const Attribute& attribute = attributes_.at(request.index);
    if (attribute.origin) {
      by_table[attribute.origin->table].push_back(i);
      continue;
    }
    columns[i] = {.type = request.type, .remedy = request.remedy, .cell_type = attribute.cell_type};
    ReadAsDeclared(request, columns[i]);
    columns[i].value_type = columns[i].cell_type;
  }
  for (const auto& [table, places] : by_table) {
    std::vector<raw::ColumnRequest> own;
    for (const size_t place : places) {
      raw::ColumnRequest& request = own.emplace_back(requests[place]);
      request.index = attributes_[request.index].origin.value_or(Attribute::Origin()).index;
    }
    for (size_t i = 0; Column & column : tables_.at(table).Infer(own))
      columns[places[i++]] = std::move(column);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].cell = static_cast<uint32_t>(i);
    columns[i].name = attributes_[requests[i].index].name;
  }
  return columns;
}

// NOLINTBEGIN(misc-no-recursion): each goes back by one stage.
CellType Catalog::TypeOfOpenNumber(const Attribute& attribute, raw::ColumnRequest::Typing typing) {
  const auto& [by_samples, sources] = *attribute.open_number;
  std::vector<raw::ColumnRequest> requests;
  requests.reserve(sources.size());
  for (const auto& source : sources) requests.push_back(source.request);
  CellType type = attribute.cell_type;
  type.kind = by_samples.kind;
  int places = by_samples.places;
  for (size_t i = 0; const CellType& own : ValueTypes(std::move(requests), typing)) {
    if (own.kind != CellKind::kInteger && own.kind != CellKind::kDecimal)
      return attribute.cell_type;
    type.kind = std::max(type.kind, own.kind);
    places += std::max(own.places - sources[i].places, 0) * sources[i].uses;
    ++i;
  }
  type.places = static_cast<uint8_t>(std::min<int>(places, kUsualPrecision));
  return type;
}

std::vector<CellType> Catalog::ValueTypes(std::vector<raw::ColumnRequest> requests,
                                          raw::ColumnRequest::Typing typing) {
  // Each request goes back to the column that decides it, and then forward again by the rules.
  std::vector<std::vector<const Attribute*>> chains(requests.size());
  for (size_t i = 0; i < requests.size(); ++i) {
    raw::ColumnRequest& request = requests[i];
    for (const Attribute* link = &attributes_.at(request.index);
         link->rule != nullptr && link->rule->source != TypeRule::Source::kNone;
         link = &attributes_.at(request.index)) {
      chains[i].push_back(link);
      if (link->rule->source == TypeRule::Source::kValues) request = link->argument;
      request.index = link->argument.index;
    }
    request.typing = typing;
    request.given_kind = GivenKind(request.index).value_or(request.given_kind);
    request.takes_binary = true;
    request.keeps_nulls = false;
  }
  std::vector<CellType> types;
  for (size_t i = 0; const Column& column : Infer(requests)) {
    const Attribute& root = attributes_.at(requests[i].index);
    CellType& type =
        types.emplace_back(root.open_number ? TypeOfOpenNumber(root, typing) : column.value_type);
    const std::vector<const Attribute*>& chain = chains[i++];
    for (const Attribute* link : std::views::reverse(chain)) {
      Column argument = link->argument_column;
      argument.value_type = std::move(type);
      type = link->rule->of(argument);
      if (link->cell_type.form != CellForm::kBinary) type = AsText(std::move(type));
    }
  }
  return types;
}
// NOLINTEND(misc-no-recursion)

}  // namespace faro::query
