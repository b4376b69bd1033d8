#include "formats/csv/csv_format.h"

#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/csv/csv_reader.h"
#include "formats/csv/csv_writer.h"
#include "formats/csv/footer.h"
#include "formats/csv/row_index.h"
#include "formats/csv/row_start.h"
#include "formats/csv/shape.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

Error RowTooLong() { return Error(DescribeFlaw(CsvReader::Flaw::kTooLong, {}), "raise --memory"); }

// Ruling out a longer row takes a search as long, at the start of each split of a file with no
// quotes.
constexpr size_t kLongestGuessedRow = 512 * kKiB;

WrongGuess LongRowFound() { return WrongGuess("a row of several lines is longer than most"); }

uint64_t StartOf(const RowRange& range, const Layout& layout, uint64_t memory) {
  return FindRowStart(range, layout.dialect,
                      range.guesses_start ? kLongestGuessedRow : MaxRecordSize(memory));
}

void ConfirmStart(const RowRange& range, const Layout& layout, uint64_t memory) {
  if (StartOf(range, layout, memory) != FindRowStart(range, layout.dialect, MaxRecordSize(memory)))
    throw LongRowFound();
}

class CsvRows final : public Source {
 public:
  CsvRows(const RowRange& range, uint64_t start, const Layout& layout, uint64_t memory)
      : layout_(layout),
        range_(range),
        start_(start),
        memory_(memory),
        guesses_comments_(layout.guesses_comments),
        guesses_quotes_(layout.guesses_quotes),
        end_(range.end),
        read_up_to_(start),
        stream_(range.path, start, memory),
        reader_([this](std::span<char> buffer) { return Read(buffer); }, start, layout.dialect,
                MaxRecordSize(memory), Reopener(range.path, memory)),
        index_(reader_, layout),
        texts_(RowsPerBatch(layout.sources.size())),
        cells_(texts_.size() * layout.sources.size()) {
    if (layout.has_unseen_end && !range.is_sample && range.end == kEndOfFile)
      tail_.emplace(start, TailSize(layout.header));
    reader_.SkipTo(range.begin);
  }

  SourceBatch Next() override {
    SourceBatch batch{{texts_.data(), cells_.data(), 0, layout_.sources.size()}};
    size_t count = 0;
    bool may_have_quotes = false;
    const uint64_t first_offset = reader_.Offset();
    while (count < texts_.size() && reader_.Offset() < end_) {
      raw::Cell* cell = cells_.data() + count * layout_.sources.size();
      if (const size_t taken = index_.Take(end_, std::span(texts_).subspan(count), cell)) {
        count += taken;
        may_have_quotes = may_have_quotes || index_.MayHaveQuotes();
        continue;
      }
      if (!(count == 0 ? reader_.Next() : reader_.NextInBuffer())) break;
      CheckGuess(reader_.Text());
      if (IsPassedOver()) continue;
      const raw::Record text{reader_.Text().data(), static_cast<uint32_t>(reader_.Text().size()),
                             0};
      if (!IsSound()) [[unlikely]] {
        RefuseLongRowAround();
        batch.then = {text, Complaint(), reader_.RowFlaw() != CsvReader::Flaw::kTooLong};
        break;
      }
      texts_[count++] = text;
      may_have_quotes = true;
      const std::span<const std::string_view> found = reader_.Cells();
      for (const uint32_t source : layout_.sources) {
        *cell++ = source < found.size() ? raw::Cell::Of(found[source]) : raw::Cell{text.data, 0};
      }
      if (guesses_comments_ && LooksLikeComment(text.KeyBytes())) DoubtComment(text, batch);
    }
    batch.rows.count = count;
    if (may_have_quotes && reader_.Offset() - first_offset > kLongestGuessedRow) {
      for (const raw::Record& text : batch.Texts()) CheckGuess(text.KeyBytes());
    }
    if (guesses_quotes_ && may_have_quotes) DoubtQuotes(batch);
    if (tail_ && has_read_all_) CheckEnd(batch);
    return batch;
  }

  ReadPosition Position() const override {
    return {reader_.Buffer(), reader_.BufferOffset(), reader_.Offset(), stream_.StoredOffset()};
  }

 private:
  // A small range reads little past its end, unless its last row goes on.
  size_t Read(std::span<char> buffer) {
    const uint64_t wanted = std::max(end_, read_up_to_) - std::min(end_, read_up_to_);
    const size_t got =
        stream_.Read(buffer.first(std::min<uint64_t>(buffer.size(), std::max(wanted, 4 * kKiB))));
    read_up_to_ += got;
    has_read_all_ = got == 0;
    if (tail_) tail_->Add({buffer.data(), got});
    return got;
  }

  void CheckGuess(std::string_view row) const {
    if (row.size() > kLongestGuessedRow && range_.guesses_start &&
        row.find_first_of("\r\n") != std::string_view::npos)
      throw LongRowFound();
  }

  void CheckEnd(SourceBatch& batch) {
    if (const std::optional<FileTail> tail = std::exchange(tail_, std::nullopt))
      std::ranges::move(CheckUnseenEnd(*tail, range_, layout_, memory_),
                        std::back_inserter(batch.doubts));
  }

  // A range takes its first line for a row's if no row within the limit could hold it. Before that
  // line's neighbours are blamed, this looks for a longer row that does.
  void RefuseLongRowAround() {
    if (range_.is_sample || start_ == range_.first_row) return;
    const uint64_t start = FindRowStart(range_, layout_.dialect, SIZE_MAX / 4);
    if (start >= std::exchange(start_, range_.first_row)) return;
    const CsvReader::Reopen reopen = Reopener(range_.path, memory_);
    CsvReader earlier(reopen(start), start, layout_.dialect, MaxRecordSize(memory_), reopen);
    for (uint64_t row = start; row < range_.begin && earlier.Next(); row = earlier.Offset()) {
      if (earlier.RowFlaw() == CsvReader::Flaw::kTooLong)
        throw ErrorAt(range_.path, row, RowTooLong());
    }
  }

