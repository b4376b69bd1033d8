#include "master/storage/lake_tables.h"

#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/tables/partition_columns.h"

namespace faro {

Error LakeTable::Refusal(const std::string& shown_folder) const {
  return FatalError(
      fmt::format("{} is a table of {}, whose files also hold deleted and replaced rows",
                  shown_folder, format),
      fmt::format("export it first, as Spark does with "
                  "spark.read.format('{}').load(FOLDER).write.parquet('rows')",
                  Fold(format)));
}

std::optional<LakeTable> LakeTableAt(const fs::path& folder, const HoldsFile& holds) {
  if (holds(folder / "_delta_log", "")) return LakeTable{folder, "Delta"};
  if (holds(folder / ".hoodie", "")) return LakeTable{folder, "Hudi"};
  if (holds(folder / "metadata", ".metadata.json")) return LakeTable{folder, "Iceberg"};
  return std::nullopt;
}

std::optional<LakeTable> LakeTableAround(fs::path folder, const HoldsFile& holds) {
  if (!folder.has_filename()) folder = folder.parent_path();
  while (NamesColumn(folder) && folder.has_relative_path()) folder = folder.parent_path();
  if (auto table = LakeTableAt(folder, holds)) return table;
  if (folder.filename() != "data") return std::nullopt;
  const auto table = LakeTableAt(folder.parent_path(), holds);
  return table && table->format == "Iceberg" ? table : std::nullopt;
}

}  // namespace faro
