// Binds what flags say to the rows that one stage reads, and gathers the cells that they need.
#pragma once

#include "query/plan/catalog.h"
#include "query/plan/column_spec.h"
#include "query/plan/step_plan.h"
#include "query/windows/gap.h"

namespace faro::query {

// What holds for all the stages that are bound together.
struct BindOptions {
  std::string time_zone;
  // Whether the result is text. Cells that only pass through then stay as they were typed.
  bool writes_text = true;
  // Whether `collect` makes a list, and not text. If so, how its elements get their type.
  bool makes_lists = false;
  raw::ColumnRequest::Typing list_typing = raw::ColumnRequest::Typing::kStored;
};

// What one flag does with its columns.
struct Use {
  using Guess = raw::ColumnRequest::Guess;

  // `flag` is as it is written before a column, such as "--sort " or "--agg max:".
  static Use Passing(std::string flag) { return {.flag = std::move(flag), .passes_cells = true}; }
  static Use Summing(std::string flag) {
    return {.flag = std::move(flag), .fallback = raw::ColumnType::kNumber, .is_arithmetic = true};
  }
  static Use Subtracting(std::string flag) {
    return {.flag = std::move(flag),
            .guess = Guess::kNumberOrDate,
            .fallback = raw::ColumnType::kNumber,
            .takes_type = true,
            .is_arithmetic = true};
  }
  static Use Comparing(std::string flag) {
    return {.flag = std::move(flag), .guess = Guess::kAny, .takes_type = true};
  }
  static Use Ordering(std::string flag, Guess guess) {
    return {.flag = std::move(flag),
            .guess = guess,
            .takes_type = true,
            .takes_direction = true,
            .takes_bucket = true};
  }
  // It needs the type only to tell what is missing, or which numbers are equal.
  static Use Loosely(std::string flag) {
    return {.flag = std::move(flag), .guess = Guess::kLoosely, .takes_type = true};
  }

  std::string Name() const { return flag.substr(0, flag.size() - 1); }

  std::string flag;
  Guess guess = Guess::kNone;  // If the user gives no type.
  raw::ColumnType fallback = raw::ColumnType::kText;
  bool takes_type = false;
  bool takes_direction = false;
  bool takes_bucket = false;
  bool is_arithmetic = false;
  bool passes_cells = false;      // It only writes them as they are.
  bool needs_text = false;        // It cannot take binary cells.
  bool is_in_expression = false;  // So no type can follow the column's name.
};

// A column is a cell for each way that it is read. Until Settle, a Column has only its cell and its
// name. Everything here throws a usage Error.
class Binder {
 public:
  Binder(Catalog& catalog, const BindOptions& options, RowPlan& plan)
      : catalog_(catalog), options_(options), plan_(plan) {}

  // Those of the operator that is being bound.
  void SetNames(ColumnNames names) { names_ = std::move(names); }
  const ColumnNames& Names() const { return names_; }
  const BindOptions& Options() const { return options_; }
  const raw::ColumnRequest& RequestOf(const Column& column) const { return requests_[column.cell]; }

  bool UsesTimeZone() const {
    return std::ranges::any_of(requests_,
                               [](const auto& request) { return !request.time_zone.empty(); });
  }

  KeyColumn Key(const ColumnSpec& spec, const Use& use);

  Column Request(const ColumnSpec& spec, const Use& use);
  std::vector<Column> Resolve(std::string_view text, const Use& use);
  // A cell that is 1 where the test holds, and else empty.
  Column Test(TestSpec spec, const std::string& flag, bool filters = false);
  // Leaves out the rows that lack it.
  void RequirePresent(const Column& column);

  // These are headed by the prefix and the column's name. The first is for a function, and takes
  // the names of its accumulators.
  Computed Measured(const Column& column, std::span<const std::string_view> accumulators,
                    std::string_view prefix);
  // One for each column in the text, from a RowInput of each row.
  std::vector<Computed> FromEach(std::string_view text, const Use& use, std::string_view prefix);

  // Gives each record the value of the first sort column.
  void UseClock(const std::string& flag, const Gap& gap);

  // Completes the plan's columns. It may be called again for those that are requested later.
  void Settle();
  const Column& Settled(const Column& column) const { return settled_[column.cell]; }

  // The cell of a column that is only passed on, once the others are settled.
  uint32_t Pass(AttributeId id);

 private:
  raw::ColumnRequest Wanted(ColumnSpec spec, const Use& use) const;
  Column Add(raw::ColumnRequest request);
  void Keep(const Column& settled);

  Catalog& catalog_;
  const BindOptions& options_;
  RowPlan& plan_;
  ColumnNames names_;
  std::vector<raw::ColumnRequest> requests_;
  std::multimap<AttributeId, uint32_t> cells_;  // Of each column's requests.
  std::vector<Column> settled_;
  std::vector<std::pair<std::string, Gap>> gaps_;  // With their flags.
};

}  // namespace faro::query
