#include "formats/lines/line_reader.h"

#include "common/errors/record_limit.h"
#include "common/errors/stated_limits.h"

namespace faro {
namespace {

constexpr size_t kLookPastEnd = 4 * kKiB;
constexpr size_t kExcerptSize = 200;

// An offset at or before the ending that precedes the range, from which a search finds the same
// endings as one from the file's start: they can overlap, as "\n\n" does in "\n\n\n".
uint64_t SafeStart(const FileRange& range, std::string_view ending) {
  if (range.begin == 0 || ending.empty()) return range.begin - std::min<uint64_t>(range.begin, 1);
  const File file = OpenSeekableText(range.path);
  std::array<char, 4096> bytes{};
  for (uint64_t end = range.begin - std::min<uint64_t>(range.begin, ending.size()); end != 0;) {
    const uint64_t start = end - std::min<uint64_t>(end, bytes.size());
    const std::string_view text(bytes.data(),
                                file.ReadAt(start, std::span(bytes).first(end - start)));
    const size_t other = text.find_last_not_of(ending);
    if (other != std::string_view::npos) return start + other;
    end = start;
  }
  return 0;
}

}  // namespace

LineReader::LineReader(FileRange range, uint64_t memory, const std::string& ending,
                       Expected expected)
    : range_(std::move(range)),
      memory_(memory),
      read_up_to_(SafeStart(range_, ending)),
      stream_(range_.path, read_up_to_, memory, expected),
      lines_(MaxRecordSize(memory), read_up_to_, ending),
      in_earlier_line_(range_.begin != 0) {}

SourceBatch LineReader::Next() {
  while (!next_offset_) {
    if (const raw::Records found = lines_.Next(); !found.empty()) {
      const raw::Records lines = WithinRange(found);
      if (!lines.empty()) return {{lines.data(), nullptr, lines.size(), 0}};
      continue;
    }
    if (in_earlier_line_ || StartOfUnfinished() < range_.begin) {
      in_earlier_line_ = true;
      lines_.DropUnfinished();
    }
    if (lines_.HasEnded() || StartOfUnfinished() >= range_.end) break;
    if (lines_.Unfinished().size() > MaxRecordSize(memory_) + kUtf8Bom.size()) RefuseUnfinished();
    Fill();
  }
  return {};
}

raw::Records LineReader::WithinRange(raw::Records lines) {
  const auto starts_before = [&](uint64_t offset) {
    return [this, offset](const raw::Record& line) { return lines_.OffsetOf(line.data) < offset; };
  };
  if (std::exchange(in_earlier_line_, false)) lines = lines.subspan(1);
  const auto end = std::ranges::partition_point(lines, starts_before(range_.end));
  if (end != lines.end()) next_offset_ = lines_.OffsetOf(end->data);
  lines = {std::partition_point(lines.begin(), end, starts_before(range_.begin)), end};
  if (lines.empty()) return lines;

  if (lines_.OffsetOf(lines[0].data) == 0 && lines[0].KeyBytes().starts_with(kUtf8Bom)) {
    auto& first = const_cast<raw::Record&>(lines[0]);
    first = {first.data + kUtf8Bom.size(), first.key_size - uint32_t{kUtf8Bom.size()}, 0};
    if (lines_.HasEnded() && read_up_to_ == kUtf8Bom.size()) return {};
  }
  const size_t longest = MaxRecordSize(memory_);
  if (lines.back().data + lines.back().key_size <= lines[0].data + longest) return lines;
  for (const raw::Record& line : lines) {
    if (line.key_size <= longest) continue;
    throw ErrorAt(range_.path, lines_.OffsetOf(line.data),
                  TooLarge("line", line.key_size, memory_));
  }
  return lines;
}

void LineReader::Fill() {
  const uint64_t to_range_end = range_.end - std::min(range_.end, read_up_to_);
  const uint64_t wanted =
      std::max<uint64_t>({to_range_end, kLookPastEnd, lines_.Unfinished().size()});
  const std::span<char> room = lines_.Room();
  const size_t got = stream_.Read(room.first(std::min<uint64_t>(room.size(), wanted)));
  read_up_to_ += got;
  lines_.Add(got);
}

// Reads on without keeping the line, to say how much memory it would take.
void LineReader::RefuseUnfinished() {
  const uint64_t start = StartOfUnfinished();
  raw::Records rest;
  while (rest.empty() && !lines_.HasEnded() &&
         StartOfUnfinished() - start <= MaxRecordSize(kMemoryForLargestRecord)) {
    lines_.DropUnfinished();
    Fill();
    rest = lines_.Next();
  }
  const uint64_t end =
      rest.empty() ? StartOfUnfinished() : lines_.OffsetOf(rest[0].data) + rest[0].key_size;
  throw ErrorAt(range_.path, start, TooLarge("line", end - start, memory_));
}

ReadPosition LineReader::Position() const {
  return {lines_.Buffer(), lines_.BufferOffset(), next_offset_.value_or(StartOfUnfinished()),
          stream_.StoredOffset()};
}

LocatedLine LocateLine(const std::string& path, uint64_t offset) noexcept {
  LocatedLine found{1};
  std::string start;  // Of the line that `found` numbers. Only that much of it is kept.
  const auto keep = [&](std::string_view more) {
    start += more.substr(0, kExcerptSize - start.size());
    if (found.number == 1 && start.starts_with(kUtf8Bom)) start.erase(0, kUtf8Bom.size());
  };
  try {
    InputStream stream(path, 0, kMemoryForLargestRecord);
    for (LineSplitter lines(0); !lines.HasEnded(); lines.DropUnfinished()) {
      lines.Add(stream.Read(lines.Room()));
      for (raw::Records batch; !(batch = lines.Next()).empty();) {
        for (const raw::Record& line : batch) {
          const uint64_t end = lines.OffsetOf(line.data) + line.key_size;
          if (end >= offset) {
            keep(line.KeyBytes());
            return {found.number, start};
          }
          ++found.number;
          start.clear();
        }
      }
      keep(lines.Unfinished());
      if (start.size() == kExcerptSize && lines.OffsetOf(lines.Unfinished().end()) > offset) break;
    }
  } catch (const std::exception&) {
    // The place may be just where an archive breaks off. Otherwise its number stays unknown.
    if (start.empty() && found.number == 1 && offset != 0) return {};
  }
  if (!start.empty()) found.start = start;
  return found;
}

}  // namespace faro
