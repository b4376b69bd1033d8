#include "query/plan/stage_builder.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/functions/binding.h"
#include "query/joins/join.h"
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

using raw::TimeUnit;

constexpr std::string_view kClashPrefix = "joined_";

Use KeyUse(std::string flag, Use::Guess guess) {
  return {.flag = std::move(flag),
          .guess = guess,
          .takes_type = true,
          .takes_direction = true,
          .takes_bucket = true};
}

// Whether each period of the first unit lies within one of the second.
bool Nests(TimeUnit inner, TimeUnit outer) {
  return inner == outer || inner == TimeUnit::kNone || (inner != TimeUnit::kWeek && inner < outer);
}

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
    stage_.rows.by.push_back(binder_.Key(spec, KeyUse("--by ", Use::Guess::kDeclared)));
  for (const ColumnSpec& spec : grouping.sort)
    stage_.rows.sort.push_back(binder_.Key(spec, KeyUse("--sort ", Use::Guess::kAny)));
}

void StageBuilder::Filter(const proto::Filter& filter, const Scope& scope) {
  has_filter_ = true;
  binder_.SetNames(
      scope.Names(filter.is_of_result() ? Scope::Dropped::kLast : Scope::Dropped::kHidden));
  for (const std::string& condition : filter.conditions()) binder_.Filter(condition);
}

void StageBuilder::Top(uint64_t rows) {
  stage_.rows.top = rows;
  phase_ = Phase::kTop;
  looks_at_groups_ = true;
}

void StageBuilder::Join(const proto::Join& join, Grouping keys, const std::string& label,
                        raw::RowShape shape, Scope& scope,
                        const std::function<void(uint32_t)>& on_open) {
  const std::string flag = join.is_as_of() ? "--as-of" : "--join";
  if (!join.is_as_of() && keys.by.empty())
    throw UsageError("--join matches rows by the --by columns", "add --by COLUMNS");
  if (join.is_as_of() && keys.sort.empty())
    throw UsageError("--as-of matches rows by the first --sort column", "add --sort TIME");
  query::Join& plan = stage_.join.emplace();
  plan.table.label = label;
  for (const ColumnSpec& key : keys.by) plan.table.expected.push_back(catalog_[key.index].name);
  raw::Table& table = catalog_.Open(plan.table);
  joined_table_ = table.Info().number;
  joined_ = std::make_unique<Binder>(catalog_, binder_.Options(), plan.joined);
  const bool has_rows = table.Info().has_rows;
  if (has_rows) std::ignore = table.WholeRow(plan.shape = shape);
  on_open(joined_table_);

  // Text on one side matches a number on the other by its value.
  for (ColumnSpec& key : keys.by) {
    if (key.type || !has_rows || catalog_.GivenKind(key.index)) continue;
    const AttributeId other =
        catalog_.OfInput(joined_table_, table.Require(catalog_[key.index].name, flag));
    if (IsNumeric(catalog_.AsItIs(other).cell_type.kind) &&
        !IsDeclared(catalog_.AsItIs(key.index).cell_type))
      key.type = ColumnType::kNumber;
  }
  // An as-of join walks forward in time, whatever order is wanted.
  if (join.is_as_of()) keys.sort[0].descending = false;
  Order(keys);
  for (auto* own : {&stage_.rows.by, &stage_.rows.sort}) {
    for (KeyColumn& key : *own) key.ignores_kinds = true;
  }
  const auto within =
      join.within().empty() ? std::nullopt : std::optional(ParseGap(join.within(), "--within"));
  if (within) binder_.UseClock("--within", *within);
  binder_.Settle();
  if (has_rows) {
    BindJoinedKeys(join, within);
    NameJoinedColumns(shape, scope);
  }
  scope.Append({}, flag);

  stage_.rows.key_end = std::string(1, kOwnSide);
  plan.joined.key_end = std::string(1, kJoinedSide);
  plan.is_as_of = join.is_as_of();
  plan.is_inner = join.is_inner();
  if (within) plan.within = within->number;
  const std::string& path = join.path();
  plan.counter = "Rows with no match in " + path.substr(path.rfind('/', path.size() - 2) + 1, 200);
  phase_ = Phase::kJoined;
  looks_at_groups_ = true;
}

