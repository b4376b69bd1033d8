#include "formats/csv/csv_reader.h"

#include <utility>

#include "formats/storage/input_stream.h"

namespace faro {
namespace {

constexpr size_t kReadSize = size_t{128} << 10;
constexpr size_t kBytesForCell = 32;  // Of the limit on a row.

std::string_view Between(const char* begin, const char* end) {
  return {begin, static_cast<size_t>(end - begin)};
}

const char* SkipSpaces(const char* at, const char* end) {
  while (at != end && *at == ' ') ++at;
  return at;
}

}  // namespace

CsvReader::CsvReader(Input input, uint64_t offset, Dialect dialect, size_t longest_row,
                     Reopen reopen)
    : input_(std::move(input)),
      dialect_(std::move(dialect)),
      longest_row_(longest_row),
      most_cells_(std::max<size_t>(longest_row / kBytesForCell, 1024)),
      reopen_(std::move(reopen)),
      buffer_offset_(offset) {}

bool CsvReader::Next() {
  for (; !NextInBuffer(); Fill()) {
    if (at_end_) return false;
  }
  return true;
}

bool CsvReader::NextInBuffer() {
  if (next_ == filled_) return false;
  cells_.clear();
  flaw_ = Flaw::kNone;
  has_quotes_ = false;
  const bool is_comment = !dialect_.comment.empty() && Unread().starts_with(dialect_.comment);
  if (is_comment ? EndRow(detail::FindEither(Begin(), End(), '\n', '\r')) : ParsePlain())
    return true;
  if (filled_ - next_ <= longest_row_ + 1) return false;
  if (const Flaw flaw = FlawOfLongRow(); flaw != Flaw::kTooLong && EndFlawed(flaw)) return true;
  at_end_ = true;
  EndRow(End());
  flaw_ = Flaw::kTooLong;
  return true;
}

// It reads on to the row's end, and keeps nothing.
CsvReader::Flaw CsvReader::FlawOfLongRow() const {
  if (!has_quotes_) return Flaw::kTooLong;
  if (!reopen_) return Flaw::kUnclosedQuote;
  const Input input = reopen_(Offset());
  std::string bytes;
  size_t at = 0;
  constexpr int kEnd = -1;
  const auto peek = [&]() -> int {
    if (at == bytes.size()) {
      bytes.resize(kReadSize);
      bytes.resize(input(bytes));
      at = 0;
    }
    return bytes.empty() ? kEnd : static_cast<uint8_t>(bytes[at]);
  };
  const auto take = [&](char byte) {
    const bool is_next = peek() == static_cast<uint8_t>(byte);
    at += is_next ? 1 : 0;
    return is_next;
  };
  const auto ends_cell = [&] {
    return peek() == kEnd || bytes[at] == dialect_.delimiter || bytes[at] == '\n' ||
           bytes[at] == '\r';
  };
  do {
    while (dialect_.skip_spaces && take(' ')) {
    }
    if (!take('"')) {
      while (!ends_cell()) ++at;
      continue;
    }
    for (bool is_closed = false; !is_closed;) {
      if (peek() == kEnd) return Flaw::kUnclosedQuote;
      const char byte = bytes[at++];
      const bool escapes = (byte == '"' || byte == dialect_.escape) && (take('"') || take(byte));
      is_closed = byte == '"' && !escapes;
    }
    while (dialect_.delimiter != ' ' && take(' ')) {
    }
    if (!ends_cell()) return Flaw::kTextAfterQuote;
  } while (take(dialect_.delimiter));
  return Flaw::kTooLong;
}

// The parsers return false if the row may go on past the buffer.
bool CsvReader::ParsePlain() {
  const char* const end = End();
  const char delimiter = dialect_.delimiter;
  const char quote = dialect_.quoting ? '"' : delimiter;
  const char* cell = Begin();
  const auto add_cell = [&](const char* stop) {
    AddCell(Between(dialect_.skip_spaces && !cells_.empty() ? SkipSpaces(cell, stop) : cell, stop));
  };
  for (const char* block = cell; block < end; block += 16) {
    uint32_t marks = detail::Match16(block, delimiter, quote) | detail::Match16(block, '\n', '\r');
    for (; marks != 0; marks &= marks - 1) {
      const char* const at = block + std::countr_zero(marks);
      if (at >= end) break;
      if (*at == '"') return ParseQuoted();
      add_cell(at);
      if (*at != delimiter) return EndRow(at);
      cell = at + 1;
    }
  }
  add_cell(end);
  return EndRow(end);
}

bool CsvReader::ParseQuoted() {
  has_quotes_ = true;
  cells_.clear();
  const char* const end = End();
  // A cell is never longer than its text, so each row has a place of its own here.
  char* unescaped = unescaped_.Reserve(buffer_.Capacity()) + next_;
  for (const char* at = Begin();; ++at) {
    if (dialect_.skip_spaces && !cells_.empty()) at = SkipSpaces(at, end);
    const auto ends_cell = [&] {
      return at == end || *at == dialect_.delimiter || *at == '\n' || *at == '\r';
    };
    if (at != end && *at == '"') {
      at = ReadQuotedCell(at + 1, unescaped);
      if (at == nullptr) return at_end_ && EndFlawed(Flaw::kUnclosedQuote);
      if (dialect_.delimiter != ' ') at = SkipSpaces(at, end);
      if (!ends_cell()) return EndFlawed(Flaw::kTextAfterQuote);
    } else {
      const char* const cell = at;
      while (!ends_cell()) ++at;
      AddCell(Between(cell, at));
    }
    if (at == end || *at != dialect_.delimiter) return EndRow(at);
  }
}

// Returns what follows the closing quote, or null if the buffer has none.
const char* CsvReader::ReadQuotedCell(const char* at, char*& unescaped) {
  const char* const end = End();
  char* const copy = unescaped;
  for (;;) {
    const char* const mark = detail::FindEither(at, end, '"', dialect_.escape);
    if (mark == end) return nullptr;
    const bool escapes = mark + 1 != end && (mark[1] == '"' || mark[1] == *mark);
    const bool closes = *mark == '"' && !escapes;
    if (closes && unescaped == copy) {
      AddCell(Between(at, mark));
      return mark + 1;
    }
    unescaped = detail::Copy(unescaped, Between(at, mark));
    if (closes) {
      AddCell(Between(copy, unescaped));
      return mark + 1;
    }
    *unescaped++ = mark[escapes ? 1 : 0];
    at = mark + (escapes ? 2 : 1);
  }
}

bool CsvReader::EndRow(const char* ending) {
  const auto left = static_cast<size_t>(End() - ending);
  if (!at_end_ && (left == 0 || (left == 1 && *ending == '\r'))) return false;
  text_ = Between(Begin(), ending);
  if (cells_.size() > most_cells_ && flaw_ == Flaw::kNone) flaw_ = Flaw::kTooWide;
  next_ += text_.size() +
           (left >= 2 && ending[0] == '\r' && ending[1] == '\n' ? 2 : std::min<size_t>(left, 1));
  return true;
}

bool CsvReader::EndFlawed(Flaw flaw) {
  flaw_ = flaw;
  return EndRow(detail::FindEither(Begin(), End(), '\n', '\r'));
}

void CsvReader::Fill() {
  std::memmove(buffer_.Data(), Begin(), filled_ - next_);
  buffer_offset_ += next_;
  filled_ -= std::exchange(next_, 0);
  // A long row is parsed anew after each read, so the reads double.
  const size_t wanted = std::min(std::max(kReadSize, filled_), longest_row_ + 2 - filled_);
  char* const bytes = buffer_.Reserve(std::max(filled_ + wanted, 2 * kReadSize), filled_);
  const size_t got = input_({bytes + filled_, wanted});
  filled_ += got;
  at_end_ = got == 0;
}

void CsvReader::SkipTo(uint64_t offset) {
  while (Offset() < offset) {
    // Up to the first quote, every line is a row. The last of them is left to Next, which refills.
    std::string_view plain = Between(Begin(), End()).substr(0, offset - Offset());
    if (dialect_.quoting) plain = plain.substr(0, plain.find('"'));
    if (plain.size() > 1) {
      size_t last = plain.find_last_of("\n\r", plain.size() - 2);
      if (last != std::string_view::npos && plain.substr(last, 2) == "\r\n") ++last;
      next_ += last + 1;  // Nothing, if there is none.
    }
    if (Offset() < offset && !Next()) return;
  }
}

bool CsvReader::IsBlank() const {
  const bool is_meant =
      text_.starts_with('"') && !cells_.empty() && (cells_.size() == 1 || !text_.ends_with('"'));
  return flaw_ == Flaw::kNone && !is_meant &&
         std::ranges::all_of(cells_, [](std::string_view cell) {
           return std::ranges::all_of(cell, [](char byte) { return byte == ' ' || byte == '\t'; });
         });
}

CsvReader::Reopen Reopener(std::string path, uint64_t memory) {
  return [path = std::move(path), memory](uint64_t offset) {
    return [stream = std::make_shared<InputStream>(path, offset, memory)](std::span<char> buffer) {
      return stream->Read(buffer);
    };
  };
}

std::string DescribeFlaw(CsvReader::Flaw flaw, std::string_view row) {
  if (flaw == CsvReader::Flaw::kTooWide)
    return "the row has more cells than the limit of one for each 256 bytes of --memory";
  if (flaw == CsvReader::Flaw::kTooLong)
    return "the row is over the limit of an eighth of --memory";
  return std::string(flaw == CsvReader::Flaw::kUnclosedQuote
                         ? "a quote is never closed"
                         : "a quote is not closed at the end of its cell") +
         (row.find("\\\"") != std::string_view::npos
              ? " (if a backslash stands before each quote within quotes, add --escape '\\')"
              : " (within a quoted cell, write a quote twice; if this file's quotes are plain "
                "text, add --no-quoting)");
}

}  // namespace faro
