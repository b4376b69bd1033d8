// Binds a query's operators in turn, and decides which stage takes each.
#pragma once

#include <deque>

#include "query/plan/stage_builder.h"

namespace faro::query {

// Everything here throws a usage Error.
class OperatorBinder {
 public:
  // The catalog's first table is the input. `shape` is that of the result's rows, and `on_open`
  // gets the number of each joined table.
  OperatorBinder(const proto::Query& query, Catalog& catalog, const BindOptions& options,
                 raw::RowShape shape, std::function<void(uint32_t)> on_open);

  // `number` counts from 1 in the whole query.
  void Bind(const proto::Operator& op, uint32_t number);
  // Hands the rows to Python.
  void Apply(query::Apply apply);
  // Leaves the rows as the operators so far should: in order, and with their buckets.
  void ShowResult();

  std::vector<ColumnSpec> Resolve(const google::protobuf::RepeatedPtrField<std::string>& texts,
                                  std::string_view flag,
                                  Scope::Dropped dropped = Scope::Dropped::kHidden) const;

  const Scope& Columns() const { return scope_; }
  // As they were before an aggregate, until the next groups.
  const std::optional<Scope>& Ungrouped() const { return ungrouped_; }
  std::deque<StageBuilder>& Stages() { return stages_; }
  StageBuilder& NewStage() { return stages_.emplace_back(catalog_, options_); }

 private:
  // What the last aggregate was by.
  struct Summary {
    std::vector<ColumnSpec> keys;  // As its own columns, with the buckets that they hold.
    std::vector<AttributeId> counts;
  };

  StageBuilder& FreshStage() { return stages_.back().IsFresh() ? stages_.back() : NewStage(); }
  StageBuilder& GroupedStage(StageBuilder::Phase latest, bool reads_sort_keys = true);
  StageBuilder& RowWiseStage(bool may_share);
  StageBuilder* StageForTest(const TestSpec& test);
  std::vector<AttributeId> PlainColumns(
      const google::protobuf::RepeatedPtrField<std::string>& texts, std::string_view flag) const;

  void BindOperator(const proto::Operator& op, uint32_t number);
  void BindToNothing(const proto::Operator& op);
  void Group(const proto::Group& group, std::string words);
  void Where(const proto::Filter& filter);
  void Filter(const Expression& expression, const std::string& words);
  void Select(const proto::Select& select);
  void Rename(const proto::Rename& rename);
  void Join(const proto::Join& join, uint32_t number);
  void Scan(const proto::Scan& scan);
  void Aggregate(const proto::Aggregate& aggregate);
  void FillGaps();
  void Head(uint64_t rows, const std::string& words);

  const proto::Query& query_;
  Catalog& catalog_;
  const BindOptions& options_;
  raw::RowShape shape_;
  std::function<void(uint32_t)> on_open_;

  std::deque<StageBuilder> stages_;
  Scope scope_;
  std::optional<Scope> ungrouped_;
  Grouping grouping_;
  std::string grouping_words_;
  Summary summary_;
  std::vector<AttributeId> added_;  // By windows and scans, since the last groups.
  std::set<std::string> renamed_;   // The old names that a first turn has found.
  bool is_order_owed_ = false;      // No stage has put the rows in the groups' order yet.
  bool is_grouped_ = false;         // For a table with no columns.
};

inline bool EndsBinding(const proto::Operator& op) { return op.has_apply() || op.has_exec(); }

}  // namespace faro::query