// They are read as the input's have proved to be. As in SQL, a missing key matches nothing.
void StageBuilder::BindJoinedKeys(const proto::Join& join, const std::optional<Gap>& within) {
  Binder& binder = *joined_;
  RowPlan& rows = stage_.join->joined;
  const auto like = [&](const KeyColumn& key) {
    const ColumnType type =
        key.column.type == ColumnType::kCategory ? ColumnType::kText : key.column.type;
    const uint32_t index = catalog_.TableAt(joined_table_)
                               .Require(key.column.name, join.is_as_of() ? "--as-of" : "--join");
    Use use = KeyUse("--by ", Use::Guess::kNone);
    use.is_arithmetic = !IsReadAsText(type);
    KeyColumn same =
        binder.Key({catalog_.OfInput(joined_table_, index), type, key.descending, key.bucket}, use);
    same.ignores_kinds = true;
    return same;
  };
  for (const KeyColumn& key : stage_.rows.by)
    binder.RequirePresent(rows.by.emplace_back(like(key)).column);
  if (join.is_as_of()) rows.sort.push_back(like(stage_.rows.sort[0]));
  if (within) binder.UseClock("--within", *within);
  binder.Settle();
  // Both sides' keys have to be the same bytes.
  for (size_t i = 0; i < rows.by.size(); ++i) {
    const Column& own = stage_.rows.by[i].column;
    if (own.type != ColumnType::kCategory) continue;
    rows.by[i].column.type = own.type;
    rows.by[i].column.cell_type.categories = own.cell_type.categories;
  }
}

void StageBuilder::NameJoinedColumns(raw::RowShape shape, Scope& scope) {
  std::set<AttributeId> keys;
  for (const KeyColumn& key : stage_.join->joined.by)
    keys.insert(joined_->RequestOf(key.column).index);
  std::set<std::string> taken;
  for (const std::string& name : scope.AllNames()) taken.insert(Fold(name));
  std::vector<AttributeId> offered;
  for (const AttributeId id : Scope(catalog_, joined_table_).Expand(shape)) {
    if (keys.contains(id)) continue;
    std::string& name = catalog_[id].name;
    while (!taken.insert(Fold(name)).second) name.insert(0, kClashPrefix);
    catalog_[id].heading = name;
    offered.push_back(id);
  }
  scope.Append(offered, "");
  scope.AddJoinedTable(joined_table_);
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
    if (key.bucket == TimeUnit::kNone) continue;
    binder_.Settle();
    scope.Replace(binder_.RequestOf(key.column).index, ShowKey(key));
    phase_ = std::max(phase_, Phase::kComputed);
  }
}

bool StageBuilder::CanPartition(const std::vector<ColumnSpec>& columns) const {
  return !stage_.join && std::ranges::all_of(columns, [this](const ColumnSpec& column) {
    if (!key_cells_.contains(column.index))
      return stage_.rows.aggregates.empty() && std::ranges::count(computed_, column.index) == 0;
    return column.bucket == TimeUnit::kNone ||
           Nests(binder_.RequestOf({key_cells_.at(column.index)}).bucket, column.bucket);
  });
}

void StageBuilder::Partition(const std::vector<ColumnSpec>& columns) {
  std::vector<std::string> names;
  for (ColumnSpec column : columns) {
    // A folder named ts would hide the column of that name from those who read it.
    const std::string& name = catalog_[column.index].name;
    names.push_back(column.bucket == TimeUnit::kNone
                        ? name
                        : fmt::format("{}_{}", name, NameOf(column.bucket)));
    if (key_cells_.contains(column.index)) {
      const raw::ColumnRequest& key = binder_.RequestOf({key_cells_.at(column.index)});
      column.index = key.index;
      if (column.bucket == TimeUnit::kNone && key.bucket != TimeUnit::kNone)
        std::tie(column.type, column.bucket) = std::pair(ColumnType::kDate, key.bucket);
    }
    stage_.rows.folders.push_back(
        binder_.Request(column, {.flag = "--partition-by ",
                                 .takes_bucket = true,
                                 .needs_text = column.bucket == TimeUnit::kNone}));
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
      whole && (key.bucket == TimeUnit::kNone || Nests(whole->second, key.bucket))) {
    order.column = whole->first;
    order.bucket = std::max(key.bucket, whole->second);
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
    if (!stage_.join) continue;
    std::vector<query::Join::Run>& runs = stage_.join->runs;
    if (runs.empty() || runs.back().is_joined != is_joined) runs.push_back({is_joined});
    ++runs.back().cells;
  }
  columns.insert(columns.end(), computed_.begin(), computed_.end());
  return columns;
}

}  // namespace faro::query
