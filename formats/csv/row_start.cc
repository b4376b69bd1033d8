// A line starts a row unless it is within a quoted cell of a sound row. For that, the first odd run
// of quotes after it has to end a cell, and the last before it has to start one, both within a
// row's length. Nearly always one of them does not. A quote after an escape could be either.
#include "formats/csv/row_start.h"

#include <algorithm>
#include <cstring>

#include "common/errors/stated_limits.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

// Reads a file a byte at a time, in either direction.
class ByteWindow {
 public:
  explicit ByteWindow(const std::string& path)
      : file_(OpenSeekableText(path)), size_(file_.Size()) {}

  uint64_t Size() const { return size_; }

  // The end of the file reads as a line's.
  char At(uint64_t offset) { return From(offset).empty() ? '\n' : From(offset)[0]; }

  // The first quote from `begin`, or else `end`.
  uint64_t NextQuote(uint64_t begin, uint64_t end) {
    // In a file with no quotes, each split would otherwise search much of what the last one did.
    static struct {
      std::string file;
      uint64_t begin = 0;
      uint64_t end = 0;
    } quoteless;
    const std::string file = file_.Version();
    const bool is_known =
        quoteless.file == file && quoteless.begin <= begin && begin <= quoteless.end;
    uint64_t at = is_known ? quoteless.end : begin;
    for (std::string_view bytes; at < end && !(bytes = From(at)).empty(); at += bytes.size()) {
      if (const size_t quote = bytes.find('"'); quote != std::string_view::npos)
        return std::min(at + quote, end);
    }
    if (at - begin > 4 * kMiB) quoteless = {file, begin, at};
    return end;
  }

  // The last quote from `begin` and before `end`, if there is one.
  std::optional<uint64_t> LastQuote(uint64_t begin, uint64_t end) {
    for (; end > begin && !From(end - 1).empty(); end = start_) {
      const void* const quote = ::memrchr(bytes_.data(), '"', end - start_);
      if (quote == nullptr) continue;
      const uint64_t offset =
          start_ + static_cast<uint64_t>(static_cast<const char*>(quote) - bytes_.data());
      return offset >= begin ? std::optional(offset) : std::nullopt;
    }
    return std::nullopt;
  }

 private:
  std::string_view From(uint64_t offset) {
    if (offset - start_ >= bytes_.size()) {
      const size_t size = std::clamp<size_t>(2 * bytes_.size(), 4 * kKiB, 128 * kKiB);
      start_ = offset < start_ ? offset - std::min<uint64_t>(offset, size / 2) : offset;
      bytes_.resize(size);
      bytes_.resize(file_.ReadAt(start_, bytes_));
    }
    return std::string_view(bytes_).substr(std::min<uint64_t>(offset - start_, bytes_.size()));
  }

  File file_;
  uint64_t size_;
  uint64_t start_ = 0;
  std::string bytes_;
};

class RowStartFinder {
 public:
  RowStartFinder(const RowRange& range, Dialect dialect, uint64_t reach)
      : bytes_(range.path),
        first_row_(range.first_row),
        dialect_(std::move(dialect)),
        reach_(reach) {}

  // The first from `offset`, which is after the first row's start. It looks no further than `end`.
  uint64_t LineStart(uint64_t offset, uint64_t end) {
    while (offset < std::min(end, bytes_.Size()) && !StartsLine(offset)) ++offset;
    return offset;
  }

  // That line, or an earlier one, that surely starts a row.
  uint64_t RowStartUpTo(uint64_t line) {
    while (dialect_.quoting && MayCloseAfter(line)) {
      const std::optional<uint64_t> opening = OpeningBefore(line);
      if (!opening) break;
      for (line = *opening; line > first_row_ && !StartsLine(line);) --line;
    }
    return line;
  }

 private:
  bool StartsLine(uint64_t offset) {
    const char before = bytes_.At(offset - 1);
    return before == '\n' || (before == '\r' && bytes_.At(offset) != '\n');
  }

  bool IsSeparator(char byte) const {
    return byte == dialect_.delimiter || byte == '\n' || byte == '\r';
  }

  // Spaces may follow a closing quote, and in some files precede an opening one.
  bool MayEndCell(uint64_t quote) {
    while (bytes_.At(++quote) == ' ' && dialect_.delimiter != ' ') {
    }
    return IsSeparator(bytes_.At(quote));
  }
  bool FollowsEscape(uint64_t quote) {
    return dialect_.escape != '"' && bytes_.At(quote - 1) == dialect_.escape;
  }

  bool MayStartCell(uint64_t quote) {
    return quote == first_row_ || IsSeparator(bytes_.At(quote - 1)) ||
           (dialect_.skip_spaces && bytes_.At(quote - 1) == ' ');
  }

  bool MayCloseAfter(uint64_t line) {
    const uint64_t end = line + reach_;
    for (uint64_t at = line; at < end && (at = bytes_.NextQuote(at, end)) < end; at += 2) {
      if (FollowsEscape(at)) return true;
      if (bytes_.At(at + 1) != '"') return MayEndCell(at);
    }
    return false;
  }

  std::optional<uint64_t> OpeningBefore(uint64_t line) {
    const uint64_t begin = line - std::min(reach_, line - first_row_);
    for (auto quote = bytes_.LastQuote(begin, line); quote;) {
      if (MayStartCell(*quote)) return quote;
      const bool is_second = bytes_.At(*quote - 1) == '"';
      if (!is_second && !FollowsEscape(*quote)) break;
      quote = bytes_.LastQuote(begin, *quote - 1);
    }
    return std::nullopt;
  }

  ByteWindow bytes_;
  uint64_t first_row_;
  Dialect dialect_;
  uint64_t reach_;
};

}  // namespace

uint64_t FindRowStart(const RowRange& range, const Dialect& dialect, size_t longest_row) {
  if (range.begin <= range.first_row) return range.first_row;
  RowStartFinder finder(range, dialect, range.is_sample ? 4 * kKiB : longest_row + 2);
  const uint64_t line = finder.LineStart(range.begin, range.end);
  return line >= range.end ? line : finder.RowStartUpTo(line);
}

}  // namespace faro
