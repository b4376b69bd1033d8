#include "formats/csv/csv_writer.h"

#include <faro/detail/abi.h>
#include <faro/raw/spool.h>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/csv/csv_reader.h"
#include "formats/csv/delimiters.h"
#include "formats/outputs/typed_sink.h"

namespace faro {
namespace {

constexpr size_t kLongestHeldCell = 256 * kKiB;

// Whether a spreadsheet would run the cell. A signed number is no formula.
bool IsFormula(std::string_view cell) {
  const size_t first = cell.find_first_not_of(' ');
  if (first == std::string_view::npos) return false;
  if (cell[first] == '+' || cell[first] == '-') {
    const std::string_view rest = cell.substr(first + 1);
    const size_t exponent = std::min(rest.find_first_not_of("0123456789., "), rest.size());
    const std::string_view tail = rest.substr(exponent);
    return !tail.empty() && (exponent == 0 || (tail[0] != 'e' && tail[0] != 'E') ||
                             tail.find_first_not_of("0123456789+-", 1) != std::string_view::npos);
  }
  return std::string_view("=@\t\r\n").find(cell[first]) != std::string_view::npos;
}

// Which of sixteen bytes would put their cell in quotes.
uint32_t MarksIn(const char* block, char delimiter, char quote) {
  return detail::Match16(block, delimiter, quote) | detail::Match16(block, '\n', '\r');
}

char* PutWithDoubledQuotes(char* out, std::string_view text) {
  for (const char byte : text) {
    if (byte == '"') *out++ = byte;
    *out++ = byte;
  }
  return out;
}

// It puts a delimiter after every cell, and a row's ending in place of the last.
class CsvSink final : public Sink {
 public:
  CsvSink(ByteSink& out, TableStyle style, bool opens_file, const std::string& scratch_folder)
      : out_(out),
        style_(std::move(style)),
        quote_(style_.quoting ? '"' : style_.delimiter),
        inner_quote_(style_.delimiter == '\t' ? style_.delimiter : quote_),
        held_(scratch_folder, kLongestHeldCell) {
    if (style_.headings.empty()) return;
    raw::ByteBuilder heading;
    for (const std::string& name : style_.headings) {
      heading.Clear();
      heading.Add(name);
      text_.Extend(
          PutText(text_.Room(2 * name.size() + 8), heading.View(), MisleadsAsHeading(name)));
    }
    text_.Extend(EndRow(text_.Room(8)));
    header_ = text_.View().substr(0, text_.Size() - 1);
    if (opens_file) out_.Write(text_.View());
    text_.Clear();
    row_start_ = 0;
  }

  void Put(std::string_view pieces) override {
    const char* at = pieces.data();
    const char* const end = at + pieces.size();
    // A piece of one byte may be a quote in quotes, an apostrophe and a delimiter.
    const auto make_room = [&] { return text_.Room(3 * static_cast<size_t>(end - at) + 8); };
    const auto continues = [&] {
      return at == end ||
             ((*at & 1) != 0 && *at != detail::kEndOfRow && *at != detail::kKindOfCell);
    };
    char* out = make_room();
    while (at != end) {
      if (cells_ == 0 && !holding_ && !is_value_ && !style_.escape_formulas && !IsOneColumn()) {
        out = PutPlainRows(at, end, out);
        row_start_ = static_cast<size_t>(out - text_.View().data());
      }
      if (at == end) break;
      if (holding_) [[unlikely]] {
        while (at != end && continues()) held_.Add(TakePiece(at));
        if (at == end) break;
        text_.Extend(out);
        PutHeldCell();
        out = make_room();
      } else if (*at == detail::kEndOfRow) {
        ++at;
        out = EndRow(out);
      } else if (*at == detail::kKindOfCell) [[unlikely]] {
        is_value_ = static_cast<CellKind>(at[1]) == CellKind::kText;
        at += 2;
      } else if (const std::string_view piece = TakePiece(at); continues()) [[unlikely]] {
        held_.Add(piece);
        holding_ = true;
      } else {
        out = PutCell(out, piece);
      }
    }
    text_.Extend(out);
    Flush();
  }

  // A job may leave its last row unended.
  void Finish() override {
    if (holding_) Put({&detail::kEndOfRow, 1});
  }

