#include "formats/csv/footer.h"

#include <faro/detail/describe.h>
#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "formats/csv/reading.h"
#include "formats/csv/totals.h"
#include "formats/storage/input_stream.h"
#include "formats/values/scanner.h"

namespace faro {
namespace {

constexpr size_t kMostNotes = 40;
constexpr size_t kLongestTail = kMiB;
constexpr uint64_t kLargestAddedUp = 16 * kMiB;    // The totals of a larger file are estimated.
constexpr uint64_t kLargestUnpacked = 256 * kKiB;  // Of a compressed file, to see its end.

struct Footer {
  uint64_t begin = kEndOfFile;
  size_t rows = 0;
  std::string findings;
  std::vector<InferenceWarning> doubts;
};

class LastRows {
 public:
  LastRows(const FileTail& tail, const RowRange& range, const Layout& layout, uint64_t memory)
      : range_(range),
        layout_(layout),
        memory_(memory),
        is_whole_(tail.Offset() <= range.first_row),
        begin_(tail.Offset()),
        end_(tail.Offset() + tail.Text().size()) {
    const auto input = [unread = tail.Text()](std::span<char> buffer) mutable {
      const size_t size = unread.copy(buffer.data(), buffer.size());
      unread.remove_prefix(size);
      return size;
    };
    CsvReader reader(input, tail.Offset(), layout.dialect, 2 * kLongestTail);
    if (!is_whole_) reader.Next();  // Its start is cut off.
    bool after_blank = false;
    for (uint64_t begin = reader.Offset(); reader.Next(); begin = reader.Offset()) {
      const bool is_sound = reader.RowFlaw() == CsvReader::Flaw::kNone;
      if (reader.IsBlank()) {
        after_blank = true;
      } else if (!layout.guesses_comments || !LooksLikeComment(reader.Text()) ||
                 reader.Cells().size() == layout.width) {
        const std::span cells = reader.Cells().first(is_sound ? reader.Cells().size() : 0);
        rows_.push_back({{cells.begin(), cells.end()},
                         std::string(reader.Text()),
                         begin,
                         std::exchange(after_blank, false)});
      }
    }
  }

  Footer Given(uint64_t count) const {
    if (count > rows_.size() && !is_whole_) {
      throw UsageError(fmt::format("--skip-footer {} is over the limit of a file's last {}", count,
                                   FormatSize(end_ - begin_)),
                       "cut the file first, as with head -n -" + std::to_string(count));
    }
    const size_t rows = std::min<uint64_t>(count, rows_.size());
    if (rows == 0) return {};
    return {rows_[rows_.size() - rows].begin, rows, ", without its last " + Plural(rows, "row")};
  }

  Footer Guessed() const {
    Footer footer;
    if (rows_.empty()) return footer;
    AddNotes(footer);
    AddTotals(footer);
    return footer;
  }

 private:
  struct Row {
    std::vector<std::string> cells;  // None if its quotes are wrong.
    std::string text;
    uint64_t begin = 0;
    bool after_blank = false;

    size_t Filled() const {
      return static_cast<size_t>(std::ranges::count_if(
          cells, [](const std::string& cell) { return !Trim(cell).empty(); }));
    }
  };

  // A blank line says nothing in a file that has many.
  bool IsApart(size_t row) const {
    const std::span above = std::span(rows_).first(row);
    return rows_[row].after_blank &&
           4 * std::ranges::count_if(above, &Row::after_blank) <= std::ssize(above) + 2;
  }

  bool HasTablesWidth(const Row& row) const {
    return row.cells.size() >= layout_.used_width && row.cells.size() <= layout_.width;
  }

  bool FitsTable(const Row& row) const { return HasTablesWidth(row) || layout_.ragged; }

  // A spreadsheet pads a note to the table's width, and a note's own commas have spaces after them.
  bool MayBeNote(const Row& row) const {
    if (!HasTablesWidth(row)) return !layout_.ragged || row.Filled() <= 1;
    const auto is_spaced = [](const std::string& cell) { return cell.starts_with(' '); };
    return (row.Filled() == 1 && !row.cells[0].empty()) ||
           std::ranges::all_of(std::span(row.cells).subspan(1), is_spaced);
  }

