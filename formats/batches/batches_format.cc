#include "formats/batches/batches_format.h"

#include <deque>

#include "common/errors/record_limit.h"
#include "formats/batches/packet.h"
#include "formats/objects/stored_file.h"
#include "formats/outputs/typed_sink.h"
#include "formats/values/kinds.h"

namespace faro {
namespace {

using batches::Buffers;
using batches::ValueAt;
using batches::Word;

// A batch is its number of rows, and then these for each column. The footer is where each batch
// starts, the columns' kinds and places, and their names.
enum : uint8_t { kName, kValidity, kOffsets, kTexts, kBuffersOfColumn };
enum : uint8_t { kStarts, kKinds, kPlaces, kNames };

class BatchFile {
 public:
  BatchFile(const std::string& path, uint64_t memory) : file_(OpenStored(path)), memory_(memory) {
    const Buffers footer = ReadPacket(ReadWord(file_.Size() - sizeof(Word)));
    Expect(footer.size() >= kNames && footer[kKinds].size() == footer.size() - kNames &&
           footer[kPlaces].size() == footer[kKinds].size());
    for (size_t i = 0; i < footer[kStarts].size() / sizeof(Word); ++i)
      starts.push_back(ValueAt<Word>(footer[kStarts], i));
    for (size_t i = 0; i < footer[kKinds].size(); ++i) {
      names.emplace_back(footer[kNames + i]);
      types.push_back({.kind = ValueAt<raw::CellKind>(footer[kKinds], i),
                       .marked = true,
                       .places = ValueAt<uint8_t>(footer[kPlaces], i),
                       .declared = true});
      Expect(types.back().kind <= raw::CellKind::kUnknown);
    }
  }

  // They are padded, and valid until the next call.
  Buffers ReadPacket(uint64_t start) {
    const Word size = ReadWord(start);
    Expect(size < file_.Size());
    if (size > 2 * MaxRecordSize(memory_)) throw TooLarge("batch of rows", size, memory_);
    char* const body = bytes_.Reserve(size);
    std::optional<Buffers> buffers =
        batches::SplitPacket({body, file_.ReadAt(start + sizeof size, {body, size})});
    Expect(buffers.has_value());
    return std::move(*buffers);
  }

  void Expect(bool is_sound) const {
    if (!is_sound) throw FatalError(file_.Path().string() + " is damaged", "run the job again");
  }

  std::vector<uint64_t> starts;
  std::vector<std::string> names;
  std::vector<raw::CellType> types;

 private:
  Word ReadWord(uint64_t offset) const {
    Word word = 0;
    Expect(offset < file_.Size() &&
           file_.ReadAt(offset, {reinterpret_cast<char*>(&word), sizeof word}) == sizeof word);
    return word;
  }

  File file_;
  uint64_t memory_;
  raw::PaddedBuffer bytes_;
};

class BatchRows final : public Source {
 public:
  BatchRows(const RowRange& range, const Layout& layout, uint64_t memory)
      : file_(range.path, memory),
        range_(range),
        fields_(layout.fields),
        texts_(RowsPerBatch(fields_.size())),
        cells_(texts_.size() * fields_.size()),
        is_glimpse_(range.is_sample && IsGlimpse(range)) {
    const std::vector<uint64_t>& starts = file_.starts;
    next_ = static_cast<size_t>(std::ranges::lower_bound(starts, range.begin) - starts.begin());
    if (is_glimpse_ && next_ != 0) --next_;
    // A row has no text, but its address tells which it is.
    for (size_t row = 0; row < texts_.size(); ++row) texts_[row] = {&addresses_.at(row), 0, 0};
  }

  SourceBatch Next() override {
    for (first_ += std::exchange(count_, 0); first_ == rows_;) {
      if (!Fetch()) return {};
    }
    count_ = std::min<uint64_t>(texts_.size(), rows_ - first_);
    if (IsInBlock(range_.end))
      count_ = std::min(count_, range_.end - std::min(range_.end, Position().buffer_offset));
    marked_.clear();
    for (size_t field = 0; field < fields_.size(); ++field) Fill(field);
    return {{texts_.data(), cells_.data(), count_, fields_.size()}};
  }

  ReadPosition Position() const override {
    const uint64_t offset = OffsetOfBlock(start_) + first_;
    return {addresses_.data(), offset, offset + count_, start_};
  }

 private:
  bool Fetch() {
    constexpr uint64_t kRowsInGlimpse = 128;
    const uint64_t end = StoredOffsetOf(range_.end) + (IsInBlock(range_.end) ? 1 : 0);
    if (next_ == file_.starts.size() || file_.starts[next_] >= end) return false;
    start_ = file_.starts[next_++];
    batch_ = file_.ReadPacket(start_);
    file_.Expect(batch_.size() % kBuffersOfColumn == 1 && batch_[0].size() == sizeof(Word));
    rows_ = ValueAt<Word>(batch_[0], 0);
    file_.Expect(rows_ < uint64_t{1} << kBitsInBlock);
    first_ = 0;
    if (is_glimpse_ && start_ < range_.begin && rows_ != 0) {
      first_ = range_.begin % rows_;
      rows_ = std::min(rows_, first_ + kRowsInGlimpse);
    }
    return true;
  }

  // Null if the batch lacks it.
  const std::string_view* ColumnNamed(const std::optional<std::string>& name) const {
    for (size_t i = 1; i < batch_.size(); i += kBuffersOfColumn) {
      if (batch_[i + kName] != name) continue;
      const size_t validity = batch_[i + kValidity].size();
      file_.Expect((validity == 0 || 8 * validity >= rows_) &&
                   batch_[i + kOffsets].size() / sizeof(uint32_t) > rows_);
      return &batch_[i];
    }
    return nullptr;
  }

