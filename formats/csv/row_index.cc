#include "formats/csv/row_index.h"

#include "common/text/text.h"

namespace faro {

RowIndex::RowIndex(CsvReader& reader, const Layout& layout) : reader_(reader), layout_(layout) {
  is_suspect_.fill(layout.used_width != layout.width);
  for (const char byte :
       {' ', '\t', '"', '\r', '\n', layout.dialect.delimiter, kUtf8Bom[0], layout.header[0], '#'}) {
    is_suspect_[static_cast<uint8_t>(byte)] = true;
  }
}

void RowIndex::Build() {
  std::string_view text = reader_.Unread();
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be yet to come.
  text = text.substr(0, Separators::kMostText);
  // The search knows nothing of these.
  const Dialect& dialect = layout_.dialect;
  if (dialect.escape != '"') text = text.substr(0, text.find(dialect.escape));
  if (!dialect.comment.empty()) text = text.substr(0, text.find(dialect.comment[0]));
  text_ = text.data();
  next_line_ = next_separator_ = 0;
  FindSeparators(text, dialect.delimiter, dialect.quoting, *found_);
}

// The row has as many separators as it should.
inline bool RowIndex::NeedsCare(std::string_view row, const uint16_t* separators) const {
  const size_t unnamed = layout_.width - layout_.used_width;
  if (unnamed != 0 && (layout_.used_width == 0 || separators[layout_.used_width - 1] + unnamed !=
                                                      separators[layout_.width - 1])) {
    return true;
  }
  if (LooksLikeComment(row)) return true;
  const std::string_view header = layout_.header;
  if (!header.empty() && row.size() - header.size() <= kUtf8Bom.size() && row.ends_with(header)) {
    return true;
  }
  for (const char byte : row) {
    if (static_cast<uint8_t>(byte) > '"' && byte != layout_.dialect.delimiter) return false;
  }
  return true;
}

size_t RowIndex::Take(uint64_t end, std::span<raw::Record> texts, raw::Cell* cells) {
  if (layout_.dialect.skip_spaces || reader_.Unread().empty()) return 0;
  if (next_line_ == found_->lines) Build();
  const std::string_view unread = reader_.Unread();
  const char* const last_start =
      unread.data() + std::min<uint64_t>(end - reader_.Offset(), unread.size());
  const size_t most = std::min(texts.size(), found_->lines - next_line_);
  const uint16_t* const line_ends = &found_->line_ends[next_line_];
  const uint16_t* const first = &found_->all[next_separator_];
  const uint16_t* separators = first;
  const char* row = unread.data();
  const char* const base = text_;
  const size_t width = layout_.width;
  const size_t whole = std::min(most, (found_->count - next_separator_) / width);
  size_t count = 0;
  for (; count < whole && row < last_start; ++count, separators += width) {
    const std::string_view text(row, base + line_ends[count]);
    if (separators[width - 1] != line_ends[count] ||
        (is_suspect_[static_cast<uint8_t>(*row)] && NeedsCare(text, separators)))
      break;
    texts[count] = {row, static_cast<uint32_t>(text.size()), 0};
    row += text.size() + (std::memcmp(text.data() + text.size(), "\r\n", 2) == 0 ? 2 : 1);
  }
  if (found_->has_quotes) {
    CutCells<true>(texts.first(count), first, cells);
  } else {
    CutCells<false>(texts.first(count), first, cells);
  }
  reader_.Pass(static_cast<size_t>(row - unread.data()));
  next_line_ += count;
  if (count == 0 && most != 0) {
    // The reader is about to take this row, and will end it at the same place.
    while (*separators++ != line_ends[0]) {
    }
    ++next_line_;
  }
  next_separator_ += static_cast<size_t>(separators - first);
  return count;
}

template <bool kHasQuotes>
void RowIndex::CutCells(raw::Records texts, const uint16_t* separators, raw::Cell* cells) {
  const char* const text = text_;
  const size_t width = layout_.width;
  const size_t wanted = layout_.sources.size();
  const bool has_doubled_quotes = found_->has_doubled_quotes;
  for (const uint32_t source : layout_.sources) {
    const uint16_t* stop = separators + source;
    raw::Cell* cell = cells++;
    for (const raw::Record& row : texts) {
      const char* const begin = source == 0 ? row.data : text + stop[-1] + 1;
      const size_t quoted = kHasQuotes && *begin == '"' ? 1 : 0;
      *cell = {begin + quoted, static_cast<size_t>(text + *stop - begin) - 2 * quoted};
      if (kHasQuotes && has_doubled_quotes) *cell = WithSingleQuotes(*cell);
      stop += width;
      cell += wanted;
    }
  }
}

// A cell is never longer than its text, so each has a place of its own.
raw::Cell RowIndex::WithSingleQuotes(raw::Cell cell) {
  const char* const end = cell.data + cell.size;
  if (detail::FindEither(cell.data, end, '"', '"') == end) return cell;
  char* const copy = unescaped_.Reserve(reader_.BufferCapacity()) + (cell.data - reader_.Buffer());
  char* out = copy;
  for (const char* at = cell.data; at != end; at += *at == '"' ? 2 : 1) *out++ = *at;
  return {copy, static_cast<size_t>(out - copy)};
}

}  // namespace faro
