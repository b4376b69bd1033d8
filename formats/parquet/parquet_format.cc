#include "formats/parquet/parquet_format.h"

#include "common/errors/stated_limits.h"
#include "formats/arrow/arrow_link.h"
#include "formats/objects/stored_file.h"
#include "formats/outputs/typed_sink.h"

namespace faro {
namespace {

namespace protocol = arrow_protocol;
using protocol::Code;

class ParquetRows final : public Source {
 public:
  ParquetRows(const RowRange& range, const Layout& layout, uint64_t memory)
      : end_(range.end),
        width_(layout.sources.size()),
        texts_(RowsPerBatch(width_)),
        cells_(texts_.size() * width_) {
    protocol::Reading reading{StoredVersion(range.path),
                              memory,
                              range.begin,
                              IsInBlock(end_) ? StoredOffsetOf(end_) + 1 : end_,
                              range.is_sample && IsGlimpse(range),
                              layout.sources};
    for (const Layout::Field& field : layout.fields)
      reading.marked.push_back(field.type.marked ? 1 : 0);
    if (!range.block_tests.empty() && !reading.is_glimpse)
      reading.skipped = GroupsThatFail(range.block_tests, reading);
    link_.Call(Code::kRead, raw::Encode(reading));
    // A row has no text, but its address tells which it is.
    for (size_t row = 0; row < texts_.size(); ++row) texts_[row] = {&addresses_.at(row), 0, 0};
  }

  SourceBatch Next() override {
    first_ += std::exchange(count_, 0);
    if (first_ == batch_.rows && !Fetch()) return {};
    count_ = std::min<uint64_t>(texts_.size(), batch_.rows - first_);
    if (IsInBlock(end_)) count_ = std::min(count_, end_ - std::min(end_, Position().buffer_offset));
    const char* const ends = reply_ + sizeof batch_;
    for (size_t column = 0; column < width_; ++column) {
      const size_t index = column * batch_.rows + first_;
      const char* end = ends + index * sizeof(uint32_t);
      uint32_t start =
          index == 0
              ? static_cast<uint32_t>(sizeof batch_ + width_ * batch_.rows * sizeof(uint32_t))
              : detail::Load<uint32_t>(end - sizeof(uint32_t));
      for (size_t row = 0; row < count_; ++row, end += sizeof(uint32_t)) {
        const auto stop = detail::Load<uint32_t>(end);
        cells_[row * width_ + column] = {reply_ + start, stop - start};
        start = stop;
      }
    }
    return {{texts_.data(), cells_.data(), count_, width_}};
  }

  ReadPosition Position() const override {
    const uint64_t offset = OffsetOfBlock(batch_.group_offset) + batch_.first_row + first_;
    return {addresses_.data(), offset, offset + count_, batch_.group_offset};
  }

 private:
  std::vector<uint32_t> GroupsThatFail(const std::vector<BlockTest>& tests,
                                       protocol::Reading reading) {
    const std::vector<uint32_t> sources = std::exchange(reading.columns, {});
    for (const BlockTest& test : tests) reading.columns.push_back(sources[test.source]);
    std::set<uint32_t> groups;
    for (const auto& [group, column, least, most] : raw::Decode<std::vector<protocol::Bounds>>(
             link_.Call(Code::kBounds, raw::Encode(reading)))) {
      if (!tests.at(column).may_pass(least, most)) groups.insert(group);
    }
    return {groups.begin(), groups.end()};
  }

  bool Fetch() {
    const std::string_view reply = link_.Call(Code::kMore);
    if (reply.empty()) return false;
    batch_ = detail::Load<protocol::BatchHeader>(reply.data());
    reply_ = reply.data();
    first_ = 0;
    return true;
  }

  ArrowLink link_;
  uint64_t end_;
  size_t width_;
  protocol::BatchHeader batch_{};
  const char* reply_ = nullptr;
  uint64_t first_ = 0;  // Of the batch's rows, those that were last given.
  uint64_t count_ = 0;
  std::array<char, raw::kBatchRecords + raw::kPadding> addresses_{};
  std::vector<raw::Record> texts_;
  std::vector<raw::Text> cells_;
};

class ParquetSink final : public TypedSink {
 public:
  ParquetSink(ByteSink& out, const TableStyle& style) : TypedSink(style), out_(out) {}

 private:
  void Begin(const TableStyle& style) override {
    link_.emplace().Call(
        Code::kWrite, raw::Encode(protocol::Writing{style.headings, style.types, style.compression,
                                                    style.is_joined, style.memory}));
  }

  void PutRow(std::span<const TypedCell> row) override {
    for (const TypedCell& cell : row) {
      const size_t size = cell.is_null ? 0 : cell.text.size();
      char* const out =
          detail::Store(rows_.Room(sizeof(uint32_t) + size),
                        cell.is_null ? protocol::kNullSize : static_cast<uint32_t>(size));
      rows_.Extend(raw::CopyPadded(out, cell.text.data(), size));
    }
    if (rows_.Size() >= kMiB) Send();
  }

  void Flush(bool is_last) override {
    if (!is_last) return;
    Send();
    out_.Write(link_->Call(Code::kFinish));
    link_.reset();
  }

  void Send() {
    out_.Write(link_->Call(Code::kMore, rows_.View()));
    rows_.Clear();
  }

  ByteSink& out_;
  std::optional<ArrowLink> link_;
  raw::ByteBuilder rows_;
};

std::optional<Shape> DetectParquet(const TableFile& file, const TableOptions& options,
                                   const std::set<std::string>& /*expected*/) {
  auto [names, types] = raw::Decode<protocol::Description>(ArrowLink(file.path).Call(
      Code::kDescribe, raw::Encode(protocol::Reading{StoredVersion(file.path), options.memory})));
  if (names.empty()) return std::nullopt;
  const auto width = static_cast<uint32_t>(names.size());
  return Shape{.format = "parquet",
               .width = width,
               .names = std::move(names),
               .findings = "Parquet",
               .types = std::move(types)};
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
