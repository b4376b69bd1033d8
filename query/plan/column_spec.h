// Columns as the command line names them: COLUMN[:TYPE][:asc|desc], and COLUMN OP VALUE.
#pragma once

#include <faro/raw/options.h>

#include <functional>
#include <optional>
#include <set>

#include "formats/values/time_bucket.h"

namespace faro::query {

struct ColumnSpec {
  uint32_t index = 0;
  std::optional<raw::ColumnType> type;
  std::optional<bool> descending;
  Period bucket;
};

// As raw::Table has them. An index is whatever number these give a column.
struct ColumnNames {
  std::function<std::optional<uint32_t>(std::string_view name)> find;
  std::function<void(std::string_view name, std::string_view flag)> require;
};

// Reads one column, or several with commas between them. A name may itself hold commas and colons.
// Throws a usage Error.
std::vector<ColumnSpec> ParseColumns(const ColumnNames& names, std::string_view text,
                                     std::string_view flag);

struct TestSpec {
  ColumnSpec column;
  raw::CellTest test;
};

// Returns nothing if the text has no operator, or is itself a column. Throws a usage Error.
std::optional<TestSpec> ParseTest(const ColumnNames& names, std::string_view text,
                                  std::string_view flag);

// From "day", "quarter" or "15m", or none. Throws a usage Error for a width that is past the limit.
Period ParsePeriod(std::string_view word);
std::string NameOf(Period bucket);

// Adds every name that `text` could mean, folded, before the table's own are known.
void AddPossibleNames(std::string_view text, std::set<std::string>& names);

}  // namespace faro::query
