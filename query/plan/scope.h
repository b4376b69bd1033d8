// The columns that an operator can name.
#pragma once

#include <memory>

#include "query/plan/catalog.h"
#include "query/plan/column_spec.h"

namespace faro::query {

// It may open with all of a table's, which are listed only if they must be: for JSON, that takes a
// pass over the input. Everything here throws a usage Error.
class Scope {
 public:
  Scope(Catalog& catalog, uint32_t table) : catalog_(&catalog), table_(table) {}
  Scope(Catalog& catalog, std::vector<AttributeId> columns)
      : catalog_(&catalog), columns_(std::move(columns)) {}

  // Whether it is of a table with no rows, which has no columns to check a name by.
  bool IsVoid() const { return table_ && !catalog_->TableAt(*table_).Info().has_rows; }
  // Whether it has all of a table's columns.
  bool IsOpen() const { return table_.has_value(); }

  // Whether a name may be of the columns from before the last Select, and if so in which turn.
  enum class Dropped : uint8_t { kHidden, kLast, kFirst };
  // They borrow from this.
  ColumnNames Names(Dropped dropped = Dropped::kHidden) const;
  std::vector<std::string> AllNames() const;
  std::vector<AttributeId> Expand(raw::RowShape shape) const;

  // `adder` is for messages, as in "--join".
  void Append(const std::vector<AttributeId>& columns, std::string adder);
  // Its inner fields, such as geo.city, can then be named too.
  void AddJoinedTable(uint32_t table) { joined_tables_.push_back(table); }
  void Select(std::vector<AttributeId> columns, bool keeps_names);
  void ForgetDropped();
  // It takes the place of the column that has its name, or else follows the others.
  void Define(AttributeId id);
  // All at once, so that two may change names.
  void Rename(const std::vector<std::pair<AttributeId, std::string>>& names);
  void Remove(AttributeId id);
  // The column shows other values from now on, in its place and under its name.
  void Replace(AttributeId old_column, AttributeId new_column);

 private:
  std::optional<AttributeId> Find(std::string_view name, Dropped dropped) const;
  std::optional<AttributeId> FindShown(std::string_view name) const;
  std::optional<AttributeId> FindAmong(const std::vector<AttributeId>& columns,
                                       std::string_view name) const;
  void TakeOutRemoved(std::vector<AttributeId>& of_table) const;
  std::optional<AttributeId> FindListed(std::string_view name, bool folds) const;
  AttributeId Shown(uint32_t table, uint32_t index) const;
  void Require(std::string_view name, std::string_view flag, Dropped dropped) const;

  Catalog* catalog_;
  std::optional<uint32_t> table_;
  std::vector<AttributeId> columns_;  // After that table's.
  std::string adder_;
  std::vector<uint32_t> joined_tables_;
  std::map<AttributeId, AttributeId> replaced_;
  std::vector<AttributeId> defined_;              // Or renamed. Their names hide any other's.
  std::map<std::string, AttributeId> old_names_;  // Folded.
  std::vector<AttributeId> removed_;
  std::shared_ptr<const Scope> dropped_;
  bool keeps_names_ = false;  // Whether any operator sees those.
};

}  // namespace faro::query