 private:
  static std::string_view TakePiece(const char*& at) {
    const size_t size = detail::SizeOfPiece(raw::GetVarint(at));
    return {std::exchange(at, at + size), size};
  }

  bool IsOneColumn() const { return style_.headings.size() == 1; }

  // A reader tells the delimiter by the header, and takes tabs over any other.
  bool MisleadsAsHeading(std::string_view text) const {
    return style_.quoting && (style_.delimiter != '\t' || IsOneColumn()) &&
           text.find_first_of(kUsualDelimiters) != std::string_view::npos;
  }

  bool MisleadsAsCell(std::string_view text) const {
    return style_.quoting && IsOneColumn() && text.find('\t') != std::string_view::npos;
  }

  // Whether a reader would take the row for a blank one, a comment, the header again, or the start
  // of another kind of file.
  bool Misleads(std::string_view row) const {
    const bool is_blank = std::ranges::all_of(
        row, [this](char byte) { return byte == ' ' || byte == '\t' || byte == style_.delimiter; });
    const bool opens_other = header_.empty() && (row.starts_with(kUtf8Bom) ||
                                                 row.starts_with("sep=") || row.starts_with("{}"));
    return style_.quoting && !row.starts_with('"') &&
           (is_blank || LooksLikeComment(row) || (row == header_ && cells_ > 1) ||
            (opens_other && !style_.headings.empty()));
  }

  // But for blanks. Their quotes would not keep the row from passing for a blank one.
  bool HasOnlyEmptyTexts(std::string_view row) const {
    for (size_t at = 0; at < row.size(); ++at) {
      if (row.substr(at).starts_with("\"\"") && !row.substr(at + 2).starts_with('"')) {
        ++at;
      } else if (row[at] != ' ' && row[at] != '\t' && row[at] != style_.delimiter) {
        return false;
      }
    }
    return style_.quoting;
  }

  bool NeedsQuotes(std::string_view padded) const {
    if (padded.starts_with(quote_)) return true;
    for (size_t at = 0; at < padded.size(); at += 16) {
      const uint32_t within = (1U << std::min<size_t>(padded.size() - at, 16)) - 1;
      if ((MarksIn(padded.data() + at, style_.delimiter, inner_quote_) & within) != 0) return true;
    }
    return false;
  }

  // The fast path: whole rows of short cells that need no quotes. It stops before any other.
  char* PutPlainRows(const char*& rows, const char* end, char* out) const {
    const char delimiter = style_.delimiter;
    const char quote = quote_;
    const size_t width = style_.headings.size();
    const auto marks = [&](const char* block) {
      return uint64_t{MarksIn(block, delimiter, quote)};
    };
    for (const char* at = rows;;) {
      char* cell = out;
      size_t cells = 0;
      uint64_t needs_quotes = 0;
      for (; at != end && (*at & 0x81) == 0; ++cells) {
        const auto size = static_cast<size_t>(*at++) / 2;
        uint64_t found = marks(at);
        std::memcpy(cell, at, 16);
        if (size > 16) {
          found |= marks(at + 16) << 16 | marks(at + 32) << 32 | marks(at + 48) << 48;
          std::memcpy(cell + 16, at + 16, 48);
        }
        needs_quotes |= found & ((uint64_t{1} << size) - 1);
        cell = detail::Store(cell + size, delimiter);
        at += size;
      }
      if (at == end || *at != detail::kEndOfRow || needs_quotes != 0 || cell - out < 2 ||
          (width != 0 && cells != width))
        return out;
      const std::string_view row(out, cell - 1);
      // The copy is read back only if it has to be, since that waits for its stores.
      const bool is_suspect =
          *rows == 0 || static_cast<uint8_t>(rows[1]) <= '#' || row.size() == header_.size();
      if (is_suspect && (Misleads(row) || row == header_)) return out;
      cell[-1] = '\n';
      out = cell;
      rows = ++at;
    }
  }

  // An empty text, unlike a null, has quotes.
  char* PutCell(char* out, std::string_view cell) {
    const bool is_empty_text = std::exchange(is_value_, false) && cell.empty() && style_.quoting;
    has_empty_text_ = has_empty_text_ || is_empty_text;
    return PutText(out, cell, is_empty_text || MisleadsAsCell(cell));
  }

