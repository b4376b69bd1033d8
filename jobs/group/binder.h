// Binds what flags say to the columns of one table, and gathers the cells that they need.
#pragma once

#include <faro/raw/table.h>

#include <map>

#include "jobs/group/column_spec.h"
#include "jobs/group/gap.h"
#include "jobs/group/query.h"

namespace faro::group {

struct Options;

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
  bool passes_cells = false;  // It only writes them as they are.
  bool drops_marks = false;   // So that cells of any format compare alike.
};

// A column is a cell for each way that it is read. Until Settle, a Column has only its cell and its
// name. Everything here throws a usage Error.
class Binder {
 public:
  Binder(raw::Table& table, const Options& options, Query& query);

  const raw::TableInfo& Info() const { return table_.Info(); }
  const ColumnNames& Names() const { return names_; }
  uint32_t IndexOf(const Column& column) const { return requests_[column.cell].index; }
  raw::TimeUnit BucketOf(const Column& column) const { return requests_[column.cell].bucket; }

  // From --types.
  std::optional<raw::CellKind> GivenKind(uint32_t index) const;

  // Once it is settled: whether each JSON row is written whole, as one cell.
  bool PassesRows() const { return passes_rows_; }

  // These come first, in this order.
  void BindKeys(const std::vector<std::string>& by, const std::vector<std::string>& sort,
                bool drops_marks);
  void Filter(const std::string& condition);

  Column Request(const ColumnSpec& spec, const Use& use);
  std::vector<Column> Resolve(std::string_view text, const Use& use);
  // A cell that is 1 where the test holds, and else empty.
  Column Test(TestSpec spec, const std::string& flag, bool filters = false);
  // Leaves out the rows that lack it.
  void RequirePresent(const Column& column);

  // Has it open each row of output, and returns its heading.
  std::string Write(const Column& column);

  // It is headed by the prefix and the column's name.
  Computed Compute(const Column& column, std::span<const Part::Kind> kinds,
                   std::string_view prefix);
  // One for each column in the text, with one part.
  std::vector<Computed> ComputeEach(std::string_view text, const Use& use, Part::Kind kind,
                                    std::string_view prefix);

  // Gives each record the value of the first sort column.
  void UseClock(const std::string& flag, const Gap& gap);

  // Completes the query's columns, and returns them all by cell.
  std::vector<Column> Settle(bool whole);

 private:
  std::vector<KeyColumn> ResolveKeys(const std::vector<std::string>& texts, const Use& use);
  raw::ColumnRequest Wanted(ColumnSpec spec, const Use& use) const;
  Column Add(raw::ColumnRequest request);

  raw::Table& table_;
  ColumnNames names_;
  std::string time_zone_;
  std::map<uint32_t, raw::CellKind> given_;  // By column.
  Query& query_;
  std::vector<raw::ColumnRequest> requests_;
  bool passes_rows_ = false;
  std::vector<std::pair<std::string, Gap>> gaps_;  // With their flags.
};

}  // namespace faro::group
