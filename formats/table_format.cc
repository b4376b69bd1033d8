#include "formats/table_format.h"

#include <deque>
#include <map>

#include "formats/batches/batches_format.h"
#include "formats/columns/widening.h"
#include "formats/csv/csv_format.h"
#include "formats/json/json_format.h"
#include "formats/lines/log_format.h"
#include "formats/objects/stored_file.h"
#include "formats/parquet/parquet_format.h"
#include "formats/sequence/sequence_format.h"
#include "formats/storage/input_stream.h"

namespace faro {

std::span<const TableFormat> TableFormats() {
  static const std::array kFormats = {JsonLinesFormat(), CsvFormat(),      TsvFormat(),
                                      ParquetFormat(),   SequenceFormat(), BatchesFormat(),
                                      LogFormat()};
  return kFormats;
}

const TableFormat* FindTableFormat(std::string_view name) {
  for (const TableFormat& format : TableFormats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

const TableFormat& RecogniseTableFormat(const TableFile& file, uint64_t memory) {
  const Container container = Identify(OpenStored(file.path)).container;
  if (container != Container::kNone)
    return *std::ranges::find(TableFormats(), container, &TableFormat::container);
  std::string head(kHeadSize, '\0');
  head.resize(InputStream(file.path, 0, memory, Expected::kText).Read(head));
  return *std::ranges::find_if(
      TableFormats(), [&](const TableFormat& format) { return format.recognises(file, head); });
}

void SetTypedColumns(const std::vector<CellType>& arrays, bool merges_names, Shape& shape) {
  std::map<std::string, uint32_t> numbers;
  // Each struct's fields join the queue, so they come after all the outermost columns.
  std::deque<std::tuple<std::string, const CellType*, Shape::Nesting>> queue;
  for (const CellType& array : arrays) queue.emplace_back(array.name, &array, Shape::Nesting());
  for (; !queue.empty(); queue.pop_front()) {
    auto& [name, array, nesting] = queue.front();
    CellType cells = CellsOf(*array);
    cells.name.clear();
    const auto [known, is_new] = numbers.try_emplace(name, shape.names.size());
    // A column of that very name hides the field.
    if (!is_new && nesting.is_inner && !shape.nesting[known->second].is_inner) continue;
    const auto number =
        is_new || !merges_names ? static_cast<uint32_t>(shape.names.size()) : known->second;
    if (number == shape.names.size()) {
      shape.names.push_back(name);
      shape.types.push_back(cells);
      shape.nesting.push_back(nesting);
    }
    CellType& type = shape.types[number];
    type = WiderType(type, cells).value_or(CellType{CellKind::kText, CellForm::kText});
    shape.nesting[number].holds_fields = type.kind == CellKind::kStruct && !type.children.empty();
    if (array->kind != CellKind::kStruct) continue;
    for (const CellType& field : array->children) {
      Shape::Nesting inner{false, true, nesting.is_inner ? nesting.outermost : number,
                           nesting.path};
      inner.path.push_back(field.name);
      queue.emplace_back(name + '.' + field.name, &field, std::move(inner));
    }
  }
  shape.width = static_cast<uint32_t>(shape.names.size());
}

std::string FormatSuffixOf(std::string_view path) {
  const std::string suffix = fs::path(WithoutCodecSuffix(path)).extension();
  return suffix.empty() ? "" : Fold(suffix.substr(1));
}

}  // namespace faro