  char* PutText(char* out, std::string_view cell, bool quoted) {
    ++cells_;
    quoted = quoted || NeedsQuotes(cell);
    if (quoted || style_.escape_formulas) [[unlikely]] {
      if (quoted) *out++ = '"';
      if (style_.escape_formulas && IsFormula(cell)) *out++ = '\'';
      out = quoted ? detail::Store(PutWithDoubledQuotes(out, cell), '"') : raw::Copy(out, cell);
    } else {
      out = raw::CopyPadded(out, cell.data(), cell.size());
    }
    return detail::Store(out, style_.delimiter);
  }

  // Whether a cell needs quotes is only known at its end, so one that came in pieces has waited.
  void PutHeldCell() {
    raw::PaddedBuffer buffer;
    const std::string start(held_.Read(0, kLongestHeldCell, buffer));

    if (start.size() == held_.Size()) {
      text_.Extend(
          PutCell(text_.Room(2 * start.size() + 8), held_.Read(0, kLongestHeldCell, buffer)));
    } else {
      PutLongCell(start + '?');  // What follows a sign may make a formula.
    }
    held_.Clear();
    holding_ = false;
  }

  void PutLongCell(std::string_view start) {
    bool quoted = false;
    is_value_ = false;
    held_.ForEachPiece([&](std::string_view piece) {
      quoted = quoted || NeedsQuotes(piece) || MisleadsAsCell(piece);
    });
    if (quoted) text_.Add('"');
    if (style_.escape_formulas && IsFormula(start)) text_.Add('\'');
    held_.ForEachPiece([&](std::string_view piece) {
      Flush();
      char* const out = text_.Room(2 * piece.size());
      text_.Extend(quoted ? PutWithDoubledQuotes(out, piece) : raw::Copy(out, piece));
    });
    if (quoted) text_.Add('"');
    text_.Add(style_.delimiter);
    ++cells_;
  }

  char* EndRow(char* out) {
    if (cells_ != style_.headings.size() && !style_.headings.empty()) [[unlikely]] {
      throw WrongRowWidth(cells_, style_.headings);
    }
    --out;
    char* const text = text_.Room(0) - text_.Size();
    if (std::exchange(has_empty_text_, false) && row_start_ != kLongRow && cells_ > 1 &&
        HasOnlyEmptyTexts({text + row_start_, out}))
      out = std::remove(text + row_start_, out, '"');
    if (row_start_ != kLongRow && Misleads({text + row_start_, out}))
      out = QuoteFirstCell(text + row_start_, out);
    cells_ = 0;
    row_start_ = static_cast<size_t>(out + 1 - text);
    return detail::Store(out, '\n');
  }

  // Returns the row's new end.
  char* QuoteFirstCell(char* row, char* end) const {
    char* const cell_end = std::find(row, end, style_.delimiter);
    std::copy_backward(cell_end, end, end + 2);
    std::copy_backward(row, cell_end, cell_end + 1);
    row[0] = cell_end[1] = '"';
    return end + 2;
  }

  // What has come of a row stays for EndRow to look at, or of a long one its last byte.
  void Flush() {
    if (row_start_ != kLongRow && text_.Size() - row_start_ > kLongestHeldCell)
      row_start_ = kLongRow;
    const size_t size = row_start_ != kLongRow ? row_start_ : text_.Size() - 1;
    out_.Write(text_.View().substr(0, size));
    char* const text = text_.Room(0) - text_.Size();
    text_.Extend(std::copy(text + size, text + text_.Size(), text));
    if (row_start_ != kLongRow) row_start_ = 0;
  }

  static constexpr size_t kLongRow = SIZE_MAX;

  ByteSink& out_;
  TableStyle style_;
  char quote_;
  char inner_quote_;  // In TSV a quote is plain text, unless it opens its cell.
  raw::ByteBuilder text_;
  size_t cells_ = 0;      // Of this row so far.
  size_t row_start_ = 0;  // In `text_`, or kLongRow once some of the row is written.
  std::string header_;
  bool is_value_ = false;        // Whether the next cell is a text even if it is empty.
  bool has_empty_text_ = false;  // In this row.
  raw::Spool held_;
  bool holding_ = false;
};

}  // namespace

std::unique_ptr<Sink> MakeCsvSink(ByteSink& out, TableStyle style, bool opens_file,
                                  const std::string& scratch_folder) {
  return std::make_unique<CsvSink>(out, std::move(style), opens_file, scratch_folder);
}

}  // namespace faro
