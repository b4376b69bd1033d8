#include "formats/parquet/parquet_format.h"

#include "common/errors/stated_limits.h"
#include "formats/arrow/arrow_link.h"
#include "formats/objects/stored_file.h"
#include "formats/outputs/typed_sink.h"
#include "formats/tables/array_rows.h"

namespace faro {
namespace {

namespace protocol = arrow_protocol;
using protocol::Code;

class ParquetRows final : public ArrayRows {
 public:
  ParquetRows(const RowRange& range, const Layout& layout, uint64_t memory)
      : ArrayRows(layout.fields, range), layout_(layout) {
    protocol::Reading reading{StoredVersion(range.path), memory, range.begin,
                              IsInBlock(range.end) ? StoredOffsetOf(range.end) + 1 : range.end,
                              range.is_sample && IsGlimpse(range)};
    if (!range.tests.empty() && !reading.is_glimpse)
      reading.skipped = GroupsThatFail(range.tests, reading);
    std::set<uint32_t> columns;
    for (size_t i = 0; i < layout.sources.size(); ++i) {
      if (!range.unwanted.contains(i)) columns.insert(layout.sources[i]);
    }
    columns.erase(UINT32_MAX);
    columns_ = reading.columns = {columns.begin(), columns.end()};
    types_ = raw::Decode<std::vector<CellType>>(link_.Call(Code::kRead, raw::Encode(reading)));
    read_.resize(types_.size());
  }

 private:
  struct ReadColumn {
    std::optional<ArrayReader> values;
    std::optional<ArrayReader> dictionary;
    raw::ByteBuilder dictionary_packet;  // A copy, since it outlasts the batch that brought it.
    Array array;
  };

  std::vector<uint32_t> GroupsThatFail(std::vector<RowTest> tests, protocol::Reading reading) {
    std::erase_if(tests, [this](const RowTest& test) {
      return layout_.sources[test.source] == UINT32_MAX ||
             !layout_.fields[test.source].path.empty();
    });
    for (const RowTest& test : tests) reading.columns.push_back(layout_.sources[test.source]);
    std::set<uint32_t> groups;
    std::pmr::monotonic_buffer_resource memory;
    for (auto& [group, column, type, packet] : raw::Decode<std::vector<protocol::Bounds>>(
             link_.Call(Code::kBounds, raw::Encode(reading)))) {
      packet.reserve(packet.size() + raw::kPadding);
      const batches::Buffers all = batches::BuffersIn(packet);
      std::span<const std::string_view> buffers(all);
      std::array<Cell, 2> bounds;
      const RowTest& test = tests.at(column);
      ArrayReader(type, bounds.size(), buffers)
          .Read({}, layout_.fields[test.source].form, {0, bounds.size(), bounds.data(), 1, memory});
      if (!test.may_pass_between(bounds[0], bounds[1])) groups.insert(group);
    }
    return {groups.begin(), groups.end()};
  }

  // Takes a column's buffers off the front.
  static void Take(const CellType& type, std::span<const std::string_view>& buffers,
                   ReadColumn& column) {
    const size_t length = detail::Load<protocol::ColumnHeader>(buffers[0].data()).array_length;
    const std::string_view codes = buffers[1];
    buffers = buffers.subspan(2);
    if (codes.empty()) {
      column.array = {&column.values.emplace(type, length, buffers)};
      return;
    }
    if (length != 0) {
      column.dictionary_packet.Clear();
      batches::AddPacket({buffers.begin(), buffers.begin() + batches::kBuffersOfArray},
                         column.dictionary_packet);
      const batches::Buffers copies = batches::BuffersIn(column.dictionary_packet.View());
      std::span<const std::string_view> own(copies);
      column.dictionary.emplace(type, length, own);
    }
    buffers = buffers.subspan(batches::kBuffersOfArray);
    column.array = {&column.dictionary.value(), reinterpret_cast<const uint32_t*>(codes.data()),
                    length};
  }