  // Files that were joined with cat may each have brought a byte order mark.
  bool RepeatsHeader() const {
    std::string_view text = reader_.Text();
    if (text.starts_with(kUtf8Bom)) text.remove_prefix(kUtf8Bom.size());
    return !text.empty() && text == layout_.header;
  }

  // A row that only looks like a comment is one if it could not be a row.
  bool IsPassedOver() const {
    if (reader_.IsBlank()) return true;
    if (reader_.RowFlaw() == CsvReader::Flaw::kNone && reader_.Cells().size() == layout_.width)
      return false;
    return reader_.Text() == "\"\""
               ? layout_.dialect.quoting && !layout_.ragged && layout_.used_width > 1
               : reader_.RowFlaw() != CsvReader::Flaw::kTooLong && layout_.guesses_comments &&
                     LooksLikeComment(reader_.Text());
  }

  bool IsShort() const { return reader_.Cells().size() < layout_.used_width; }

  bool IsSound() const {
    const std::span<const std::string_view> cells = reader_.Cells();
    if (reader_.RowFlaw() != CsvReader::Flaw::kNone || RepeatsHeader()) return false;
    return IsShort() ? layout_.ragged
                     : std::ranges::all_of(
                           cells.subspan(layout_.used_width),
                           [](std::string_view unnamed) { return Trim(unnamed).empty(); });
  }

  void DoubtComment(const raw::Record& row, SourceBatch& batch) {
    guesses_comments_ = false;
    batch.doubts.push_back(
        {"a line that starts with # has as many cells as a row, and was read as one",
         "if it is a comment, add --comment '#'; if it is a row, add --comment ''", range_.path,
         Position().OffsetOf(row.data)});
  }

  // The commas of an address or a sentence have spaces after them.
  bool CouldBeRows(std::string_view text) const {
    const char delimiter = layout_.dialect.delimiter;
    if (delimiter != '\t' && !layout_.dialect.skip_spaces &&
        text.find(std::string{delimiter, ' '}) != std::string_view::npos)
      return false;
    for (size_t begin = 0; begin < text.size();) {
      const size_t end = std::min(text.find('\n', begin), text.size());
      if (std::ranges::count(text.substr(begin, end - begin), delimiter) != layout_.width - 1)
        return false;
      begin = end + 1;
    }
    return true;
  }

  // Two quotes that are plain text, such as inch marks, swallow the rows between them.
  void DoubtQuotes(SourceBatch& batch) {
    for (const raw::Record& row : batch.Texts()) {
      const std::string_view text = row.KeyBytes();
      if (text.find('\n') == std::string_view::npos || !CouldBeRows(text)) continue;
      guesses_quotes_ = false;
      batch.doubts.push_back(
          {"quotes joined lines that could each be a row into one",
           "if this file's quotes are plain text, add --no-quoting; if not, add --escape '\"'",
           range_.path, Position().OffsetOf(row.data)});
      return;
    }
  }

  Error Complaint() const {
    const CsvReader::Flaw flaw = reader_.RowFlaw();
    if (flaw == CsvReader::Flaw::kTooLong) return RowTooLong();
    const bool may_be_comment = reader_.Text().starts_with('#') && layout_.guesses_comments;
    if (flaw != CsvReader::Flaw::kNone) return Error(DescribeFlaw(flaw, reader_.Text()));
    if (reader_.Cells().size() != layout_.width) {
      return Error(
          fmt::format("the row has {}, and the table has {}{}",
                      Plural(reader_.Cells().size(), "cell"), layout_.width,
                      may_be_comment ? " (if it is a comment, add --comment '#')"
                      : IsShort() ? " (if it only leaves out empty cells at its end, add --ragged; "
                                    "if it is one of N lines below the table, add --skip-footer N)"
                                  : ""));
    }
    return Error(RepeatsHeader()
                     ? "the row repeats the header; files need not be joined, so name each one"
                     : "the row has a value in a column with no name in the header");
  }

  const Layout& layout_;
  RowRange range_;
  uint64_t start_;
  uint64_t memory_;
  bool guesses_comments_;  // These two until each has raised its doubt.
  bool guesses_quotes_;
  uint64_t end_;
  uint64_t read_up_to_;
  bool has_read_all_ = false;
  std::optional<FileTail> tail_;  // Until an unseen end has been checked.
  InputStream stream_;
  CsvReader reader_;
  RowIndex index_;
  std::vector<raw::Record> texts_;
  std::vector<raw::Cell> cells_;
};

template <char kDelimiter>
TableFormat Delimited(std::string_view name) {
  return {.name = name,
          .recognises = [](const TableFile& /*file*/, std::string_view /*head*/) { return true; },
          .detect = DetectShape,
          .read = [](const RowRange& range, const Layout& layout,
                     uint64_t memory) -> std::unique_ptr<Source> {
            return std::make_unique<CsvRows>(range, StartOf(range, layout, memory), layout, memory);
          },
          .confirm_start = ConfirmStart,
          .write =
              [](ByteSink& out, const TableStyle& style, bool opens_file,
                 const std::string& scratch_folder) {
                TableStyle delimited = style;
                if (style.delimiter == 0) delimited.delimiter = kDelimiter;
                return MakeCsvSink(out, std::move(delimited), opens_file, scratch_folder);
              }};
}

}  // namespace

TableFormat CsvFormat() { return Delimited<','>("csv"); }
TableFormat TsvFormat() { return Delimited<'\t'>("tsv"); }

}  // namespace faro
