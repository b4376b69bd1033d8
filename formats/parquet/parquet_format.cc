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
      : ArrayRows(layout.fields, range.end), layout_(layout) {
    protocol::Reading reading{StoredVersion(range.path), memory, range.begin,
                              IsInBlock(range.end) ? StoredOffsetOf(range.end) + 1 : range.end,
                              range.is_sample && IsGlimpse(range)};
    if (!range.block_tests.empty() && !reading.is_glimpse)
      reading.skipped = GroupsThatFail(range.block_tests, reading);
    std::set<uint32_t> columns(layout.sources.begin(), layout.sources.end());
    columns.erase(UINT32_MAX);
    columns_ = reading.columns = {columns.begin(), columns.end()};
    types_ = raw::Decode<std::vector<CellType>>(link_.Call(Code::kRead, raw::Encode(reading)));
  }

 private:
  std::vector<uint32_t> GroupsThatFail(std::vector<BlockTest> tests, protocol::Reading reading) {
    std::erase_if(tests, [this](const BlockTest& test) {
      return layout_.sources[test.source] == UINT32_MAX ||
             !layout_.fields[test.source].path.empty();
    });
    for (const BlockTest& test : tests) reading.columns.push_back(layout_.sources[test.source]);
    std::set<uint32_t> groups;
    std::pmr::monotonic_buffer_resource memory;
    for (auto& [group, column, type, packet] : raw::Decode<std::vector<protocol::Bounds>>(
             link_.Call(Code::kBounds, raw::Encode(reading)))) {
      packet.reserve(packet.size() + raw::kPadding);
      const batches::Buffers all = batches::BuffersIn(packet);
      std::span<const std::string_view> buffers(all);
      std::array<Cell, 2> bounds;
      const BlockTest& test = tests.at(column);
      ArrayReader(type, bounds.size(), buffers)
          .Read({}, layout_.fields[test.source].form, {0, bounds.size(), bounds.data(), 1, memory});
      if (!test.may_pass(bounds[0], bounds[1])) groups.insert(group);
    }
    return {groups.begin(), groups.end()};
  }

  bool Fetch(Block& block) override {
    const std::string_view reply = link_.Call(Code::kMore);
    if (reply.empty()) return false;
    const batches::Buffers all = batches::BuffersIn(reply);
    const auto header = detail::Load<protocol::BatchHeader>(all.at(0).data());
    std::span<const std::string_view> buffers = std::span(all).subspan(1);
    arrays_.clear();
    arrays_.reserve(types_.size());
    for (const CellType& type : types_) arrays_.emplace_back(type, header.rows, buffers);
    block = {header.group_offset, header.first_row, 0, header.rows};
    for (const uint32_t source : layout_.sources) {
      const auto read =
          static_cast<size_t>(std::ranges::lower_bound(columns_, source) - columns_.begin());
      block.arrays.push_back(read < arrays_.size() ? &arrays_[read] : nullptr);
    }
    return true;
  }

  ArrowLink link_;
  const Layout& layout_;
  std::vector<uint32_t> columns_;  // Those that are read, each once and in order.
  std::vector<CellType> types_;
  std::vector<ArrayReader> arrays_;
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
    packet_.Clear();
    batches::AddPacket(batch, packet_);
    out_.Write(link_->Call(Code::kMore, packet_.View()));
  }

  void EndArrays() override {
    out_.Write(link_->Call(Code::kFinish));
    link_.reset();
  }

  ByteSink& out_;
  std::optional<ArrowLink> link_;
  raw::ByteBuilder packet_;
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

void JoinParquet(const std::vector<fs::path>& parts, const fs::path& file,
                 const Checkpoint& checkpoint) {
  ArrowLink().Call(Code::kJoin, raw::Encode(protocol::Joining{{parts.begin(), parts.end()}, file}),
                   checkpoint);
  ArrowLink::EndIdle();
}

}  // namespace

TableFormat ParquetFormat() {
  return {.name = "parquet",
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
          .join = JoinParquet};
}

}  // namespace faro
