#include "query/plan/planner.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/aggregates/function.h"
#include "query/joins/broadcast_join.h"
#include "query/plan/operator_binder.h"
#include "query/plan/rewrites.h"
#include "query/plan/schema.h"

namespace faro::query {
namespace {

using Typing = raw::ColumnRequest::Typing;

// The format of the tables between steps.
constexpr const char* kTypedTable = "batches";

void AddNamesIn(const expressions::Syntax& syntax,
                std::set<std::string>& names) {  // NOLINT(misc-no-recursion)
  if (syntax.kind == expressions::Syntax::Kind::kName) AddPossibleNames(syntax.text, names);
  for (const expressions::Syntax& argument : syntax.arguments) AddNamesIn(argument, names);
}

// The names that the input's header is likely to hold.
std::vector<std::string> ExpectedNames(std::span<const proto::Operator* const> operators,
                                       const proto::Query& query) {
  std::set<std::string> names;
  const auto add = [&](const auto& texts) {
    for (const std::string& text : texts) AddPossibleNames(text, names);
  };
  add(query.partition_by());
  for (const proto::Operator* op : operators) {
    add(op->group().by());
    add(op->group().sort());
    add(op->select().columns());
    add(op->drop().columns());
    add(op->join().on());
    for (const Expression& expression : ExpressionsIn(*op)) AddNamesIn(expression.syntax, names);
    for (const proto::Assignment& column : op->rename().columns())
      AddPossibleNames(column.name(), names);
    if (!op->filter().is_of_result()) add(op->filter().conditions());
    for (const proto::Window::Column& column : op->window().columns())
      AddPossibleNames(column.argument(), names);
    for (const std::string& list : op->aggregate().calls()) {
      for (const FunctionCall& call : ParseCalls(list, "--agg"))
        AddPossibleNames(call.columns, names);
    }
    if (op->has_aggregate()) break;
  }
  return {names.begin(), names.end()};
}

std::pair<std::string, CellKind> ParseGivenType(const std::string& text) {
  using enum CellKind;
  static const std::map<std::string, CellKind> kKinds = {
      {"int", kInteger}, {"float", kReal}, {"decimal", kDecimal}, {"str", kText},
      {"bool", kBool},   {"date", kDate},  {"datetime", kTime}};
  const size_t equals = text.rfind('=');
  const auto kind = kKinds.find(Fold(text.substr(equals + 1)));
  if (equals == std::string::npos || kind == kKinds.end()) {
    throw UsageError("--types takes COLUMN=TYPE, not " + ShellQuote(text),
                     "a type is int, float, decimal, str, bool, date or datetime");
  }
  return {text.substr(0, equals), kind->second};
}

void ChooseColumns(const raw::Table& table, RowPlan& rows) {
  std::vector<raw::ColumnRequest> requests;
  std::vector<Column> columns;
  for (ChosenColumn& chosen : std::exchange(rows.input, {})) {
    requests.push_back(std::move(chosen.request));
    columns.push_back(std::move(chosen.column));
  }
  std::ignore = table.Choose(requests, rows.reads_whole_rows, columns);
}

// Binds operators from `first` on, as far as their columns can be known.
class Planner {
 public:
  Planner(const proto::Query& query, uint32_t first, std::optional<raw::OutputOptions> like_input,
          raw::Host host)
      : query_(query), first_(first), host_(host), catalog_(host) {
    for (const proto::Operator& op : query.operators()) std::ignore = ExpressionsIn(op);
    for (int i = static_cast<int>(first); i < query.operators_size() && Ending() == nullptr; ++i)
      operators_.push_back(&query.operators(i));
    const raw::TableInfo& input = catalog_
                                      .Open({.expected = ExpectedNames(operators_, query),
                                             .may_guess_types = Ending() == nullptr})
                                      .Info();
    plan_.like_input = std::move(like_input);
    ChooseOutput(input);
    const auto may_read_lists = [](const proto::Operator* op) {
      return op->has_calculate() || op->has_explode() || op->has_scan();
    };
    const auto aggregate = std::ranges::find_if(operators_, &proto::Operator::has_aggregate);
    options_.makes_lists =
        !options_.writes_text || std::any_of(aggregate, operators_.end(), may_read_lists);
    if (first_ == 0) GiveTypes(0);
    bound_.emplace(query, catalog_, options_, shape_, [this](uint32_t table) {
      if (first_ == 0) GiveTypes(table);
    });
    for (uint32_t number = first_; const proto::Operator* op : operators_)
      bound_->Bind(*op, ++number);
  }

  proto::Schema Describe() {
    if (!bound_->Columns().IsVoid()) bound_->ShowResult();
    return SchemaOf(bound_->Columns().Expand(shape_), catalog_);
  }