  bool Fetch(Block& block) override {
    const std::string_view reply = link_.Call(Code::kMore);
    if (reply.empty()) return false;
    const batches::Buffers all = batches::BuffersIn(reply);
    const auto header = detail::Load<protocol::BatchHeader>(all.at(0).data());
    std::span<const std::string_view> buffers = std::span(all).subspan(1);
    for (size_t i = 0; i < types_.size(); ++i) Take(types_[i], buffers, read_[i]);
    block = {header.group_offset, header.first_row, 0, header.rows};
    for (const uint32_t source : layout_.sources) {
      const auto read =
          static_cast<size_t>(std::ranges::lower_bound(columns_, source) - columns_.begin());
      block.arrays.push_back(read < read_.size() && columns_[read] == source ? read_[read].array
                                                                             : Array());
    }
    return true;
  }

  ArrowLink link_;
  const Layout& layout_;
  std::vector<uint32_t> columns_;  // Those that are read, each once and in order.
  std::vector<CellType> types_;
  std::vector<ReadColumn> read_;
};

class ParquetSink final : public ArraySink {
 public:
  ParquetSink(ByteSink& out, const TableStyle& style)
      : ArraySink(style, ArrayBuilder::Layout::kArrow), out_(out) {}

 private:
  void BeginArrays(const std::vector<CellType>& types) override {
    const protocol::Writing writing{types, Style().compression, Style().is_joined, Style().memory};
    link_.emplace().Call(Code::kWrite, raw::Encode(writing));
  }

  void PutArrays(size_t rows, const batches::Buffers& buffers) override {
    const std::vector<batches::Word> count = {rows};
    batches::Buffers batch = {batches::BytesOf(count)};
    batch.insert(batch.end(), buffers.begin(), buffers.end());
    out_.Write(link_->Call(Code::kMore, link_->Pack(batch)));
  }

  void EndArrays() override {
    out_.Write(link_->Call(Code::kFinish));
    link_.reset();
  }

  ByteSink& out_;
  std::optional<ArrowLink> link_;
};

std::optional<Shape> DetectParquet(const TableFile& file, const TableOptions& options,
                                   const std::set<std::string>& /*expected*/) {
  const auto types = raw::Decode<std::vector<CellType>>(ArrowLink(file.path).Call(
      Code::kDescribe, raw::Encode(protocol::Reading{StoredVersion(file.path), options.memory})));
  if (types.empty()) return std::nullopt;
  Shape shape{.format = "parquet", .findings = "Parquet"};
  SetTypedColumns(types, false, shape);
  return shape;
}

// A file is "PAR1", its row groups, its metadata, the size of that, and "PAR1" again.
class ParquetJoiner final : public PartJoiner {
 public:
  ParquetJoiner() { ArrowLink::StartAhead(); }
  ~ParquetJoiner() override { ArrowLink::EndIdle(); }

  Range Take(const File& part) override {
    constexpr uint64_t kMagicSize = 4;
    uint32_t size = 0;
    const uint64_t size_at = part.Size() - kMagicSize - sizeof size;
    if (part.Size() < 3 * kMagicSize ||
        part.ReadAt(size_at, {reinterpret_cast<char*>(&size), sizeof size}) != sizeof size ||
        size > size_at - kMagicSize)
      throw FatalError(part.Path().string() + " is damaged", "run the job again");
    const Range groups{parts_.empty() ? 0 : kMagicSize, size_at - size};
    parts_.push_back({std::string(size, '\0'), static_cast<int64_t>(size_ - groups.begin)});
    part.ReadAt(groups.end, parts_.back().metadata);
    size_ += groups.end - groups.begin;
    return groups;
  }

  std::string Footer(const Checkpoint& checkpoint) override {
    return std::string(ArrowLink().Call(Code::kFooter, raw::Encode(parts_), checkpoint));
  }

 private:
  protocol::JoinedParts parts_;
  uint64_t size_ = 0;
};

}  // namespace

TableFormat ParquetFormat() {
  return {
      .name = "parquet",
      .container = Container::kParquet,
      .as_text = "csv",
      .keeps_types = true,
      .detect = DetectParquet,
      .read = [](const RowRange& range, const Layout& layout,
                 uint64_t memory) -> std::unique_ptr<Source> {
        return std::make_unique<ParquetRows>(range, layout, memory);
      },
      .write = [](ByteSink& out, const TableStyle& style, bool /*opens_file*/,
                  const std::string& /*scratch_folder*/) -> std::unique_ptr<Sink> {
        return std::make_unique<ParquetSink>(out, style);
      },
      .join = []() -> std::unique_ptr<PartJoiner> { return std::make_unique<ParquetJoiner>(); }};
}

}  // namespace faro
