#include "formats/table_format.h"

#include "formats/batches/batches_format.h"
#include "formats/csv/csv_format.h"
#include "formats/json/json_format.h"
#include "formats/objects/stored_file.h"
#include "formats/parquet/parquet_format.h"
#include "formats/sequence/sequence_format.h"
#include "formats/storage/input_stream.h"

namespace faro {

std::span<const TableFormat> TableFormats() {
  static const std::array kFormats = {JsonLinesFormat(), CsvFormat(),      TsvFormat(),
                                      ParquetFormat(),   SequenceFormat(), BatchesFormat()};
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

std::string FormatSuffixOf(std::string_view path) {
  const std::string suffix = fs::path(WithoutCodecSuffix(path)).extension();
  return suffix.empty() ? "" : Fold(suffix.substr(1));
}

}  // namespace faro