  StepPlan Plan() {
    std::deque<StageBuilder>& stages = bound_->Stages();
    if (Ending() != nullptr) plan_.next_operator = first_ + operators_.size();
    const std::vector<AttributeId> result = Finish();
    CheckOptions();
    for (StageBuilder& stage : stages) stage.Close();
    const std::vector<std::vector<AttributeId>> written =
        DropUnusedColumns(stages, catalog_, result);
    // A plain copy of the job's input keeps one part.
    const bool may_skip_shuffle = first_ != 0 || stages[0].HasFilter() || stages[0].Built().apply ||
                                  stages[0].Built().IsRowWise();
    plan_.steps = FuseStages(stages, may_skip_shuffle);
    for (size_t done = 0; Step & step : plan_.steps) {
      done += step.in_maps.size() + step.stages.size();
      step.output = &step == &plan_.steps.back() ? output_ : TableOutput(written[done - 1]);
    }
    ChooseColumns(catalog_.TableAt(0), plan_.steps[0].FirstStage().rows);
    if (auto& join = plan_.steps[0].stages[0].join)
      ChooseColumns(catalog_.TableAt(1), join->joined);
    return std::move(plan_);
  }

 private:
  // The function or the command that the rows go to, if any.
  const proto::Operator* Ending() const {
    return !operators_.empty() && EndsBinding(*operators_.back()) ? operators_.back() : nullptr;
  }

  void ChooseOutput(const raw::TableInfo& input) {
    options_.time_zone = query_.time_zone();
    if (Ending() != nullptr && Ending()->has_exec()) {
      output_ = input.like_input_as_text;
      output_.feeds_next_step = true;
      output_.command = Ending()->exec().command();
      return;
    }
    options_.writes_text = false;
    shape_ = raw::RowShape::kNested;
    if (Ending() != nullptr) {
      if (!plan_.like_input) plan_.like_input = input.like_input;
      output_.feeds_next_step = true;
    } else if (query_.result() == proto::Query::TABLE) {
      output_.format = kTypedTable;
    } else if (query_.result() == proto::Query::FILES) {
      output_ = plan_.like_input.value_or(input.like_input);
      const raw::OutputTraits traits = host_.DescribeOutput(output_);
      options_.writes_text = !traits.keeps_types;
      plan_.has_seamless_output = traits.is_seamless && first_ == 0;
      if (traits.is_json) options_.list_typing = Typing::kStoredAsJson;
      shape_ = traits.is_json       ? raw::RowShape::kWhole
               : traits.keeps_types ? shape_
                                    : raw::RowShape::kFlat;
    }
  }

  // With a join, either table may lack the column.
  void GiveTypes(uint32_t table) {
    raw::Table& own = catalog_.TableAt(table);
    const bool has_join = std::ranges::any_of(operators_, &proto::Operator::has_join);
    for (const std::string& text : query_.types()) {
      const auto [name, kind] = ParseGivenType(text);
      if (!own.Info().has_rows) continue;
      if (const auto index = has_join ? own.Find(name) : own.Require(name, "--types"))
        catalog_.GiveKind(catalog_.OfInput(table, *index), kind);
    }
  }

  // As Hive has it, a column that names a folder is not in the files.
  std::vector<ColumnSpec> TakeFolders(std::vector<AttributeId>& result) {
    for (const std::string& text : query_.partition_by()) CheckAggregatedFolder(text);
    const std::vector<ColumnSpec> folders =
        bound_->Resolve(query_.partition_by(), "--partition-by", Scope::Dropped::kFirst);
    std::set<AttributeId> seen;
    for (const ColumnSpec& folder : folders) {
      if (!seen.insert(folder.index).second)
        throw UsageError(fmt::format("--partition-by has {} twice", catalog_[folder.index].name),
                         "give it once");
      if (!folder.bucket) std::erase(result, folder.index);
    }
    if (result.empty()) {
      throw UsageError(
          "the columns of --partition-by name the folders, and no other is left for the files",
          "select another column, or add --number");
    }
    return folders;
  }

  void CheckAggregatedFolder(const std::string& text) const {
    const std::optional<Scope>& ungrouped = bound_->Ungrouped();
    if (!ungrouped || bound_->Columns().Names().find(text) || !ungrouped->Names().find(text))
      return;
    throw UsageError(
        fmt::format("--agg writes a row for each group, whose rows may differ in {}", text),
        fmt::format("add --by {}, written as it is for --partition-by", ShellQuote(text)));
  }

