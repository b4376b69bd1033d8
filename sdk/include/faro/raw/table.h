// Input files as one table, whose columns are those of the first.
#pragma once

#include <faro/raw/host.h>

namespace faro::raw {

// For the Program::Plan of the first step, or of one that is fed a table. The engine detects each
// file's dialect and header, under the command's flags. A failure here ends the task.
class Table {
 public:
  Table(Host host, const TableChoice& choice)
      : host_(host), info_(Decode<TableInfo>(host.Ask(detail::Service::kOpenTable, choice))) {}

  const TableInfo& Info() const { return info_; }

  // By exact name, by name in any letter case, or by number from 1.
  std::optional<uint32_t> Find(std::string_view column) const {
    return Decode<std::optional<uint32_t>>(
        host_.Ask(detail::Service::kFindColumn, std::tuple(info_.number, column)));
  }

  // The same, or else an error that says what the column was wanted for. It also reads on for a
  // JSON field that first appears late, and adds that to Info.
  uint32_t Require(std::string_view column, std::string_view purpose) {
    uint32_t index = 0;
    std::tie(index, info_) = Decode<std::tuple<uint32_t, TableInfo>>(
        host_.Ask(detail::Service::kRequireColumn, std::tuple(info_.number, column, purpose)));
    return index;
  }

  // The columns that make up a row. JSON is read to its end for them, unless they are kWhole.
  std::vector<uint32_t> WholeRow(RowShape shape) {
    std::vector<uint32_t> indexes;
    std::tie(indexes, info_) = Decode<std::tuple<std::vector<uint32_t>, TableInfo>>(
        host_.Ask(detail::Service::kWholeRow, std::tuple(info_.number, shape)));
    return indexes;
  }

  // Settles from the data how some columns are to be read, and does not choose them.
  std::vector<Column> Infer(const std::vector<ColumnRequest>& columns) const {
    return Decode<std::vector<Column>>(
        host_.Ask(detail::Service::kInferColumns, std::tuple(info_.number, columns)));
  }

  // Says, once, which cells Host::ReadRows gives. With `whole`, a file with a column that the first
  // lacks is refused. They are inferred, unless `settled` has a Column for each.
  std::vector<Column> Choose(const std::vector<ColumnRequest>& columns, bool whole = false,
                             const std::vector<Column>& settled = {}) const {
    return Decode<std::vector<Column>>(host_.Ask(
        detail::Service::kChooseColumns, std::tuple(info_.number, columns, settled, whole)));
  }

 private:
  Host host_;
  TableInfo info_;
};

}  // namespace faro::raw
