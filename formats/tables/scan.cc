#include "formats/tables/scan.h"

#include "formats/tables/derived_rows.h"

namespace faro {

void ScanRows(const Table& table, std::vector<ChosenColumn> columns, uint64_t memory,
              const std::function<bool(const ScannedRow&)>& visit) {
  for (uint32_t cell = 0; ChosenColumn & chosen : columns) {
    chosen.request = {.index = chosen.request.index};
    chosen.column.cell = cell++;
    chosen.column.cell_type = AsText(chosen.column.cell_type);
  }
  for (const Table::File& file : table.Files()) {
    const Layout layout = table.LayoutOf(file, columns, false);
    RowRange range{{file.input->path, 0, file.shape.data_end}, file.shape.data_start};
    range.file_name = file.input->name;
    const auto rows = OpenDerivedRows(std::move(range), layout, columns, memory);
    for (SourceBatch batch; !(batch = rows->Next()).Empty();) {
      const ReadPosition position = rows->Position();
      for (size_t row = 0; row < batch.rows.count; ++row) {
        if (!visit({file.input, position.OffsetOf(batch.rows.texts[row].data), batch.rows[row]}))
          return;
      }
    }
  }
}

}  // namespace faro
