// A pass over a table's rows, for its plan.
#pragma once

#include "formats/tables/table.h"

namespace faro {

struct ScannedRow {
  const TableFile* file;
  uint64_t offset;
  std::span<const Cell> cells;
};

// Calls `visit` with each row until it returns false. A row has the text of each column, which is
// empty for one of --null; nothing else that their requests ask for is done. A bad row is left for
// the job to report.
void ScanRows(const Table& table, std::vector<ChosenColumn> columns, uint64_t memory,
              const std::function<bool(const ScannedRow&)>& visit);

}  // namespace faro