  // A row that was cut short, or whose other cells are empty, has one cell too.
  bool IsSentence(const Row& row, const Row& above) const {
    const auto spaces = std::ranges::count(Trim(row.text), ' ');
    if (row.Filled() != 1 || spaces == 0 || IsNumberOrDate(row.cells[0])) return false;
    const bool breaks_column = !above.cells.empty() && IsNumberOrDate(above.cells[0]);
    const bool has_signs = row.text.find_first_of(":(*") != std::string::npos;
    if (FitsTable(row)) return breaks_column || (has_signs && spaces > 1);
    return breaks_column || has_signs || spaces > 2;
  }

  bool IsBareName(const Row& row) const {
    return FitsTable(row) && row.text.find_first_of(" :") == std::string::npos;
  }

  void AddNotes(Footer& footer) const {
    size_t first = rows_.size();
    while (first > 1 && rows_.size() - first < kMostNotes && MayBeNote(rows_[first - 1])) --first;
    const auto is_like_a_note = [&](const Row& row) {
      return HasTablesWidth(row) && MayBeNote(row);
    };
    if (layout_.used_width < 2 || !HasTablesWidth(rows_[first - 1]) ||
        2 * std::ranges::count_if(std::span(rows_).first(first), is_like_a_note) >=
            std::ssize(rows_))
      return;
    const Row& above = rows_[first - 1];
    const auto starts_notes = [&](size_t row) {
      return std::ranges::any_of(rows_[row].text,
                                 [](char byte) { return IsLetter(byte) || (byte & 0x80) != 0; }) &&
             ((IsApart(row) && !IsBareName(rows_[row])) || IsSentence(rows_[row], above));
    };
    while (first < rows_.size() && !starts_notes(first)) ++first;
    if (first == rows_.size()) return;
    footer.rows = rows_.size() - first;
    footer.begin = rows_[first].begin;
    footer.findings = fmt::format(", without {} of notes at its end", Plural(footer.rows, "line"));
    const Row& note = rows_[first];
    const bool may_be_row =
        FitsTable(note) && !IsSentence(note, above) && std::ranges::count(note.text, ' ') <= 2;
    if (IsApart(first) && !may_be_row) return;
    footer.doubts.push_back(
        {"the file's last lines were taken for notes below the table, and left out",
         fmt::format("add --skip-footer {} if they are, or --skip-footer 0 if they are rows",
                     footer.rows),
         range_.path, footer.begin});
  }

  TotalsEvidence::Verdict VerdictOn(size_t last) const {
    const TotalsEvidence unseen(rows_[last].cells, IsApart(last));
    TotalsEvidence evidence = unseen;
    for (size_t row = 0; row < last && evidence.IsOpen(); ++row) {
      evidence.AddRowAbove(
          std::vector<std::string_view>(rows_[row].cells.begin(), rows_[row].cells.end()));
    }
    if (is_whole_) return evidence.Exactly();
    if (!evidence.IsSuspect()) return TotalsEvidence::Verdict::kData;
    if (end_ > kLargestAddedUp) {
      return evidence.Estimated(static_cast<double>(rows_[last].begin - rows_[0].begin) /
                                static_cast<double>(rows_[last].begin - range_.first_row));
    }
    evidence = unseen;
    const CsvReader::Reopen reopen = Reopener(range_.path, memory_);
    CsvReader all(reopen(range_.first_row), range_.first_row, layout_.dialect,
                  MaxRecordSize(memory_), reopen);
    while (evidence.IsOpen() && all.Offset() < rows_[last].begin && all.Next()) {
      if (!all.IsBlank()) evidence.AddRowAbove(all.Cells());
    }
    return evidence.Exactly();
  }

