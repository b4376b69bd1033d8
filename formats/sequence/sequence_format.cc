#include "formats/sequence/sequence_format.h"

#include <fmt/format.h>

#include "common/errors/record_limit.h"
#include "formats/sequence/sequence_file.h"
#include "formats/sequence/writables.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

// Words the faults of `work` as those of the file.
auto InSequenceFile(const std::string& path, auto work) try {
  return work();
} catch (const DamagedArchive& damage) {
  throw FatalError(fmt::format("the SequenceFile {} is damaged ({})", path, damage.what()),
                   "get the file again; `hadoop fs -text` checks it");
} catch (const WindowTooLarge& window) {
  throw WindowError(path, window);
}

class SequenceRows final : public Source {
 public:
  // `sources` has 0 for the key and 1 for the value.
  SequenceRows(const RowRange& range, std::vector<uint32_t> sources, uint64_t memory)
      : range_(range),
        is_glimpse_(range.is_sample && IsGlimpse(range)),
        memory_(memory),
        sources_(std::move(sources)),
        file_(range.path, memory),
        add_key_(Writable(file_.KeyClass())),
        add_value_(Writable(file_.ValueClass())) {
    constexpr uint64_t kReachOfGlimpse = 128 * kKiB;
    if (is_glimpse_) range_.end += kReachOfGlimpse;
    file_.Seek(range.begin, IsInBlock(range_.end) ? StoredOffsetOf(range_.end) + 1 : range_.end);
  }

  SourceBatch Next() override {
    return InSequenceFile(range_.path, [this] { return ReadBatch(); });
  }

  ReadPosition Position() const override {
    return {text_.View().data(), text_offset_, text_offset_ + text_.Size(), file_.StoredOffset()};
  }

 private:
  AddWritable Writable(const std::string& java_class) const {
    if (const AddWritable add = FindWritable(java_class)) return add;
    throw FatalError(fmt::format("{} is a SequenceFile of {}, which Faro does not read",
                                 range_.path, Legible(java_class, 100)),
                     "write it with Text, BytesWritable or the Writables of numbers, or as text "
                     "with `hadoop fs -text`");
  }

  bool IsWithinRange(uint64_t offset) const {
    return (IsInBlock(range_.end) ? offset : run_) < range_.end;
  }

  // A batch is of one run.
  SourceBatch ReadBatch() {
    text_offset_ += text_.Size();
    text_.Clear();
    texts_.clear();
    while (!ended_ && texts_.size() < raw::kBatchRecords && text_.Size() < 64 * kKiB) {
      if (in_run_ && !IsWithinRange(text_offset_ + text_.Size())) {
        ended_ = true;
      } else if (in_run_) {
        in_run_ = AddLine();
      } else if (texts_.empty()) {
        EnterRun();
      } else {
        break;
      }
    }
    ended_ = ended_ || is_glimpse_;
    return MakeBatch();
  }

  void EnterRun() {
    const bool is_wanted =
        run_ == kEndOfFile || IsInBlock(range_.end) || file_.StoredOffset() < range_.end;
    const std::optional<uint64_t> run = is_wanted ? file_.NextRun() : std::nullopt;
    run_ = run.value_or(0);
    text_offset_ = OffsetOfBlock(run_);
    in_run_ = run.has_value();
    ended_ = !in_run_;
  }

  // Until MakeBatch, a record has the sizes of its key and its value.
  bool AddLine() {
    const size_t start = text_.Size();
    try {
      const std::optional<SequenceFile::Pair> pair = file_.NextPair();
      if (!pair) return false;
      add_key_(pair->key, text_);
      const size_t key_size = text_.Size() - start;
      text_.Add('\t');
      add_value_(pair->value, text_);
      const size_t size = text_.Size() - start;
      if (size > MaxRecordSize(memory_)) throw TooLarge("record", size, memory_);
      texts_.push_back(
          {nullptr, static_cast<uint32_t>(key_size), static_cast<uint32_t>(size - key_size - 1)});
      text_.Add('\n');
      return true;
    } catch (const Error& error) {
      throw ErrorAt(range_.path, text_offset_ + start, error);
    }
  }

  SourceBatch MakeBatch() {
    const std::array is_null = {file_.KeyClass() == kNullWritable,
                                file_.ValueClass() == kNullWritable};
    cells_.clear();
    const char* line = text_.View().data();
    for (raw::Record& text : texts_) {
      const std::array<raw::Cell, 2> both{
          {{line, text.key_size}, {line + text.key_size + 1, text.value_size}}};
      for (const uint32_t source : sources_)
        cells_.push_back(is_null.at(source) ? raw::Cell{line, 0} : both.at(source));
      text = {line, text.key_size + 1 + text.value_size, 0};
      line += text.key_size + 1;
    }
    return {{texts_.data(), cells_.data(), texts_.size(), sources_.size()}};
  }

  FileRange range_;
  bool is_glimpse_;
  uint64_t memory_;
  std::vector<uint32_t> sources_;
  SequenceFile file_;
  AddWritable add_key_;
  AddWritable add_value_;
  uint64_t run_ = kEndOfFile;  // Where it is stored, once there is one.
  bool in_run_ = false;
  bool ended_ = false;
  raw::ByteBuilder text_;
  uint64_t text_offset_ = 0;
  std::vector<raw::Record> texts_;
  std::vector<raw::Cell> cells_;
};

std::unique_ptr<Source> OpenSequence(const RowRange& range, const Layout& layout, uint64_t memory) {
  return InSequenceFile(
      range.path, [&] { return std::make_unique<SequenceRows>(range, layout.sources, memory); });
}

std::optional<Shape> DetectSequence(const TableFile& file, const TableOptions& options,
                                    const std::set<std::string>& /*expected*/) {
  const SequenceFile header =
      InSequenceFile(file.path, [&] { return SequenceFile(file.path, options.memory); });
  const auto short_name = [](const std::string& name) {
    return Legible(name.substr(name.rfind('.') + 1), 100);
  };
  return Shape{.format = "sequence",
               .width = 2,
               .names = {"key", "value"},
               .findings = fmt::format("a SequenceFile of {} and {}", short_name(header.KeyClass()),
                                       short_name(header.ValueClass()))};
}

}  // namespace

TableFormat SequenceFormat() {
  return {.name = "sequence",
          .container = Container::kSequence,
          .as_text = "tsv",
          .detect = DetectSequence,
          .read = OpenSequence};
}

std::unique_ptr<Source> OpenSequenceLines(const RowRange& range, uint64_t memory) {
  return OpenSequence(range, {}, memory);
}

}  // namespace faro
