// Binds operators, one after another, to one stage.
#pragma once

#include "query/plan/calculation_builder.h"

namespace faro::query {

struct Grouping {
  bool IsEmpty() const { return by.empty() && sort.empty(); }

  std::vector<ColumnSpec> by;
  std::vector<ColumnSpec> sort;
};

// One field of the order that rows are in.
struct OrderKey {
  AttributeId column;
  Period bucket;
  ColumnType type = ColumnType::kNumber;
  bool descending = false;
  bool ignores_kinds = false;

  bool operator==(const OrderKey&) const = default;
};

// Everything here throws a usage Error. What changes the rows' columns changes the scope.
class StageBuilder {
 public:
  // How far the stage has come. An operator can join it only from an earlier phase than its own.
  enum class Phase : uint8_t { kFiltering, kTop, kComputed, kJoined, kRowWise };

  StageBuilder(Catalog& catalog, const BindOptions& options)
      : catalog_(catalog), binder_(catalog, options, stage_.rows) {}
  StageBuilder(const StageBuilder&) = delete;
  StageBuilder& operator=(const StageBuilder&) = delete;

  Phase Reached() const { return phase_; }
  bool IsOrdered() const { return is_ordered_; }
  // Whether it has at most filtered, so that it can still take any order.
  bool IsFresh() const { return phase_ == Phase::kFiltering && !is_ordered_; }
  // Whether it does nothing but add columns and filter by expressions, so that it can take more.
  bool IsCalculating() const { return stage_.calculation && stage_.calculation->scans.empty(); }
  bool HasFilter() const { return has_filter_; }
  bool FiltersByExpression() const;
  bool UsesTimeZone() const;
  // Whether a row's output depends on the others of its group.
  bool LooksAtGroups() const { return looks_at_groups_; }

  // It orders a fresh stage itself, since the other table has a say in how the keys are read.
  // `their_keys` has the names there of the `by` columns, and `on_open` gets that table's number.
  void Join(const proto::Join& join, Grouping keys, const std::vector<std::string>& their_keys,
            const std::string& label, raw::RowShape shape, Scope& scope,
            const std::function<void(uint32_t)>& on_open);

  // This comes once, before any of the next six, which work on its groups.
  void Order(const Grouping& grouping);
  void Top(uint64_t rows);
  void Window(const proto::Window& window, Scope& scope);
  void Aggregate(const proto::Aggregate& aggregate, Scope& scope);
  void Exec() { looks_at_groups_ = stage_.feeds_command = true; }
  // Returns a column that no operator can name.
  AttributeId NumberRows();
  // Its sort column is the bucket. Added rows have the group's keys, and 0 for these counts.
  void FillGaps(Period period, const std::vector<AttributeId>& counts);

  // It acts on the stage's input.
  void Filter(const TestSpec& test);
  // Each task keeps only its first rows, or with `of_all` the stage does.
  void Limit(uint64_t rows, bool of_all);

  // These four make a fresh stage row-wise. The first two may come again.
  void Add(const std::string& name, const Expression& expression, Scope& scope);
  void Filter(const Expression& expression, const expressions::Syntax& part, const Scope& scope);
  // `row_names` tell a row from the others, for errors. The first is from NumberRows.
  void Scan(const proto::Scan& scan, const std::vector<AttributeId>& row_names, Scope& scope);
  void Explode(AttributeId list, Scope& scope);

  // For a table with no rows and no columns, whose one group is empty but has a count.
  void AggregateNothing(const proto::Aggregate& aggregate, Scope& scope);
  // Its rows go to Python, and so it is the last.
  void Apply(query::Apply apply, const std::vector<AttributeId>& columns, bool skips_bad_records);
  // A time that the stage groups by its bucket is that bucket from now on.
  void ShowBuckets(Scope& scope);
  // Whether its rows can go to folders by these columns.
  bool CanPartition(const std::vector<ColumnSpec>& columns) const;
  void Partition(const std::vector<ColumnSpec>& columns);

  // No operator follows this.
  void Close();
  // The order that its rows have to come in, and the one that it leaves if that was `given`.
  std::vector<OrderKey> NeededOrder() const;
  std::vector<OrderKey> ResultOrder(std::vector<OrderKey> given) const;

  // A row of its result has the columns that it passes on, and then all that it computes.
  const std::vector<AttributeId>& Computes() const { return computed_; }
  // Those of its aggregates that are 0 for no rows.
  std::vector<AttributeId> Counts() const;
  // Has it pass on those of `wanted` that it does not compute. Returns the columns of a row.
  std::vector<AttributeId> Write(const std::vector<AttributeId>& wanted);

  Stage& Built() { return stage_; }

 private:
  CalculationBuilder& Calculating();
  void NameJoinedColumns(raw::RowShape shape, Scope& scope);
  void BindJoinedKeys(const proto::Join& join, const std::vector<std::string>& their_keys,
                      const std::optional<Gap>& within);
  void AddComputed(std::vector<Computed>& all);
  AttributeId ShowKey(const KeyColumn& key);
  OrderKey OrderOf(const KeyColumn& key) const;

  Catalog& catalog_;
  Stage stage_;
  Binder binder_;
  std::unique_ptr<Binder> joined_;
  std::unique_ptr<CalculationBuilder> calculation_;
  std::map<AttributeId, GapFilling::Filling> fillings_;
  uint32_t joined_table_ = 0;
  Phase phase_ = Phase::kFiltering;
  bool is_ordered_ = false;
  bool has_filter_ = false;
  bool looks_at_groups_ = false;
  std::map<AttributeId, uint32_t> key_cells_;  // Of the columns that it makes of its keys.
  std::vector<AttributeId> computed_;
};

}  // namespace faro::query