  // Returns the columns that the last stage is to write.
  std::vector<AttributeId> Finish() {
    if (Ending() != nullptr && Ending()->has_apply()) return {};
    if (Ending() == nullptr &&
        (query_.result() == proto::Query::ROWS || query_.result() == proto::Query::BATCHES)) {
      bound_->Apply({.takes_columns = query_.result() == proto::Query::BATCHES});
      return {};
    }
    const bool has_folders = Ending() == nullptr && !query_.partition_by().empty();
    output_.lazy = has_folders;
    const Scope& scope = bound_->Columns();
    std::deque<StageBuilder>& stages = bound_->Stages();
    if (scope.IsVoid()) return {};
    bound_->ShowResult();
    stages[0].Built().rows.reads_whole_rows = scope.IsOpen();
    std::vector<AttributeId> result = scope.Expand(shape_);
    if (result.empty() && std::ranges::any_of(operators_, &proto::Operator::has_drop))
      throw UsageError("--drop leaves no column", "keep one");
    const std::vector<ColumnSpec> folders =
        has_folders ? TakeFolders(result) : std::vector<ColumnSpec>();
    const std::vector<AttributeId>& computed = stages.back().Computes();
    const auto first_computed = std::ranges::find_first_of(result, computed);
    if (stages.back().Built().IsRowWise() ||
        !std::equal(first_computed, result.end(), computed.begin(), computed.end()) ||
        (has_folders && !stages.back().CanPartition(folders)))
      bound_->NewStage();
    stages.back().Partition(folders);
    DescribeColumns(result);
    return result;
  }

  void DescribeColumns(const std::vector<AttributeId>& result) {
    std::vector<raw::ColumnRequest> requests;
    for (const AttributeId id : result) {
      const Attribute& column = catalog_[id];
      const CellType& cells = output_.types.emplace_back(catalog_.AsItIs(id).cell_type);
      const bool goes_by_name = !options_.writes_text && cells.kind != CellKind::kRow;
      output_.headings.push_back(goes_by_name ? column.name : column.heading);
      requests.push_back({id});
    }
    if (!options_.writes_text) {
      // A table for another query has text as it was written, which that query will read.
      if (output_.format != kTypedTable)
        output_.types = catalog_.ValueTypes(std::move(requests), options_.list_typing);
    } else if (!catalog_.TableAt(0).Info().has_headings) {
      output_.headings.clear();
    }
  }

  // A row with no column still has one cell.
  raw::OutputOptions TableOutput(const std::vector<AttributeId>& columns) {
    raw::OutputOptions output{.format = kTypedTable, .feeds_next_step = true};
    for (const AttributeId id : columns) output.types.push_back(catalog_.AsItIs(id).cell_type);
    output.types.resize(std::max<size_t>(columns.size(), 1), {CellKind::kText});
    for (size_t i = 1; i <= output.types.size(); ++i) output.headings.push_back(std::to_string(i));
    return output;
  }

  void CheckOptions() {
    if (query_.time_zone().empty() || first_ != 0 || Ending() != nullptr ||
        !catalog_.TableAt(0).Info().has_rows)
      return;
    for (StageBuilder& stage : bound_->Stages()) {
      if (stage.UsesTimeZone()) return;
    }
    throw UsageError(
        "--time-zone is for time buckets and for conditions on times, and there are none",
        "write one, as in --by ts:day or --where 'ts>=2024-03-01', or leave it out");
  }

  const proto::Query& query_;
  uint32_t first_;
  raw::Host host_;
  std::vector<const proto::Operator*> operators_;
  Catalog catalog_;
  BindOptions options_;
  raw::OutputOptions output_;
  raw::RowShape shape_ = raw::RowShape::kFlat;  // Of the result's rows.
  StepPlan plan_;
  std::optional<OperatorBinder> bound_;
};

// For a step that an earlier planning task has bound.
StepPlan TakeNextStep(StepPlan plan, raw::Host host) {
  plan.steps.erase(plan.steps.begin());
  plan.cuts.clear();
  Stage& first = plan.steps[0].stages[0];
  first.rows.reads_whole_rows = false;
  ChooseColumns(raw::Table(host, {}), first.rows);
  if (!first.join) return plan;
  raw::Table joined(host, first.join->table);
  if (joined.Info().has_rows) std::ignore = joined.WholeRow(first.join->shape);
  ChooseColumns(joined, first.join->joined);
  return plan;
}

}  // namespace

std::string DescribeResult(const proto::Query& query, raw::Host host) {
  return Planner(query, 0, std::nullopt, host).Describe().SerializeAsString();
}

StepPlan PlanStep(const proto::Query& query, raw::Host host) {
  auto plan = raw::Decode<StepPlan>(host.EarlierPlan());
  if (plan.steps.size() > 1) {
    plan = TakeNextStep(std::move(plan), host);
  } else {
    plan = Planner(query, plan.next_operator.value_or(0), plan.like_input, host).Plan();
    plan.bound_in_step = host.Step();
  }
  BroadcastSmallJoin(plan.steps, host);
  host.SetSteps(host.Step() + static_cast<uint32_t>(plan.steps.size()) +
                (plan.next_operator ? 1 : 0));
  host.SetOutput(std::exchange(plan.steps[0].output, {}));
  return plan;
}

}  // namespace faro::query
