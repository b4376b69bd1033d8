#include "query/plan/conditions.h"

#include <fmt/format.h>

namespace faro::query {
namespace {

using Comparison = raw::CellTest::Operator;

// A test reads its value as a cell of the column would be read, and SQL does not.
bool IsReadAlike(const expressions::Syntax& literal, const expressions::Instruction& load) {
  using enum expressions::Syntax::Kind;
  if (IsNumeric(load.type.kind)) {
    return literal.kind == kNumber && literal.text.find_first_of("eE") == std::string::npos &&
           (literal.text.find('.') == std::string::npos || SureMark(load.column) == '.') &&
           !literal.text.ends_with('.');
  }
  if (literal.kind != kString || literal.text.empty()) return false;
  if (load.type.kind == CellKind::kText)
    return !IsDeclared(load.column.cell_type) || load.column.cell_type.kind == CellKind::kText;
  ShortNumber seconds;
  raw::ByteBuilder padded;
  padded.Add(literal.text);
  return HasDate(load.type.kind) && load.column.time_formats.empty() &&
         IsoMomentParser()(padded.View(), seconds);
}

// A literal may have its type before it, as in date '2024-03-01'.
const expressions::Syntax& WithoutType(const expressions::Syntax& value) {
  const bool is_typed =
      value.IsCall("cast") && value.arguments[0].kind == expressions::Syntax::Kind::kString &&
      (value.arguments[1].text == "timestamp" ||
       (value.arguments[1].text == "date" && value.arguments[0].text.size() == 10));
  return is_typed ? value.arguments[0] : value;
}

}  // namespace

TestSpec ParseCondition(const ColumnNames& names, const std::string& condition) {
  if (const std::optional<TestSpec> spec = ParseTest(names, condition, "a condition")) return *spec;
  throw UsageError(fmt::format("the condition {} compares nothing", ShellQuote(condition)),
                   "write 'COLUMN OP VALUE' with = != < <= > >= ~ or !~, in quotes, since the "
                   "shell takes < and > itself");
}

std::vector<const expressions::Syntax*> Conjuncts(const expressions::Syntax& condition) {
  std::vector<const expressions::Syntax*> parts;
  for (std::vector open = {&condition}; !open.empty();) {
    const expressions::Syntax* const part = open.back();
    open.pop_back();
    if (part->IsCall("and")) {
      open.insert(open.end(), {&part->arguments[1], part->arguments.data()});
    } else {
      parts.push_back(part);
    }
  }
  return parts;
}

std::vector<TestSpec> AsTests(const Expression& expression, const expressions::Syntax& part,
                              Catalog& catalog, const BindOptions& options, const Scope& scope) {
  static const std::map<std::string, std::vector<Comparison>> kComparisons = {
      {"=", {Comparison::kEqual}},    {"<", {Comparison::kLess}},
      {"<=", {Comparison::kAtMost}},  {">", {Comparison::kGreater}},
      {">=", {Comparison::kAtLeast}}, {"between", {Comparison::kAtLeast, Comparison::kAtMost}}};
  if (part.kind != expressions::Syntax::Kind::kCall || !kComparisons.contains(part.text) ||
      part.arguments.size() != kComparisons.at(part.text).size() + 1)
    return {};
  const std::optional<std::string> name = expressions::DottedName(part.arguments[0]);
  const std::optional<AttributeId> id = name ? scope.Names().find(*name) : std::nullopt;
  const auto is_literal = [](const expressions::Syntax& value) {
    return WithoutType(value).kind == expressions::Syntax::Kind::kNumber ||
           WithoutType(value).kind == expressions::Syntax::Kind::kString;
  };
  if (!id || !catalog[*id].origin ||
      !std::ranges::all_of(std::span(part.arguments).subspan(1), is_literal))
    return {};

  // Compiling it on its own tells how it would read the column.
  RowPlan rows;
  Binder binder(catalog, options, rows);
  Calculation plan;
  uint32_t instruction = CalculationBuilder(catalog, binder, plan).Filter(expression, part, scope);
  while (!plan.program[instruction].arguments.empty())
    instruction = plan.program[instruction].arguments[0];
  const expressions::Instruction& load = plan.program[instruction];
  const ColumnType type = IsNumeric(load.type.kind) ? ColumnType::kNumber
                          : HasDate(load.type.kind) ? ColumnType::kDate
                                                    : ColumnType::kText;
  std::vector<TestSpec> tests;
  for (const Comparison comparison : kComparisons.at(part.text)) {
    const expressions::Syntax& literal = WithoutType(part.arguments[tests.size() + 1]);
    if (!IsReadAlike(literal, load)) return {};
    tests.push_back({{*id, type}, {comparison, literal.text}});
  }
  return tests;
}

}  // namespace faro::query
