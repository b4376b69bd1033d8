#include "formats/tables/partition_columns.h"

#include "formats/outputs/output_name.h"

namespace faro {

std::vector<PartitionColumn> PartitionColumnsOf(const fs::path& file) {
  std::vector<PartitionColumn> columns;
  for (fs::path folder = file.lexically_normal().parent_path(); NamesColumn(folder);
       folder = folder.parent_path()) {
    const std::string name = folder.filename();
    const size_t sign = name.find('=');
    columns.insert(columns.begin(), {UnescapeFolderText(name.substr(0, sign)),
                                     UnescapeFolderText(name.substr(sign + 1))});
  }
  return columns;
}

}  // namespace faro
