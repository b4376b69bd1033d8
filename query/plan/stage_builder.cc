#include "query/plan/stage_builder.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/functions/binding.h"
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

const TypeRule& RuleOf(const Computed& computed) {
  const TypeRule* const own = computed.flag.empty() ? nullptr : KindOf(computed).type;
  return own != nullptr ? *own : *FindFunction(computed.function)->type;
}

std::vector<FunctionCall> CallsIn(const proto::Aggregate& aggregate) {
  std::vector<FunctionCall> calls;
  for (const std::string& list : aggregate.calls())
    std::ranges::move(ParseCalls(list, "--agg"), std::back_inserter(calls));
  return calls;
}

}  // namespace

void StageBuilder::Order(const Grouping& grouping) {
  is_ordered_ = true;
  for (const ColumnSpec& spec : grouping.by)
    stage_.rows.by.push_back(binder_.Key(spec, Use::Ordering("--by ", Use::Guess::kDeclared)));
  for (const ColumnSpec& spec : grouping.sort)
    stage_.rows.sort.push_back(binder_.Key(spec, Use::Ordering("--sort ", Use::Guess::kAny)));
}

void StageBuilder::Filter(const TestSpec& test) {
  has_filter_ = true;
  binder_.Test(test, "", true);
}

bool StageBuilder::FiltersByExpression() const {
  return stage_.calculation &&
         std::ranges::any_of(stage_.calculation->actions, &Calculation::Action::filters);
}

bool StageBuilder::UsesTimeZone() const {
  const auto has_zone = [](const expressions::Instruction& each) {
    return each.type.kind == CellKind::kZonedTime;
  };
  const auto counts_months = [](const Computed& added) {
    return added.argument.find(' ') != std::string::npos;
  };
  return binder_.UsesTimeZone() || std::ranges::any_of(stage_.rows.added, counts_months) ||
         (stage_.calculation && std::ranges::any_of(stage_.calculation->program, has_zone));
}

CalculationBuilder& StageBuilder::Calculating() {
  if (!calculation_)
    calculation_ =
        std::make_unique<CalculationBuilder>(catalog_, binder_, stage_.calculation.emplace());
  phase_ = Phase::kRowWise;
  return *calculation_;
}

void StageBuilder::Add(const std::string& name, const Expression& expression, Scope& scope) {
  computed_.push_back(Calculating().Add(name, expression, scope));
}

void StageBuilder::Filter(const Expression& expression, const expressions::Syntax& part,
                          const Scope& scope) {
  Calculating().Filter(expression, part, scope);
}

void StageBuilder::Scan(const proto::Scan& scan, const std::vector<AttributeId>& row_names,
                        Scope& scope) {
  CalculationBuilder& builder = Calculating();
  binder_.Settle();
  stage_.calculation->number_cell = binder_.Pass(row_names[0]);
  for (const AttributeId id : row_names) binder_.Pass(id);
  computed_ = builder.Scan(scan, scope);
}

void StageBuilder::Explode(AttributeId list, Scope& scope) {
  const Attribute whole = catalog_[list];
  CellType type = catalog_.AsItIs(list).cell_type;
  const bool is_json = type.form == CellForm::kJson;
  if (is_json) type = catalog_.ValueTypes({{list}}, raw::ColumnRequest::Typing::kStored)[0];
  if (type.kind != CellKind::kList && type.kind != CellKind::kNull && !is_json) {
    throw UsageError(
        fmt::format("--explode takes a list, and {} is not one", whole.name),
        fmt::format("to make one of text, first add --add \"{0}=string_split({0}, '|')\"",
                    whole.name));
  }
  CellType element = type.kind == CellKind::kList ? AsText(type.children[0])
                                                  : CellType{CellKind::kText, CellForm::kJson};
  if (element.kind <= CellKind::kNull) element = {CellKind::kText, CellForm::kText};
  element.name.clear();
  element.arrow_field.clear();
  stage_.explosion = {binder_.Request({list}, {.flag = "--explode "}), element};
  computed_.push_back(catalog_.AddDeclared(whole.name, whole.heading, std::move(element)));
  scope.Define(computed_[0]);
  phase_ = Phase::kRowWise;
}