  void Fill(size_t field) {
    const std::string_view* const column = ColumnNamed(fields_[field].name);
    for (uint64_t row = first_; row < first_ + count_; ++row) {
      raw::Text& cell = cells_[(row - first_) * fields_.size() + field];
      cell = {addresses_.data(), 0};
      if (column == nullptr ||
          (!column[kValidity].empty() && (column[kValidity][row / 8] >> row % 8 & 1) == 0))
        continue;
      const auto begin = ValueAt<uint32_t>(column[kOffsets], row);
      const auto end = ValueAt<uint32_t>(column[kOffsets], row + 1);
      file_.Expect(begin <= end && end <= column[kTexts].size());
      cell = {column[kTexts].data() + begin, end - begin};
      if (!fields_[field].type.marked || (cell.size != 0 && !raw::EndsInMark(cell.View())))
        continue;
      raw::ByteBuilder& marked = marked_.emplace_back();
      marked.Add(cell.View());
      marked.Add(static_cast<char>(raw::CellKind::kText));
      cell = raw::Text::Of(marked.View());
    }
  }

  BatchFile file_;
  FileRange range_;
  const std::vector<Layout::Field>& fields_;
  std::array<char, raw::kBatchRecords + raw::kPadding> addresses_{};
  std::vector<raw::Record> texts_;
  std::vector<raw::Text> cells_;
  std::deque<raw::ByteBuilder> marked_;
  bool is_glimpse_;
  size_t next_ = 0;  // Among the file's batches.
  Buffers batch_;
  uint64_t start_ = 0;
  uint64_t rows_ = 0;
  uint64_t first_ = 0;  // Of the batch's rows, those that were last given.
  uint64_t count_ = 0;
};

class BatchSink final : public TypedSink {
 public:
  BatchSink(ByteSink& out, const TableStyle& style) : TypedSink(style), out_(out) {}

 private:
  void Begin(const TableStyle& style) override {
    for (const raw::CellType& type : style.types) {
      kinds_.push_back(type.kind);
      places_.push_back(type.places);
    }
    columns_.resize(kinds_.size());
    out_.Write(batches::kMagic);
  }

  void PutRow(std::span<const TypedCell> row) override {
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].is_null) columns_[i].MarkNull(rows_);
      columns_[i].AddText(row[i].text);
      held_ += sizeof(uint32_t) + row[i].text.size();
    }
    ++rows_;
    if (held_ >= 256 * kKiB) WriteBatch();
  }

  void Flush(bool is_last) override {
    if (!is_last) return;
    if (rows_ != 0) WriteBatch();
    const std::vector<Word> start = {written_};
    Buffers footer = {batches::BytesOf(starts_), batches::BytesOf(kinds_),
                      batches::BytesOf(places_)};
    footer.insert(footer.end(), Style().headings.begin(), Style().headings.end());
    Write(footer);
    out_.Write(batches::BytesOf(start));
  }

  void WriteBatch() {
    const std::vector<Word> rows = {std::exchange(rows_, 0)};
    Buffers batch = {batches::BytesOf(rows)};
    for (size_t i = 0; i < columns_.size(); ++i) {
      batch.push_back(Style().headings[i]);
      columns_[i].List(rows[0], batch);
    }
    starts_.push_back(written_);
    Write(batch);
    std::ranges::for_each(columns_, &batches::ColumnBuffers::Clear);
    held_ = 0;
  }

  void Write(const Buffers& buffers) {
    packet_.Clear();
    batches::AddPacket(buffers, packet_);
    out_.Write(packet_.View());
    written_ += packet_.Size();
  }

  ByteSink& out_;
  std::vector<raw::CellKind> kinds_;
  std::vector<uint8_t> places_;
  std::vector<batches::ColumnBuffers> columns_;
  size_t rows_ = 0;
  size_t held_ = 0;
  std::vector<Word> starts_;
  Word written_ = batches::kMagic.size();
  raw::ByteBuilder packet_;
};

std::optional<Shape> DetectBatches(const TableFile& file, const TableOptions& options,
                                   const std::set<std::string>& /*expected*/) {
  const BatchFile opened(file.path, options.memory);
  if (opened.names.empty()) return std::nullopt;
  return Shape{.format = "batches",
               .width = static_cast<uint32_t>(opened.names.size()),
               .names = opened.names,
               .findings = "rows from Python",
               .types = opened.types};
}

raw::CellType UniteTypes(const raw::CellType& a, const raw::CellType& b) {
  return {.kind = WiderKind(a.kind, b.kind),
          .marked = true,
          .places = std::max(a.places, b.places),
          .declared = true};
}

}  // namespace

TableFormat BatchesFormat() {
  return {.name = "batches",
          .container = Container::kBatches,
          .as_text = "csv",
          .keeps_types = true,
          .names_fields = true,
          .unite = UniteTypes,
          .is_internal = true,
          .detect = DetectBatches,
          .read = [](const RowRange& range, const Layout& layout,
                     uint64_t memory) -> std::unique_ptr<Source> {
            return std::make_unique<BatchRows>(range, layout, memory);
          },
          .write = [](ByteSink& out, const TableStyle& style, bool /*opens_file*/,
                      const std::string& /*scratch_folder*/) -> std::unique_ptr<Sink> {
            return std::make_unique<BatchSink>(out, style);
          }};
}

}  // namespace faro
