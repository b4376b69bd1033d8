#include "query/plan/planner.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/aggregates/function.h"
#include "query/joins/broadcast_join.h"
#include "query/plan/rewrites.h"

namespace faro::query {
namespace {

using Phase = StageBuilder::Phase;
using Typing = raw::ColumnRequest::Typing;

// The format of the tables between steps.
constexpr const char* kTypedTable = "batches";

bool EndsBinding(const proto::Operator& op) { return op.has_apply() || op.has_exec(); }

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
      : query_(query), first_(first), host_(host), catalog_(host), scope_(catalog_, 0) {
    for (int i = static_cast<int>(first); i < query.operators_size() && Ending() == nullptr; ++i)
      operators_.push_back(&query.operators(i));
    const raw::TableInfo& input = catalog_
                                      .Open({.expected = ExpectedNames(operators_, query),
                                             .may_guess_types = Ending() == nullptr})
                                      .Info();
    plan_.like_input = std::move(like_input);
    ChooseOutput(input);
    NewStage();
  }

  StepPlan Plan() {
    if (first_ == 0) GiveTypes(0);
    for (uint32_t number = first_; const proto::Operator* op : operators_) Bind(*op, ++number);
    if (Ending() != nullptr) plan_.next_operator = first_ + operators_.size();
    const std::vector<AttributeId> result = Finish();
    CheckOptions();
    for (StageBuilder& stage : stages_) stage.Close();
    const std::vector<std::vector<AttributeId>> written =
        DropUnusedColumns(stages_, catalog_, result);
    // A plain copy of the job's input keeps one part.
    const bool may_skip_shuffle = first_ != 0 || stages_[0].HasFilter() || stages_[0].Built().apply;
    plan_.steps = FuseStages(stages_, may_skip_shuffle);
    for (size_t stages = 0; Step & step : plan_.steps) {
      stages += step.stages.size();
      step.output = &step == &plan_.steps.back() ? output_ : TableOutput(written[stages - 1]);
    }
    Stage& first = plan_.steps[0].stages[0];
    ChooseColumns(catalog_.TableAt(0), first.rows);
    if (first.join) ChooseColumns(catalog_.TableAt(1), first.join->joined);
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

  StageBuilder& NewStage() { return stages_.emplace_back(catalog_, options_); }

  StageBuilder& FreshStage() { return stages_.back().IsFresh() ? stages_.back() : NewStage(); }

  // One that has the groups, and has come no further than `latest`.
  StageBuilder& GroupedStage(Phase latest) {
    if (stages_.back().Reached() > latest) NewStage();
    if (!stages_.back().IsOrdered()) stages_.back().Order(grouping_);
    is_order_owed_ = false;
    return stages_.back();
  }

  // The rows as the operators so far leave them: in order, and with their buckets.
  void ShowResult() {
    if (is_order_owed_) GroupedStage(Phase::kFiltering);
    stages_.back().ShowBuckets(scope_);
  }

  std::vector<ColumnSpec> Resolve(const google::protobuf::RepeatedPtrField<std::string>& texts,
                                  std::string_view flag,
                                  Scope::Dropped dropped = Scope::Dropped::kHidden) const {
    std::vector<ColumnSpec> specs;
    for (const std::string& text : texts)
      std::ranges::copy(ParseColumns(scope_.Names(dropped), text, flag), std::back_inserter(specs));
    return specs;
  }

  void Bind(const proto::Operator& op, uint32_t number) {
    if (scope_.IsVoid() && !EndsBinding(op)) return BindToNothing(op);
    switch (op.kind_case()) {
      case proto::Operator::kGroup:
        return Group(op.group());
      case proto::Operator::kFilter:
        if (op.filter().is_of_result() || stages_.back().Reached() != Phase::kFiltering)
          ShowResult();
        return (stages_.back().Reached() == Phase::kFiltering ? stages_.back() : NewStage())
            .Filter(op.filter(), scope_);
      case proto::Operator::kSelect:
        return Select(op.select());
      case proto::Operator::kTop:
        return GroupedStage(Phase::kFiltering).Top(op.top().rows());
      case proto::Operator::kJoin:
        return Join(op.join(), number);
      case proto::Operator::kWindow:
        return GroupedStage(Phase::kTop).Window(op.window(), scope_);
      case proto::Operator::kAggregate:
        ungrouped_ = scope_;
        GroupedStage(Phase::kTop).Aggregate(op.aggregate(), scope_);
        grouping_ = {};
        return;
      case proto::Operator::kExec:
        if (!stages_.back().IsOrdered()) GroupedStage(Phase::kFiltering);
        return stages_.back().Exec();
      case proto::Operator::kApply:
        return Apply({op.apply().function(), op.apply().unit() != proto::Apply::ROWS,
                      op.apply().unit() == proto::Apply::BATCHES});
      case proto::Operator::KIND_NOT_SET:
        throw UsageError("the query has an operator that this release of Faro lacks");
    }
  }

  void BindToNothing(const proto::Operator& op) {
    if (op.has_group()) is_grouped_ = op.group().by_size() != 0;
    if (op.has_aggregate() && !is_grouped_ && op.aggregate().session_gap().empty() &&
        query_.partition_by().empty())
      stages_.back().AggregateNothing(op.aggregate(), scope_);
  }

  void Group(const proto::Group& group) {
    ShowResult();
    if (stages_.back().IsOrdered()) NewStage();
    scope_.ForgetDropped();
    ungrouped_.reset();
    grouping_ = {Resolve(group.by(), "--by"), Resolve(group.sort(), "--sort")};
    is_order_owed_ = !grouping_.IsEmpty();
  }

  void Select(const proto::Select& select) {
    std::vector<AttributeId> columns;
    for (const ColumnSpec& spec : Resolve(select.columns(), "--select")) {
      if (spec.descending || (spec.type && spec.type != ColumnType::kText)) {
        throw UsageError(
            fmt::format("--select cannot take that {} for {}",
                        spec.descending ? "direction" : "type", catalog_[spec.index].name),
            "give the column alone");
      }
      columns.push_back(spec.index);
    }
    scope_.Select(std::move(columns), select.keeps_names());
  }

  void Join(const proto::Join& join, uint32_t number) {
    StageBuilder& stage = FreshStage();
    const auto shape = shape_ == raw::RowShape::kFlat ? shape_ : raw::RowShape::kNested;
    stage.Join(join, grouping_, std::to_string(number), shape, scope_, [this](uint32_t table) {
      if (first_ == 0) GiveTypes(table);
    });
    is_order_owed_ = join.is_as_of() && grouping_.sort[0].descending.value_or(false);
  }

  void Apply(query::Apply apply) {
    apply.python = query_.python();
    apply.folder = query_.python_folder();
    if (!apply.takes_groups) ShowResult();
    StageBuilder& stage = apply.takes_groups ? GroupedStage(Phase::kTop) : FreshStage();
    stages_[0].Built().rows.reads_whole_rows = scope_.IsOpen();
    stage.Apply(std::move(apply), scope_.Expand(raw::RowShape::kNested),
                query_.skips_bad_records());
  }

  // As Hive has it, a column that names a folder is not in the files.
  std::vector<ColumnSpec> TakeFolders(std::vector<AttributeId>& result) {
    for (const std::string& text : query_.partition_by()) CheckAggregatedFolder(text);
    const std::vector<ColumnSpec> folders =
        Resolve(query_.partition_by(), "--partition-by", Scope::Dropped::kFirst);
    std::set<AttributeId> seen;
    for (const ColumnSpec& folder : folders) {
      if (!seen.insert(folder.index).second)
        throw UsageError(fmt::format("--partition-by has {} twice", catalog_[folder.index].name),
                         "give it once");
      if (folder.bucket == raw::TimeUnit::kNone) std::erase(result, folder.index);
    }
    if (result.empty()) {
      throw UsageError(
          "the columns of --partition-by name the folders, and no other is left for the files",
          "select another column, or add --number");
    }
    return folders;
  }

  void CheckAggregatedFolder(const std::string& text) const {
    if (!ungrouped_ || scope_.Names().find(text) || !ungrouped_->Names().find(text)) return;
    throw UsageError(
        fmt::format("--agg writes a row for each group, whose rows may differ in {}", text),
        fmt::format("add --by {}, written as it is for --partition-by", ShellQuote(text)));
  }

  // Returns the columns that the last stage is to write.
  std::vector<AttributeId> Finish() {
    if (Ending() != nullptr && Ending()->has_apply()) return {};
    if (Ending() == nullptr &&
        (query_.result() == proto::Query::ROWS || query_.result() == proto::Query::BATCHES)) {
      Apply({.takes_columns = query_.result() == proto::Query::BATCHES});
      return {};
    }
    const bool has_folders = Ending() == nullptr && !query_.partition_by().empty();
    output_.lazy = has_folders;
    if (scope_.IsVoid()) return {};
    ShowResult();
    stages_[0].Built().rows.reads_whole_rows = scope_.IsOpen();
    std::vector<AttributeId> result = scope_.Expand(shape_);
    const std::vector<ColumnSpec> folders =
        has_folders ? TakeFolders(result) : std::vector<ColumnSpec>();
    const std::vector<AttributeId>& computed = stages_.back().Computes();
    const auto first_computed = std::ranges::find_first_of(result, computed);
    if (!std::equal(first_computed, result.end(), computed.begin(), computed.end()) ||
        (has_folders && !stages_.back().CanPartition(folders)))
      NewStage();
    stages_.back().Partition(folders);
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
    for (StageBuilder& stage : stages_) {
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

  std::deque<StageBuilder> stages_;
  Scope scope_;
  std::optional<Scope> ungrouped_;  // As it was before an aggregate, until the next groups.
  Grouping grouping_;
  bool is_order_owed_ = false;  // No stage has put the rows in that order yet.
  bool is_grouped_ = false;     // For a table with no columns.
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

StepPlan PlanStep(std::string_view query, raw::Host host) {
  auto plan = raw::Decode<StepPlan>(host.EarlierPlan());
  if (plan.steps.size() > 1) {
    plan = TakeNextStep(std::move(plan), host);
  } else {
    proto::Query parsed;
    if (!parsed.ParseFromArray(query.data(), static_cast<int>(query.size())))
      throw UsageError("the query is damaged");
    plan = Planner(parsed, plan.next_operator.value_or(0), plan.like_input, host).Plan();
    plan.bound_in_step = host.Step();
  }
  BroadcastSmallJoin(plan.steps, host);
  host.SetSteps(host.Step() + static_cast<uint32_t>(plan.steps.size()) +
                (plan.next_operator ? 1 : 0));
  host.SetOutput(std::exchange(plan.steps[0].output, {}));
  return plan;
}

}  // namespace faro::query