void StageBuilder::Limit(uint64_t rows, bool of_all) {
  stage_.rows.top = rows;
  phase_ = Phase::kComputed;
  is_ordered_ = true;
  looks_at_groups_ = of_all;
}

AttributeId StageBuilder::NumberRows() {
  stage_.rows.added.push_back({.heading = "number", .flag = "--number"});
  AddComputed(stage_.rows.added);
  phase_ = Phase::kComputed;
  looks_at_groups_ = true;
  return computed_[0];
}

void StageBuilder::FillGaps(Period period, const std::vector<AttributeId>& counts) {
  RowPlan& rows = stage_.rows;
  rows.clock = rows.sort[0].column;
  binder_.Settle();
  for (const AttributeId count : counts) fillings_[count] = GapFilling::Filling::kZero;
  for (const KeyColumn& key : rows.by)
    fillings_[binder_.RequestOf(key.column).index] = GapFilling::Filling::kKey;
  fillings_[binder_.RequestOf(*rows.clock).index] = GapFilling::Filling::kBucket;
  stage_.gaps = {period, rows.clock->cell_type.zone, {}};
  phase_ = Phase::kComputed;
  looks_at_groups_ = true;
}

std::vector<AttributeId> StageBuilder::Counts() const {
  std::vector<AttributeId> counts;
  const std::vector<Computed>& all = stage_.rows.aggregates;
  for (size_t i = 0; i < all.size(); ++i) {
    if (&RuleOf(all[i]) == &kCountType)
      counts.push_back(computed_[computed_.size() - all.size() + i]);
  }
  return counts;
}

void StageBuilder::Top(uint64_t rows) {
  stage_.rows.top = rows;
  phase_ = Phase::kTop;
  looks_at_groups_ = true;
}

void StageBuilder::AddComputed(std::vector<Computed>& all) {
  for (Computed& computed : all) {
    const raw::ColumnRequest argument =
        computed.column.name.empty() ? raw::ColumnRequest() : binder_.RequestOf(computed.column);
    computed_.push_back(catalog_.AddComputed(computed.heading, computed.heading, RuleOf(computed),
                                             argument, computed.column));
    // A list has to know its elements' type as it is made.
    for (const uint32_t number : computed.measures) {
      Measure& measure = stage_.rows.measures[number];
      if (measure.accumulator != kCollection || !measure.as_json) continue;
      CellType& element = measure.column.value_type =
          catalog_.ValueTypes({argument}, binder_.Options().list_typing)[0];
      if (!IsBinary(measure.column)) element = AsText(element);
      CellType& list = catalog_[computed_.back()].cell_type = {CellKind::kList, CellForm::kText};
      list.children = {AsText(element)};
      list.children[0].decimal_comma = false;
      list.children[0].categories.clear();
    }
  }
}

void StageBuilder::Window(const proto::Window& window, Scope& scope) {
  RowPlan& rows = stage_.rows;
  binder_.SetNames(scope.Names(Scope::Dropped::kFirst));
  std::vector<AddedKind> kinds = Registered<AddedKind>();
  std::ranges::sort(kinds, {}, &AddedKind::place);
  for (const AddedKind& kind : kinds) {
    for (const proto::Window::Column& column : window.columns()) {
      if (column.flag() != kind.flag) continue;
      for (Computed& computed : kind.bind(column.argument(), binder_)) {
        computed.flag = kind.flag;
        if (!column.name().empty()) computed.heading = column.name();
        rows.added.push_back(std::move(computed));
      }
      rows.top_is_only_seen = rows.top_is_only_seen || (kind.sees_next_row && rows.top + 1 > 1);
    }
  }
  if (rows.top_is_only_seen) ++rows.top;
  binder_.Settle();
  AddComputed(rows.added);
  scope.Append(computed_, "the step before");
  phase_ = Phase::kComputed;
  looks_at_groups_ = true;
}