  void AddTotals(Footer& footer) const {
    const size_t last = rows_.size() - footer.rows - 1;
    const TotalsEvidence::Verdict verdict = VerdictOn(last);
    if (verdict == TotalsEvidence::Verdict::kTotals) {
      ++footer.rows;
      footer.begin = rows_[last].begin;
      footer.findings += ", without the row of totals " + detail::Quote(rows_[last].text, 60);
    } else if (verdict == TotalsEvidence::Verdict::kPerhapsTotals) {
      footer.doubts.push_back(
          {"the last row was read as data, but could be a row of totals",
           fmt::format("add --skip-footer {} to leave it out, or --skip-footer {} to keep it",
                       footer.rows + 1, footer.rows),
           range_.path, rows_[last].begin});
    }
  }

  const RowRange& range_;
  const Layout& layout_;
  uint64_t memory_;
  bool is_whole_;  // Whether they are all the table's rows.
  uint64_t begin_;
  uint64_t end_;
  std::vector<Row> rows_;
};

// Nothing, if it would take a pass that the user has not asked for.
std::optional<FileTail> ReadTail(const TableFile& file, const TableOptions& options,
                                 const Shape& shape) {
  const size_t wanted = std::max(
      TailSize(shape.header),
      options.skip_footer ? std::clamp<size_t>(*options.skip_footer, 64, kLongestTail / kKiB) * kKiB
                          : 0);
  InputStream stream(file.path, shape.data_start, options.memory);
  uint64_t start = shape.data_start;
  if (!stream.IsCompressed() && stream.StoredSize() > start + wanted) {
    start = stream.StoredSize() - wanted;
    stream.Seek(start);
  }
  const bool is_limited = stream.IsCompressed() && !options.skip_footer;
  if (is_limited && stream.StoredSize() > kLargestUnpacked) return std::nullopt;
  FileTail tail(start, wanted);
  std::string buffer(wanted, '\0');
  while (const size_t size = stream.Read(buffer)) {
    tail.Add({buffer.data(), size});
    if (is_limited && tail.Offset() > kLargestAddedUp) return std::nullopt;
  }
  return tail;
}

}  // namespace

void FileTail::Add(std::string_view bytes) {
  const size_t all = text_.size() + bytes.size();
  const size_t dropped = all > 2 * least_kept_ ? all - least_kept_ : 0;
  bytes.remove_prefix(dropped - std::min(dropped, text_.size()));
  text_.erase(0, dropped).append(bytes);
  offset_ += dropped;
}

size_t TailSize(std::string_view header) {
  return std::clamp<size_t>(64 * header.size(), 16 * kKiB, kLongestTail);
}

void FindFooter(const TableFile& file, const TableOptions& options, Shape& shape) {
  if (options.skip_footer == 0) return;
  std::optional<FileTail> tail;
  try {
    tail = ReadTail(file, options, shape);
  } catch (const Error& error) {
    // The map that comes to the damage reports it, with its place.
    if (options.skip_footer || error.kind == Error::Kind::kTransient) throw;
  }
  shape.has_unseen_end = !tail;
  if (!tail) return;
  const RowRange range{{file.path}, shape.data_start};
  const Layout layout{
      .dialect = shape.dialect,
      .width = shape.width,
      .used_width = options.header ? static_cast<uint32_t>(shape.names.size()) : shape.width,
      .ragged = options.ragged,
      .guesses_comments = !options.comment};
  const LastRows rows(*tail, range, layout, options.memory);
  const Footer footer = options.skip_footer ? rows.Given(*options.skip_footer) : rows.Guessed();
  shape.data_end = footer.begin;
  shape.findings += footer.findings;
  shape.doubts.insert(shape.doubts.end(), footer.doubts.begin(), footer.doubts.end());
}

std::vector<InferenceWarning> CheckUnseenEnd(const FileTail& tail, const RowRange& range,
                                             const Layout& layout, uint64_t memory) {
  Footer footer = LastRows(tail, range, layout, memory).Guessed();
  if (footer.rows == 0) return std::move(footer.doubts);
  throw ErrorAt(range.path, footer.begin,
                FatalError("the table ends in totals or notes, which a large compressed file shows "
                           "too late to leave out",
                           fmt::format("add --skip-footer {}, or --skip-footer 0 if they are rows",
                                       footer.rows)));
}

}  // namespace faro
