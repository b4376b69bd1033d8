// The part of StageBuilder that binds a join.
#include "common/errors/error.h"
#include "query/joins/join.h"
#include "query/plan/stage_builder.h"

namespace faro::query {
namespace {

constexpr std::string_view kClashPrefix = "joined_";

}  // namespace

void StageBuilder::Join(const proto::Join& join, Grouping keys,
                        const std::vector<std::string>& their_keys, const std::string& label,
                        raw::RowShape shape, Scope& scope,
                        const std::function<void(uint32_t)>& on_open) {
  const std::string flag = join.is_as_of() ? "--as-of" : "--join";
  if (!join.is_as_of() && keys.by.empty())
    throw UsageError("--join matches rows by the --by columns", "add --by COLUMNS, or --on KEYS");
  if (join.is_as_of() && keys.sort.empty())
    throw UsageError("--as-of matches rows by the first --sort column", "add --sort TIME");
  query::Join& plan = stage_.join.emplace();
  plan.table.label = label;
  plan.table.expected = their_keys;
  raw::Table& table = catalog_.Open(plan.table);
  joined_table_ = table.Info().number;
  joined_ = std::make_unique<Binder>(catalog_, binder_.Options(), plan.joined);
  const bool has_rows = table.Info().has_rows;
  if (has_rows) std::ignore = table.WholeRow(plan.shape = shape);
  on_open(joined_table_);

  // Text on one side matches a number on the other by its value.
  for (size_t i = 0; i < keys.by.size(); ++i) {
    ColumnSpec& key = keys.by[i];
    if (key.type || !has_rows || catalog_.GivenKind(key.index)) continue;
    const AttributeId other = catalog_.OfInput(joined_table_, table.Require(their_keys[i], flag));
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
    BindJoinedKeys(join, their_keys, within);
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
void StageBuilder::BindJoinedKeys(const proto::Join& join,
                                  const std::vector<std::string>& their_keys,
                                  const std::optional<Gap>& within) {
  Binder& binder = *joined_;
  RowPlan& rows = stage_.join->joined;
  const auto like = [&](const KeyColumn& key, const std::string& name) {
    const ColumnType type =
        key.column.type == ColumnType::kCategory ? ColumnType::kText : key.column.type;
    const uint32_t index =
        catalog_.TableAt(joined_table_).Require(name, join.is_as_of() ? "--as-of" : "--join");
    Use use = Use::Ordering("--by ", Use::Guess::kNone);
    use.is_arithmetic = !IsReadAsText(type);
    KeyColumn same =
        binder.Key({catalog_.OfInput(joined_table_, index), type, key.descending, key.bucket}, use);
    same.ignores_kinds = true;
    return same;
  };
  for (size_t i = 0; i < their_keys.size(); ++i)
    binder.RequirePresent(rows.by.emplace_back(like(stage_.rows.by[i], their_keys[i])).column);
  if (join.is_as_of())
    rows.sort.push_back(like(stage_.rows.sort[0], stage_.rows.sort[0].column.name));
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

}  // namespace faro::query
