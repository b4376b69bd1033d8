#include "formats/batches/batches_format.h"

#include <deque>
#include <map>

#include "common/errors/record_limit.h"
#include "formats/columns/type_json.h"
#include "formats/objects/stored_file.h"
#include "formats/outputs/typed_sink.h"
#include "formats/tables/array_rows.h"

namespace faro {
namespace {

using batches::Buffers;
using batches::ValueAt;
using batches::Word;

// A batch opens with its number of rows, and the number of each of its arrays' types as a uint32_t.
// The footer is where each batch starts, and then the types, which have their columns' names.
enum : uint8_t { kRows, kTypeNumbers, kArrays };

class BatchFile {
 public:
  BatchFile(const std::string& path, uint64_t memory) : file_(OpenStored(path)), memory_(memory) {
    const Buffers footer = ReadPacket(ReadWord(file_.Size() - sizeof(Word)));
    Expect(!footer.empty());
    for (size_t i = 0; i < footer[0].size() / sizeof(Word); ++i)
      starts.push_back(ValueAt<Word>(footer[0], i));
    for (const std::string_view json : std::span(footer).subspan(1))
      types.push_back(TypeFromJson(json));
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
  std::vector<CellType> types;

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

class BatchRows final : public ArrayRows {
 public:
  BatchRows(const RowRange& range, const Layout& layout, uint64_t memory)
      : ArrayRows(layout.fields, range),
        file_(range.path, memory),
        range_(range),
        width_(layout.fields.size()),
        is_glimpse_(range.is_sample && IsGlimpse(range)) {
    const std::vector<uint64_t>& starts = file_.starts;
    next_ = static_cast<size_t>(std::ranges::lower_bound(starts, range.begin) - starts.begin());
    if (is_glimpse_ && next_ != 0) --next_;
    for (size_t i = 0; i < width_; ++i) fields_.emplace(layout.fields[i].name.value_or(""), i);
  }

 private:
  bool Fetch(Block& block) override {
    constexpr uint64_t kRowsInGlimpse = 128;
    const uint64_t end = StoredOffsetOf(range_.end) + (IsInBlock(range_.end) ? 1 : 0);
    if (next_ == file_.starts.size() || file_.starts[next_] >= end) return false;
    block = {.offset = file_.starts[next_++], .arrays = std::vector<Array>(width_)};
    const Buffers batch = file_.ReadPacket(block.offset);
    file_.Expect(batch.size() >= kArrays && batch[kRows].size() == sizeof(Word));
    const Word rows = block.end = ValueAt<Word>(batch[kRows], 0);
    file_.Expect(rows < uint64_t{1} << kBitsInBlock);
    arrays_.clear();
    std::span<const std::string_view> buffers = std::span(batch).subspan(kArrays);
    for (size_t i = 0; i < batch[kTypeNumbers].size() / sizeof(uint32_t); ++i) {
      const auto number = ValueAt<uint32_t>(batch[kTypeNumbers], i);
      file_.Expect(number < file_.types.size());
      const ArrayReader& array = arrays_.emplace_back(file_.types[number], rows, buffers);
      for (auto [field, last] = fields_.equal_range(file_.types[number].name); field != last;
           ++field)
        block.arrays[field->second].values = &array;
    }
    if (is_glimpse_ && block.offset < range_.begin && rows != 0) {
      block.begin = range_.begin % rows;
      block.end = std::min(rows, block.begin + kRowsInGlimpse);
    }
    return true;
  }

  BatchFile file_;
  FileRange range_;
  size_t width_;
  std::multimap<std::string, size_t> fields_;  // By their columns' names.
  bool is_glimpse_;
  size_t next_ = 0;  // Among the file's batches.
  std::deque<ArrayReader> arrays_;
};

class BatchSink final : public ArraySink {
 public:
  BatchSink(ByteSink& out, const TableStyle& style)
      : ArraySink(style, ArrayBuilder::Layout::kAsCells), out_(out) {}

 private:
  void BeginArrays(const std::vector<CellType>& types) override {
    for (const CellType& type : types) {
      type_numbers_.push_back(static_cast<uint32_t>(types_.size()));
      types_.push_back(TypeAsJson(type));
    }
    out_.Write(batches::kMagic);
  }

  void PutArrays(size_t rows, const Buffers& buffers) override {
    const std::vector<Word> count = {rows};
    Buffers batch = {batches::BytesOf(count), batches::BytesOf(type_numbers_)};
    batch.insert(batch.end(), buffers.begin(), buffers.end());
    starts_.push_back(written_);
    Write(batch);
  }

  void EndArrays() override {
    const std::vector<Word> start = {written_};
    Buffers footer = {batches::BytesOf(starts_)};
    footer.insert(footer.end(), types_.begin(), types_.end());
    Write(footer);
    out_.Write(batches::BytesOf(start));
  }

  void Write(const Buffers& buffers) {
    packet_.Clear();
    batches::AddPacket(buffers, packet_);
    out_.Write(packet_.View());
    written_ += packet_.Size();
  }

  ByteSink& out_;
  std::vector<std::string> types_;
  std::vector<uint32_t> type_numbers_;
  std::vector<Word> starts_;
  Word written_ = batches::kMagic.size();
  raw::ByteBuilder packet_;
};

std::optional<Shape> DetectBatches(const TableFile& file, const TableOptions& options,
                                   const std::set<std::string>& /*expected*/) {
  const BatchFile opened(file.path, options.memory);
  if (opened.types.empty()) return std::nullopt;
  Shape shape{.format = "batches", .findings = "rows from Python"};
  SetTypedColumns(opened.types, true, shape);
  return shape;
}

}  // namespace

TableFormat BatchesFormat() {
  return {.name = "batches",
          .container = Container::kBatches,
          .as_text = "csv",
          .keeps_types = true,
          .names_fields = true,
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