AttributeId StageBuilder::ShowKey(const KeyColumn& key) {
  const raw::ColumnRequest& request = binder_.RequestOf(key.column);
  const Attribute whole = catalog_[request.index];
  const AttributeId id =
      catalog_.AddComputed(whole.name, whole.heading, kOwnType, request, key.column);
  const OrderKey order = OrderOf(key);
  catalog_[id].key_of = {order.column, order.bucket};
  key_cells_[id] = key.column.cell;
  return id;
}

void StageBuilder::Aggregate(const proto::Aggregate& aggregate, Scope& scope) {
  RowPlan& rows = stage_.rows;
  binder_.SetNames(scope.Names());
  if (!aggregate.session_gap().empty()) {
    const Gap gap = ParseGap(aggregate.session_gap(), "--session");
    binder_.UseClock("--session", gap);
    rows.session_gap = gap.number;
    computed_.push_back(catalog_.AddDeclared("session", "session", kCountType.of({})));
  }
  for (const FunctionCall& call : CallsIn(aggregate))
    std::ranges::move(BindCall(call, "--agg ", binder_), std::back_inserter(rows.aggregates));
  binder_.Settle();
  AddComputed(rows.aggregates);
  std::vector<AttributeId> columns;
  columns.reserve(rows.by.size() + computed_.size());
  for (const KeyColumn& key : rows.by) columns.push_back(ShowKey(key));
  columns.insert(columns.end(), computed_.begin(), computed_.end());
  scope = Scope(catalog_, std::move(columns));
  phase_ = Phase::kComputed;
  looks_at_groups_ = true;
}

void StageBuilder::AggregateNothing(const proto::Aggregate& aggregate, Scope& scope) {
  RowPlan& rows = stage_.rows;
  for (const auto& [heading, name, function, columns] : CallsIn(aggregate)) {
    Computed& computed = rows.aggregates.emplace_back(
        Computed{.heading = !heading.empty()  ? heading
                            : columns.empty() ? name
                                              : fmt::format("{}_{}", name, columns),
                 .function = name});
    for (const std::string_view accumulator : function->accumulators) {
      if (accumulator.empty()) continue;
      computed.measures.push_back(static_cast<uint32_t>(rows.measures.size()));
      rows.measures.push_back({std::string(accumulator)});
    }
  }
  AddComputed(rows.aggregates);
  scope = Scope(catalog_, computed_);
  phase_ = Phase::kComputed;
  is_ordered_ = looks_at_groups_ = true;
}

void StageBuilder::Apply(query::Apply apply, const std::vector<AttributeId>& columns,
                         bool skips_bad_records) {
  looks_at_groups_ = looks_at_groups_ || apply.takes_groups;
  if (!columns.empty())
    BindPassing(apply, columns, skips_bad_records, catalog_, binder_, stage_.rows);
  stage_.apply = std::move(apply);
  phase_ = Phase::kComputed;
}

void StageBuilder::ShowBuckets(Scope& scope) {
  if (!stage_.rows.aggregates.empty() || !key_cells_.empty()) return;
  for (const KeyColumn& key : stage_.rows.by) {
    if (!key.bucket) continue;
    binder_.Settle();
    scope.Replace(binder_.RequestOf(key.column).index, ShowKey(key));
    phase_ = std::max(phase_, Phase::kComputed);
  }
}

bool StageBuilder::CanPartition(const std::vector<ColumnSpec>& columns) const {
  return !stage_.join && !stage_.gaps &&
         std::ranges::all_of(columns, [this](const ColumnSpec& column) {
           if (!key_cells_.contains(column.index))
             return stage_.rows.aggregates.empty() &&
                    std::ranges::count(computed_, column.index) == 0;
           return !column.bucket || Period::Of(binder_.RequestOf({key_cells_.at(column.index)}))
                                        .NestsIn(column.bucket);
         });
}

