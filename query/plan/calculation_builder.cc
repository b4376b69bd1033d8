#include "query/plan/calculation_builder.h"

#include <fmt/format.h>

namespace faro::query {
namespace {

using expressions::Instruction;
using expressions::Mistake;
using expressions::Reading;
using expressions::Syntax;

// Each has a value for every row of a batch.
constexpr size_t kMostInstructions = 3 * expressions::kMostOperations;

auto WithCarets(std::string_view title, std::string_view text, auto action) {
  try {
    return action();
  } catch (const Mistake& mistake) {
    throw expressions::WithCaret(mistake, text, title);
  }
}

Instruction LoadOf(Column column, CellType type) {
  return {.kind = Instruction::Kind::kColumn,
          .type = std::move(type),
          .text = column.name,
          .column = std::move(column)};
}

// For each instruction: how often the open numbers of each load go into it.
std::vector<std::map<uint32_t, int>> CountOpenCells(const expressions::Program& program) {
  std::vector<std::map<uint32_t, int>> uses(program.size());
  for (uint32_t i = 0; i < program.size(); ++i) {
    if (!expressions::IsOpen(program[i].type)) continue;
    if (program[i].kind == Instruction::Kind::kColumn) uses[i][i] = 1;
    for (const uint32_t argument : program[i].arguments) {
      for (const auto& [load, count] : uses[argument])
        uses[i][load] = std::min<int>(uses[i][load] + count, kUsualPrecision);
    }
  }
  return uses;
}

// A list of nothing but nulls has to be stored as something.
CellType Storable(CellType type) {  // NOLINT(misc-no-recursion)
  if (type.kind == CellKind::kNull) type.kind = CellKind::kText;
  if (type.kind == CellKind::kList) type.children[0] = AsText(Storable(type.children[0]));
  return type;
}

}  // namespace

Expression::Expression(std::string its_title, std::string its_text)
    : title(std::move(its_title)),
      text(std::move(its_text)),
      syntax(WithCarets(title, text, [this] { return expressions::Parse(text); })) {}

std::vector<Expression> ExpressionsIn(const proto::Operator& op) {
  std::vector<Expression> all;
  if (const std::string& name = op.calculate().name(); op.has_calculate())
    all.emplace_back(name.empty() ? "--filter" : "--add " + name, op.calculate().expression());
  for (const proto::Assignment& scan : op.scan().columns())
    all.emplace_back("--scan " + scan.name(), scan.text());
  for (const proto::Assignment& start : op.scan().starts())
    all.emplace_back("--start " + start.name(), start.text());
  return all;
}

std::optional<expressions::Names::Meaning> CalculationBuilder::Find(const std::string& name) {
  if (scans_.contains(Fold(name))) return Meaning{.number = scans_.at(Fold(name))};
  const std::optional<AttributeId> id = scope_->Names().find(name);
  if (!id) return std::nullopt;
  return added_.contains(*id) ? added_.at(*id) : Meaning{true, *id};
}

// The table's own refusal would end the task, with no caret.
expressions::Names::Meaning CalculationBuilder::Require(const std::string& name) {
  if (!Find(name)) std::ignore = scope_->Expand(raw::RowShape::kNested);  // JSON may have it late.
  if (const std::optional<Meaning> found = Find(name)) return *found;
  std::vector<std::string> names = scope_->AllNames();
  for (const auto& scan : scans_) names.push_back(scan.first);
  const std::optional<std::string> nearest = NearestWord(name, names);
  throw UsageError(
      fmt::format("there is no column {}{}", raw::Quote(name),
                  nearest ? fmt::format("; did you mean {}?", *nearest) : ""),
      fmt::format("the columns are {:.1000}\nif it is text, put single quotes around it",
                  fmt::to_string(fmt::join(names, ", "))));
}

std::optional<Instruction> CalculationBuilder::Read(uint32_t column, Reading reading) {
  if (!probed_.contains({column, reading})) probed_[{column, reading}] = Probe(column, reading);
  return probed_.at({column, reading});
}

// With no type, it is read as most of its first values are.
Instruction CalculationBuilder::ReadAs(AttributeId id, std::optional<ColumnType> type) {
  const bool is_text = type == ColumnType::kText;
  Column column = binder_.Request({id, type}, {.flag = flag_ + ' ',
                                               .guess = Use::Guess::kAny,
                                               .fallback = ColumnType::kNumber,
                                               .takes_type = true,
                                               .needs_text = is_text,
                                               .is_in_expression = true});
  binder_.Settle();
  column = binder_.Settled(column);
  if (is_text) return LoadOf(std::move(column), expressions::TypeOf(CellKind::kText));
  CellType values =
      catalog_.ValueTypes({binder_.RequestOf(column)}, raw::ColumnRequest::Typing::kOperand)[0];
  if (const auto given = catalog_.GivenKind(id);
      given && !type && given != values.kind &&
      !(given == CellKind::kTime && IsTimestamp(values.kind)))
    values = {.kind = *given, .places = values.places};
  CellType widened = expressions::Widened(values);
  if (IsTimestamp(widened.kind) && catalog_[id].origin && widened.kind == CellKind::kTime) {
    CellReader reader;
    if (column.input_zone.empty()) reader.DoubtLocalTime(column, binder_.Options().time_zone);
    if (const auto doubt = reader.TakeDoubt()) catalog_.Host().Doubt(doubt->first, doubt->second);
    if (!column.input_zone.empty() || !binder_.Options().time_zone.empty())
      widened.kind = CellKind::kZonedTime;
  }
  if (widened.kind == CellKind::kZonedTime && widened.zone.empty())
    widened.zone = column.input_zone;
  if (widened.kind == CellKind::kZonedTime && !binder_.Options().time_zone.empty())
    widened.zone = binder_.Options().time_zone;
  return LoadOf(std::move(column), std::move(widened));
}

// NOLINTBEGIN(misc-no-recursion): the others ask only for the natural reading.
std::optional<Instruction> CalculationBuilder::Probe(AttributeId id, Reading reading) {
  const CellType cells = catalog_.AsItIs(id).cell_type;
  const std::optional<CellKind> given = catalog_.GivenKind(id);
  const bool is_string =
      given ? given == CellKind::kText
            : IsDeclared(cells) && expressions::Widened(cells).kind == CellKind::kText;
  if (reading == Reading::kPresence) {
    if (IsDeclared(cells)) return std::nullopt;
    const Column column = binder_.Request({id}, Use::Loosely(flag_ + ' '));
    binder_.Settle();
    return LoadOf(binder_.Settled(column), {});
  }
  if (is_string && (reading == Reading::kText || reading == Reading::kNatural))
    return ReadAs(id, ColumnType::kText);
  if (reading == Reading::kText && !IsDeclared(cells) && !given && cells.kind != CellKind::kJson)
    return ReadAs(id, ColumnType::kText);
  if (reading == Reading::kNatural) {
    Instruction load = ReadAs(id, std::nullopt);
    if (!HasBinaryCells(load.type.kind) || !IsReadAsText(load.column.type)) return load;
    return ReadAs(id, IsNumeric(load.type.kind) ? ColumnType::kNumber : ColumnType::kDate);
  }
  if (is_string) {  // Older writers store times so.
    if (reading != Reading::kMoment || given || !catalog_[id].origin) return std::nullopt;
    const Column column = ReadAs(id, std::nullopt).column;
    if (column.type != ColumnType::kDate) return std::nullopt;
    return LoadOf(column, expressions::TypeOf(CellKind::kTime));
  }
  Instruction natural = Read(id, Reading::kNatural).value_or(Instruction());
  const CellKind kind = natural.type.kind;
  if (reading == Reading::kNumber ? IsNumeric(kind) : reading == Reading::kMoment && HasDate(kind))
    return natural;
  if (IsDeclared(cells) || given || IsNested(kind)) return std::nullopt;
  if (reading == Reading::kText) return ReadAs(id, ColumnType::kText);
  // It is text only for some codes such as 007, or it has no values at all.
  const bool may_be_anything = kind == CellKind::kText && !IsReadAsText(natural.column.type);
  if (reading == Reading::kNumber) {
    if (!may_be_anything || natural.column.type != ColumnType::kNumber) return std::nullopt;
    return LoadOf(natural.column, {CellKind::kInteger, CellForm::kText});
  }
  if (IsReadAsText(natural.column.type)) return std::nullopt;
  Instruction load = ReadAs(id, ColumnType::kDate);
  if (HasDate(load.type.kind)) return load;
  return may_be_anything ? std::optional(LoadOf(load.column, expressions::TypeOf(CellKind::kTime)))
                         : std::nullopt;
}
// NOLINTEND(misc-no-recursion)

uint32_t CalculationBuilder::Compile(const Expression& expression, const Syntax& part,
                                     const std::optional<CellType>& wanted) {
  flag_ = expression.title.substr(0, expression.title.find(' '));
  const uint32_t result = WithCarets(expression.title, expression.text, [&] {
    return expressions::Compile(part, expression.text, *this, plan_.program,
                                binder_.Options().time_zone, wanted);
  });
  if (std::cmp_greater(std::ranges::count(plan_.program, false, &Instruction::is_constant),
                       kMostInstructions)) {
    throw UsageError(fmt::format("the expressions up to {} are over the limit of {} in one step",
                                 expression.title, Plural(kMostInstructions, "operation")),
                     "use fewer, or run two commands");
  }
  return result;
}

AttributeId CalculationBuilder::Declare(const std::string& name, uint32_t result,
                                        const std::vector<uint32_t>& made_of) {
  const expressions::Program& program = plan_.program;
  CellType type = Storable(program[result].type);
  const bool is_open = expressions::IsOpen(type);
  const auto has_comma = [](const Instruction& each) { return MarkOf(each.column) == ','; };
  if (IsNumeric(type.kind) && binder_.Options().writes_text &&
      std::ranges::any_of(program, has_comma))
    std::tie(type.form, type.decimal_comma) = std::pair(CellForm::kText, true);
  const AttributeId id =
      catalog_.AddDeclared(name, name,
                           is_open ? CellType{.kind = CellKind::kReal,
                                              .form = type.form,
                                              .decimal_comma = type.decimal_comma}
                                   : type);
  if (is_open) {
    auto& sources = catalog_[id].open_number.emplace(Attribute::OpenNumber{type, {}}).sources;
    const std::vector<std::map<uint32_t, int>> uses = CountOpenCells(program);
    for (const uint32_t part : made_of) {
      for (const auto& [load, count] : uses[part])
        sources.push_back({binder_.RequestOf(program[load].column), program[load].type.places,
                           static_cast<uint8_t>(count)});
    }
  }
  added_[id] = {.number = result};
  written_types_[id] = std::move(type);
  return id;
}

AttributeId CalculationBuilder::Add(const std::string& name, const Expression& expression,
                                    Scope& scope) {
  scope_ = &scope;
  const std::optional<std::string> copied = expressions::DottedName(expression.syntax);
  AttributeId id = 0;
  // A copy keeps its cells as they are written.
  if (const auto source = copied ? Find(*copied) : std::nullopt; source && source->is_column) {
    id = catalog_.AddComputed(name, name, kOwnType, {source->number},
                              catalog_.AsItIs(source->number));
    added_[id] = *source;
  } else {
    const uint32_t result = Compile(expression, expression.syntax);
    plan_.actions.push_back({result});
    id = Declare(name, result, {result});
  }
  scope.Define(id);
  return id;
}

uint32_t CalculationBuilder::Filter(const Expression& expression, const Syntax& part,
                                    const Scope& scope) {
  scope_ = &scope;
  plan_.actions.push_back({Compile(expression, part, expressions::TypeOf(CellKind::kBool)), true});
  return plan_.actions.back().result;
}

void CalculationBuilder::BeginScans(const proto::Scan& scan, const std::vector<CellType>& types,
                                    size_t first_instruction) {
  plan_.program.resize(first_instruction);
  for (size_t i = 0; const proto::Assignment& column : scan.columns()) {
    scans_[Fold(column.name())] = static_cast<uint32_t>(plan_.program.size());
    plan_.program.push_back(
        {.kind = Instruction::Kind::kState, .type = types[i++], .uses_state = true});
  }
}

// A scan's type is that of its expression, which depends on its type. So they are compiled until
// nothing changes. A decimal whose places would grow with every row becomes a float.
std::vector<CellType> CalculationBuilder::SettleScans(const proto::Scan& scan,
                                                      const std::vector<Expression>& expressions,
                                                      const std::vector<CellType>& starts) {
  const size_t count = starts.size();
  const size_t first_instruction = plan_.program.size();
  std::vector<CellType> least = starts;
  std::vector<CellType> types = starts;
  std::vector<bool> has_grown(count);
  for (size_t round = 0; round < 4 * count + 8; ++round) {
    const std::vector<CellType> before = types;
    std::exception_ptr mistake;
    BeginScans(scan, types, first_instruction);
    for (size_t i = 0; i < count; ++i) {
      try {
        const uint32_t result = Compile(expressions[i], expressions[i].syntax);
        const std::optional<CellType> both =
            expressions::CommonType(least[i], plan_.program[result].type);
        if (!both) {
          throw UsageError(fmt::format("{} gives {}, and its --start {}", expressions[i].title,
                                       expressions::Describe(plan_.program[result].type),
                                       expressions::Describe(least[i])),
                           "give them one type");
        }
        has_grown[i] = both->kind == CellKind::kDecimal &&
                       (both->places > types[i].places || both->places == kUsualPrecision);
        types[i] = *both;
        scans_[Fold(scan.columns(static_cast<int>(i)).name())] = result;
      } catch (const Error&) {
        if (!mistake) mistake = std::current_exception();
      }
    }
    for (size_t i = 0; i < count; ++i) {
      if (!has_grown[i] || (round <= count && types != before)) continue;
      least[i] = types[i] = expressions::TypeOf(CellKind::kReal);
      has_grown[i] = false;
    }
    if (types != before) continue;
    if (mistake) std::rethrow_exception(mistake);
    plan_.program.resize(first_instruction);
    return types;
  }
  throw UsageError("the types of the scans change with every row", "give each its type with cast");
}

std::vector<AttributeId> CalculationBuilder::Scan(const proto::Scan& scan, Scope& scope) {
  scope_ = &scope;
  std::map<std::string, Expression> starts;
  for (const proto::Assignment& column : scan.columns()) {
    if (!starts.try_emplace(Fold(column.name()), "--start " + column.name(), "null").second)
      throw UsageError(fmt::format("--scan has {} twice", column.name()), "give each its own name");
  }
  for (const proto::Assignment& start : scan.starts()) {
    if (!starts.contains(Fold(start.name())))
      throw UsageError(
          fmt::format("--start names {}, and no --scan does", raw::Quote(start.name())));
    starts.at(Fold(start.name())) = {"--start " + start.name(), start.text()};
  }
  std::vector<Expression> expressions;
  std::vector<CellType> types;
  for (const proto::Assignment& column : scan.columns()) {
    expressions.emplace_back("--scan " + column.name(), column.text());
    const Expression& start = starts.at(Fold(column.name()));
    // A string may stand for a value of any type.
    const uint32_t first = Compile(start, start.syntax);
    types.push_back(start.syntax.kind == Syntax::Kind::kString
                        ? expressions::TypeOf(CellKind::kNull)
                        : expressions::Widened(plan_.program[first].type));
  }
  types = SettleScans(scan, expressions, types);

  scans_.clear();
  for (size_t i = 0; const proto::Assignment& column : scan.columns()) {
    const Expression& start = starts.at(Fold(column.name()));
    CellType& type = types[i++];
    if (type.kind == CellKind::kNull && start.syntax.kind == Syntax::Kind::kString)
      type.kind = CellKind::kText;
    plan_.scans.push_back({.start = Compile(start, start.syntax, type)});
  }
  BeginScans(scan, types, plan_.program.size());
  std::vector<uint32_t> parts;
  for (size_t i = 0; const proto::Assignment& column : scan.columns()) {
    Calculation::Scan& own = plan_.scans[i];
    uint32_t& meaning = scans_.at(Fold(column.name()));
    own.state = meaning;
    meaning = own.result = Compile(expressions[i], expressions[i].syntax, types[i]);
    parts.insert(parts.end(), {own.start, own.result});
    ++i;
  }
  std::vector<AttributeId> ids;
  for (size_t i = 0; const proto::Assignment& column : scan.columns()) {
    const Calculation::Scan& own = plan_.scans[i++];
    added_[ids.emplace_back(Declare(column.name(), own.state, parts))] = {.number = own.result};
    scope.Define(ids.back());
  }
  return ids;
}

void CalculationBuilder::Write(AttributeId id) {
  const Meaning meaning = added_.at(id);
  plan_.outputs.push_back(meaning.is_column
                              ? Calculation::Output{.cell = binder_.Pass(meaning.number)}
                              : Calculation::Output{meaning.number, 0, written_types_.at(id)});
}

}  // namespace faro::query
