// Any bytes give the same rows at any read size, and SkipTo lands where Next would. Sound rows
// survive being written and read again, and any cell can be tried as a number or a date.
#include <faro/detail/abi.h>
#include <fuzzer/FuzzedDataProvider.h>

#include "common/text/text.h"
#include "formats/csv/csv_reader.h"
#include "formats/csv/csv_writer.h"
#include "formats/values/cell_reader.h"
#include "tests/fuzz/require.h"

namespace faro::fuzz {
namespace {

using enum CsvReader::Flaw;

struct Row {
  uint64_t end = 0;
  CsvReader::Flaw flaw = kNone;
  std::vector<std::string> cells;

  bool operator==(const Row&) const = default;
};

struct Sample {
  std::string_view bytes;
  Dialect dialect;
  size_t longest_row = 0;

  CsvReader Open(uint64_t start, size_t step) const {
    return {[rest = bytes.substr(start), step](std::span<char> buffer) mutable {
              const size_t size = rest.copy(buffer.data(), std::min(step, buffer.size()));
              rest.remove_prefix(size);
              return size;
            },
            start, dialect, longest_row};
  }
};

std::vector<Row> ReadRest(CsvReader& reader) {
  std::vector<Row> rows;
  while (reader.Next()) {
    Row& row = rows.emplace_back(Row{reader.Offset(), reader.RowFlaw(), {}});
    if (row.flaw == kNone) row.cells.assign(reader.Cells().begin(), reader.Cells().end());
  }
  return rows;
}

void CheckSkipping(const Sample& file, const std::vector<Row>& rows, uint64_t offset, size_t step) {
  const auto passed = std::ranges::lower_bound(rows, offset, {}, &Row::end);
  if (passed == rows.end() || passed->flaw == kTooLong) return;
  const std::vector<Row> rest(passed + 1, rows.end());
  CsvReader skipper = file.Open(0, step);
  skipper.SkipTo(offset);
  Require(skipper.Offset() == passed->end, "SkipTo stops where Next does");
  Require(ReadRest(skipper) == rest, "the rows after SkipTo are the same");
  CsvReader resumed = file.Open(passed->end, step);
  Require(ReadRest(resumed) == rest, "a reader may start at any row");
}

struct Written final : ByteSink {
  void Write(std::string_view more) override { bytes += more; }

  std::string bytes;
};

void CheckRewriting(const std::vector<Row>& rows, char delimiter) {
  raw::ByteBuilder cells;
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells)
      cells.AddCell(std::string_view((cell + std::string(raw::kPadding, '"')).data(), cell.size()));
    if (!row.cells.empty()) cells.Add(detail::kEndOfRow);
  }
  Written text;
  MakeCsvSink(text, {.delimiter = delimiter}, true, {})->Put(cells.View());
  const Sample file{text.bytes, {.delimiter = delimiter}, text.bytes.size()};
  CsvReader reader = file.Open(0, SIZE_MAX);
  for (const Row& row : rows) {
    if (row.cells.empty()) continue;
    Require(reader.Next() && std::ranges::equal(reader.Cells(), row.cells),
            "written cells read back");
  }
}

void CheckValue(std::string_view cell) {
  CellReader cells;
  for (const ColumnType type : {ColumnType::kNumber, ColumnType::kDate}) {
    const Readings readings = cells.ReadBothWays(type, Trim(cell));
    for (const auto& number : {readings.first, readings.second}) {
      if (!number) continue;
      std::vector<char> key(EncodedSize(*number));
      EncodeNumber(key.data(), *number);
      Require(key[0] != '\0' && key[0] != '\xFF', "a number's key is no empty cell's");
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const Dialect dialect{input.PickValueInArray({',', '\t', ' '}), input.ConsumeBool(),
                        input.ConsumeBool(), input.PickValueInArray({'"', '\\'}),
                        input.ConsumeBool() ? "//" : ""};
  const auto longest_row = input.PickValueInArray<size_t>({8, 40, 4096});
  const auto step = input.ConsumeIntegralInRange<size_t>(1, 256);
  const auto offset = input.ConsumeIntegralInRange<uint64_t>(1, size + 1);
  const std::string bytes = input.ConsumeRemainingBytesAsString();
  const Sample file{bytes, dialect, longest_row};

  CsvReader whole = file.Open(0, SIZE_MAX);
  CsvReader stepped = file.Open(0, step);
  const std::vector<Row> rows = ReadRest(whole);
  Require(ReadRest(stepped) == rows, "the rows do not depend on the read size");
  Require(whole.Offset() == bytes.size() || rows.back().flaw == kTooLong, "every byte is in a row");
  CheckSkipping(file, rows, offset, step);
  CheckRewriting(rows, dialect.delimiter);
  for (const Row& row : rows) std::ranges::for_each(row.cells, CheckValue);
  return 0;
}

}  // namespace faro::fuzz
