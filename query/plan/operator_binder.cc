#include "query/plan/operator_binder.h"

#include <fmt/format.h>

#include <ranges>

#include "common/errors/error.h"
#include "query/plan/conditions.h"
#include "query/plan/operator_words.h"

namespace faro::query {
namespace {

using Phase = StageBuilder::Phase;

bool HasBucket(const ColumnSpec& key) { return static_cast<bool>(key.bucket); }

void AddWordsOnce(const std::string& words, std::vector<std::string>& all) {
  if (all.empty() || all.back() != words) all.push_back(words);
}

}  // namespace

OperatorBinder::OperatorBinder(const proto::Query& query, Catalog& catalog,
                               const BindOptions& options, raw::RowShape shape,
                               std::function<void(uint32_t)> on_open)
    : query_(query),
      catalog_(catalog),
      options_(options),
      shape_(shape),
      on_open_(std::move(on_open)),
      scope_(catalog, 0) {
  NewStage();
}

// One that has the groups, and has come no further than `latest`. Rows that are in order stay so.
StageBuilder& OperatorBinder::GroupedStage(Phase latest, bool reads_sort_keys) {
  if (stages_.back().Reached() > latest) NewStage();
  if (!stages_.back().IsOrdered())
    stages_.back().Order(reads_sort_keys || is_order_owed_ ? grouping_
                                                           : Grouping{grouping_.by, {}});
  is_order_owed_ = false;
  std::vector<std::string>& words = stages_.back().Built().words;
  if (!grouping_.IsEmpty() && std::ranges::count(words, grouping_words_) == 0)
    words.push_back(grouping_words_);
  return stages_.back();
}

StageBuilder& OperatorBinder::RowWiseStage(bool may_share) {
  // Only a stage with the groups can show their buckets.
  is_order_owed_ = is_order_owed_ || std::ranges::any_of(grouping_.by, HasBucket);
  return may_share && stages_.back().IsCalculating() ? stages_.back() : FreshStage();
}

// The first that can do it, or none. It goes ahead of expressions, so that a row which is left out
// need not suit them, but not of a filter that may be there to keep bad cells from it.
StageBuilder* OperatorBinder::StageForTest(const TestSpec& test) {
  const bool may_fail = test.test.op >= raw::CellTest::Operator::kLess &&
                        !IsDeclared(catalog_.AsItIs(test.column.index).cell_type);
  StageBuilder* found = nullptr;
  for (StageBuilder& stage : std::views::reverse(stages_)) {
    if (stage.Reached() == Phase::kFiltering && stage.IsOrdered())
      return found != nullptr ? found : &stage;
    if ((!stage.IsFresh() && !stage.IsCalculating()) || (may_fail && stage.FiltersByExpression()) ||
        std::ranges::count(stage.Computes(), test.column.index) != 0)
      break;
    found = &stage;
  }
  return found;
}

void OperatorBinder::ShowResult() {
  if (is_order_owed_) GroupedStage(Phase::kFiltering);
  stages_.back().ShowBuckets(scope_);
}

std::vector<ColumnSpec> OperatorBinder::Resolve(
    const google::protobuf::RepeatedPtrField<std::string>& texts, std::string_view flag,
    Scope::Dropped dropped) const {
  std::vector<ColumnSpec> specs;
  for (const std::string& text : texts)
    std::ranges::copy(ParseColumns(scope_.Names(dropped), text, flag), std::back_inserter(specs));
  return specs;
}

std::vector<AttributeId> OperatorBinder::PlainColumns(
    const google::protobuf::RepeatedPtrField<std::string>& texts, std::string_view flag) const {
  std::vector<AttributeId> columns;
  for (const ColumnSpec& spec : Resolve(texts, flag)) {
    if (spec.descending || (spec.type && spec.type != ColumnType::kText)) {
      throw UsageError(
          fmt::format("{} cannot take that {} for {}", flag, spec.descending ? "direction" : "type",
                      catalog_[spec.index].name),
          "give the column alone");
    }
    columns.push_back(spec.index);
  }
  return columns;
}

void OperatorBinder::Bind(const proto::Operator& op, uint32_t number) {
  if (scope_.IsVoid() && !EndsBinding(op)) return BindToNothing(op);
  BindOperator(op, number);
  // The words of groups and filters go to whichever stages do their work.
  const bool filters = op.has_filter() || (op.has_calculate() && op.calculate().name().empty());
  if (!op.has_group() && !filters) stages_.back().Built().words.push_back(WordsOf(op));
}

void OperatorBinder::BindOperator(const proto::Operator& op, uint32_t number) {
  switch (op.kind_case()) {
    case proto::Operator::kGroup:
      return Group(op.group(), WordsOf(op));
    case proto::Operator::kFilter:
      return Where(op.filter());
    case proto::Operator::kCalculate:
      if (op.calculate().name().empty()) return Filter(ExpressionsIn(op)[0], WordsOf(op));
      return RowWiseStage(true).Add(op.calculate().name(), ExpressionsIn(op)[0], scope_);
    case proto::Operator::kExplode:
      for (const ColumnSpec& list :
           ParseColumns(scope_.Names(), op.explode().column(), "--explode"))
        RowWiseStage(false).Explode(list.index, scope_);
      return;
    case proto::Operator::kSelect:
      return Select(op.select());
    case proto::Operator::kDrop:
      for (const AttributeId id : PlainColumns(op.drop().columns(), "--drop")) scope_.Remove(id);
      return;
    case proto::Operator::kRename:
      return Rename(op.rename());
    case proto::Operator::kTop:
      return GroupedStage(Phase::kFiltering).Top(op.top().rows());
    case proto::Operator::kHead:
      return Head(op.head().rows(), WordsOf(op));
    case proto::Operator::kJoin:
      return Join(op.join(), number);
    case proto::Operator::kWindow:
      GroupedStage(Phase::kTop).Window(op.window(), scope_);
      std::ranges::copy(stages_.back().Computes(), std::back_inserter(added_));
      return;
    case proto::Operator::kScan:
      return Scan(op.scan());
    case proto::Operator::kAggregate:
      return Aggregate(op.aggregate());
    case proto::Operator::kFillGaps:
      return FillGaps();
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

void OperatorBinder::BindToNothing(const proto::Operator& op) {
  if (op.has_group()) is_grouped_ = op.group().by_size() != 0;
  if (op.has_aggregate() && !is_grouped_ && op.aggregate().session_gap().empty() &&
      query_.partition_by().empty())
    stages_.back().AggregateNothing(op.aggregate(), scope_);
}

void OperatorBinder::Group(const proto::Group& group, std::string words) {
  ShowResult();
  if (stages_.back().IsOrdered()) NewStage();
  scope_.ForgetDropped();
  ungrouped_.reset();
  summary_ = {};
  added_.clear();
  grouping_ = {Resolve(group.by(), "--by"), Resolve(group.sort(), "--sort")};
  grouping_words_ = std::move(words);
  is_order_owed_ = !grouping_.IsEmpty();
}

void OperatorBinder::Where(const proto::Filter& filter) {
  const Phase phase = stages_.back().Reached();
  if (filter.is_of_result() || (phase != Phase::kFiltering && phase != Phase::kRowWise))
    ShowResult();
  for (const std::string& condition : filter.conditions()) {
    const TestSpec test = ParseCondition(
        scope_.Names(filter.is_of_result() ? Scope::Dropped::kLast : Scope::Dropped::kHidden),
        condition);
    StageBuilder* const found = StageForTest(test);
    StageBuilder& stage = found != nullptr ? *found : NewStage();
    stage.Filter(test);
    stage.Built().test_words.push_back(
        FlagWords(filter.is_of_result() ? "--having" : "--where", condition));
  }
}

void OperatorBinder::Filter(const Expression& expression, const std::string& words) {
  for (const expressions::Syntax* part : Conjuncts(expression.syntax)) {
    const std::vector<TestSpec> tests = AsTests(expression, *part, catalog_, options_, scope_);
    if (StageBuilder* const stage = tests.empty() ? nullptr : StageForTest(tests[0])) {
      for (const TestSpec& test : tests) stage->Filter(test);
      AddWordsOnce(words, stage->Built().test_words);
    } else {
      RowWiseStage(true).Filter(expression, *part, scope_);
      AddWordsOnce(words, stages_.back().Built().words);
    }
  }
}

void OperatorBinder::Select(const proto::Select& select) {
  std::vector<AttributeId> columns = PlainColumns(select.columns(), "--select");
  for (const AttributeId id : added_) {
    if (select.keeps_added() && std::ranges::count(columns, id) == 0) columns.push_back(id);
  }
  scope_.Select(std::move(columns), select.keeps_names());
}

void OperatorBinder::Rename(const proto::Rename& rename) {
  const ColumnNames names = scope_.Names();
  std::vector<std::pair<AttributeId, std::string>> found;
  for (const proto::Assignment& column : rename.columns()) {
    if (rename.turn() == proto::Rename::SECOND && renamed_.erase(column.name()) != 0) continue;
    if (rename.turn() != proto::Rename::FIRST && !names.find(column.name()))
      names.require(column.name(), "--rename");
    const std::optional<AttributeId> id = names.find(column.name());
    if (!id) continue;
    found.emplace_back(*id, column.text());
    stages_.back().Built().words.push_back(
        FlagWords("--rename", column.name() + '=' + column.text()));
    if (rename.turn() == proto::Rename::FIRST) renamed_.insert(column.name());
  }
  scope_.Rename(found);
}

void OperatorBinder::Join(const proto::Join& join, uint32_t number) {
  Grouping keys = grouping_;
  std::vector<std::string> their_keys;
  if (join.on_size() != 0) keys = {};
  for (const std::string& text : join.on()) {
    const size_t sign = scope_.Names().find(text) ? std::string::npos : text.find('=');
    for (const ColumnSpec& key : ParseColumns(scope_.Names(), text.substr(0, sign), "--on")) {
      keys.by.push_back(key);
      their_keys.push_back(sign != std::string::npos ? text.substr(sign + 1)
                                                     : catalog_[key.index].name);
    }
  }
  if (join.on_size() == 0) {
    for (const ColumnSpec& key : keys.by) their_keys.push_back(catalog_[key.index].name);
  } else if (join.is_as_of()) {
    keys.sort =
        join.time().empty() ? grouping_.sort : ParseColumns(scope_.Names(), join.time(), "--sort");
  }
  const auto shape = shape_ == raw::RowShape::kFlat ? shape_ : raw::RowShape::kNested;
  FreshStage().Join(join, keys, their_keys, std::to_string(number), shape, scope_, on_open_);
  if (join.on_size() == 0 && !keys.IsEmpty())
    stages_.back().Built().words.push_back(grouping_words_);
  is_order_owed_ = join.on_size() != 0
                       ? !grouping_.IsEmpty()
                       : join.is_as_of() && grouping_.sort[0].descending.value_or(false);
}

void OperatorBinder::Scan(const proto::Scan& scan) {
  std::vector<AttributeId> row_names = {GroupedStage(Phase::kTop, false).NumberRows()};
  for (const ColumnSpec& key : grouping_.by) row_names.push_back(key.index);
  RowWiseStage(false).Scan(scan, row_names, scope_);
  std::ranges::copy(stages_.back().Computes(), std::back_inserter(added_));
}

void OperatorBinder::Aggregate(const proto::Aggregate& aggregate) {
  ungrouped_ = scope_;
  const bool has_sessions = !aggregate.session_gap().empty();
  StageBuilder& stage = GroupedStage(Phase::kTop, has_sessions);
  stage.Aggregate(aggregate, scope_);
  summary_ = {has_sessions ? std::vector<ColumnSpec>() : grouping_.by, stage.Counts()};
  const std::vector<AttributeId> columns = scope_.Expand(shape_);
  for (size_t i = 0; i < summary_.keys.size(); ++i) summary_.keys[i].index = columns[i];
  grouping_ = {};
}

// The other keys make the groups, and the rows then go back to the aggregate's order.
void OperatorBinder::FillGaps() {
  if (std::ranges::count_if(summary_.keys, HasBucket) != 1) {
    throw UsageError("--fill-gaps is for --agg by one time bucket, with no --session",
                     "write one, as in --by sensor,ts:15m --agg mean:level");
  }
  Grouping result{summary_.keys, {}};
  const auto bucket = std::ranges::find_if(result.by, HasBucket);
  const Period period = std::exchange(bucket->bucket, {});
  grouping_ = {result.by, {{bucket->index, ColumnType::kDate}}};
  grouping_.by.erase(grouping_.by.begin() + (bucket - result.by.begin()));
  GroupedStage(Phase::kFiltering).FillGaps(period, summary_.counts);
  is_order_owed_ = bucket + 1 != result.by.end() || bucket->descending.value_or(false);
  grouping_ = std::move(result);
  ShowResult();
  grouping_ = {};
}

void OperatorBinder::Head(uint64_t rows, const std::string& words) {
  if (is_order_owed_ && grouping_.by.empty()) return GroupedStage(Phase::kFiltering).Top(rows);
  ShowResult();
  if (std::ranges::any_of(stages_, &StageBuilder::IsOrdered)) {
    FreshStage().Limit(rows, false);
    stages_.back().Built().words.push_back(words);
  }
  FreshStage().Limit(rows, true);
}

void OperatorBinder::Apply(query::Apply apply) {
  apply.python = query_.python();
  apply.folder = query_.python_folder();
  if (!apply.takes_groups) ShowResult();
  StageBuilder& stage = apply.takes_groups ? GroupedStage(Phase::kTop) : FreshStage();
  stages_[0].Built().rows.reads_whole_rows = scope_.IsOpen();
  stage.Apply(std::move(apply), scope_.Expand(raw::RowShape::kNested), query_.skips_bad_records());
}

}  // namespace faro::query