void StageBuilder::Partition(const std::vector<ColumnSpec>& columns) {
  std::vector<std::string> names;
  for (ColumnSpec column : columns) {
    // A folder named ts would hide the column of that name from those who read it.
    const std::string& name = catalog_[column.index].name;
    names.push_back(!column.bucket ? name : fmt::format("{}_{}", name, NameOf(column.bucket)));
    if (key_cells_.contains(column.index)) {
      const raw::ColumnRequest& key = binder_.RequestOf({key_cells_.at(column.index)});
      column.index = key.index;
      if (!column.bucket && Period::Of(key))
        std::tie(column.type, column.bucket) = std::pair(ColumnType::kDate, Period::Of(key));
    }
    stage_.rows.folders.push_back(binder_.Request(
        column, {.flag = "--partition-by ", .takes_bucket = true, .needs_text = !column.bucket}));
  }
  stage_.rows.folder_names = std::move(names);
}

void StageBuilder::Close() {
  RowPlan& rows = stage_.rows;
  binder_.Settle();
  // A plain sort may as well have a group for each key, which all the reducers can share.
  if (rows.by.empty() && !looks_at_groups_) std::swap(rows.by, rows.sort);
}

OrderKey StageBuilder::OrderOf(const KeyColumn& key) const {
  const AttributeId id = binder_.RequestOf(key.column).index;
  OrderKey order{id, key.bucket, key.column.type, key.descending,
                 key.ignores_kinds && key.column.cell_type.form == CellForm::kJson};
  if (const auto& whole = catalog_[id].key_of;
      whole && (!key.bucket || whole->second.NestsIn(key.bucket))) {
    order.column = whole->first;
    order.bucket = key.bucket ? key.bucket : whole->second;
  }
  return order;
}

std::vector<OrderKey> StageBuilder::NeededOrder() const {
  std::vector<OrderKey> order;
  for (const auto* keys : {&stage_.rows.by, &stage_.rows.sort}) {
    for (const KeyColumn& key : *keys) order.push_back(OrderOf(key));
  }
  return order;
}

std::vector<OrderKey> StageBuilder::ResultOrder(std::vector<OrderKey> given) const {
  if (stage_.rows.aggregates.empty()) return given;
  given.resize(std::min(given.size(), stage_.rows.by.size()), {0});
  if (!stage_.rows.session_gap.empty()) given.push_back({computed_[0]});
  return given;
}

std::vector<AttributeId> StageBuilder::Write(const std::vector<AttributeId>& wanted) {
  const std::set<AttributeId> computed(computed_.begin(), computed_.end());
  std::vector<AttributeId> columns;
  for (const AttributeId id : wanted) {
    if (computed.contains(id)) continue;
    columns.push_back(id);
    const auto& origin = catalog_[id].origin;
    const bool is_joined =
        joined_ && !key_cells_.contains(id) && origin && origin->table == joined_table_;
    if (is_joined) {
      stage_.join->joined.written.push_back(joined_->Pass(id));
    } else {
      stage_.rows.written.push_back(key_cells_.contains(id) ? key_cells_[id] : binder_.Pass(id));
    }
    if (stage_.gaps) stage_.gaps->cells.push_back(fillings_[id]);
    if (!stage_.join) continue;
    std::vector<query::Join::Run>& runs = stage_.join->runs;
    if (runs.empty() || runs.back().is_joined != is_joined) runs.push_back({is_joined});
    ++runs.back().cells;
  }
  for (const AttributeId id : computed_) {
    if (calculation_ && std::ranges::count(wanted, id) == 0) continue;
    if (calculation_) calculation_->Write(id);
    columns.push_back(id);
  }
  return columns;
}

}  // namespace faro::query
