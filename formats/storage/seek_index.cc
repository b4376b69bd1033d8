#include "formats/storage/seek_index.h"

#include <faro/detail/bytes.h>
#include <zstd.h>

#include <atomic>
#include <thread>

#include "common/errors/stated_limits.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

using Unit = SeekIndex::Unit;

// Until the index is finished, a unit's text_offset is its size, or this.
constexpr uint64_t kUnmeasured = UINT64_MAX;

// The last range is at least so long, as it has to show whether a table ends in totals or notes.
constexpr uint64_t kLeastLastRange = 64 * kKiB;

constexpr uint64_t kBzip2Block = 0x314159265359;
constexpr uint64_t kBzip2End = 0x177245385090;
constexpr int kBzip2MarkBits = 48;
constexpr int kBzip2ChecksumBits = 32;

// Returns false if any call threw.
bool ForEachInParallel(size_t count, const IndexingLimits& limits,
                       const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> has_failed = false;
  const auto take_turns = [&](const std::function<void()>& after_each) {
    try {
      for (size_t i = 0; !has_failed && (i = next++) < count; after_each()) work(i);
    } catch (const std::exception&) {
      has_failed = true;
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min<size_t>(limits.threads, count))
    others.emplace_back(take_turns, [] {});
  take_turns(limits.on_progress);
  others.clear();
  return !has_failed;
}

// Little-endian. Past the file's end it has zeros.
uint64_t NumberAt(const File& file, uint64_t offset, size_t size) {
  std::array<char, sizeof(uint64_t)> bytes{};
  file.ReadAt(offset, std::span(bytes).first(size));
  return detail::Load<uint64_t>(bytes.data());
}

void AddUnit(std::vector<Unit>& units, uint64_t begin, uint64_t end, uint64_t size,
             const IndexingLimits& limits) {
  if (units.empty() || (units.back().end_bit - units.back().first_bit) / 8 >= limits.unit_size) {
    units.push_back({8 * begin, 8 * end, size});
    limits.on_progress();
    return;
  }
  Unit& last = units.back();
  last.end_bit = 8 * end;
  last.text_offset =
      std::max(last.text_offset, size) == kUnmeasured ? kUnmeasured : last.text_offset + size;
}

// Each block is a gzip member whose header has its stored size, and whose last bytes have the
// other.
std::vector<Unit> FindBgzfBlocks(const File& file, const IndexingLimits& limits) {
  using namespace std::string_view_literals;
  constexpr size_t kSizeAt = 16;
  std::vector<Unit> units;
  std::array<char, sizeof(uint32_t) + kSizeAt + sizeof(uint16_t)> joint{};  // Of two blocks.
  const std::span header = std::span(joint).subspan(sizeof(uint32_t));
  const std::string_view text(header.data(), header.size());
  file.ReadAt(0, header);
  for (uint64_t at = 0, size = file.Size(); at < size;) {
    const uint64_t end = at + detail::Load<uint16_t>(&header[kSizeAt]) + 1;
    if (!text.starts_with("\x1F\x8B\x08\x04"sv) || !text.substr(10).starts_with("\6\0BC\2\0"sv) ||
        end > size || end < at + header.size())
      return {};
    joint = {};
    file.ReadAt(end - sizeof(uint32_t), joint);
    AddUnit(units, std::exchange(at, end), end, detail::Load<uint32_t>(joint.data()), limits);
  }
  return units;
}

// As RFC 8878 lays out a frame. It stops looking at `limit`.
uint64_t EndOfZstdFrame(const File& file, uint64_t at, uint64_t limit) {
  constexpr std::array<uint64_t, 4> kDictionaryBytes = {0, 1, 2, 4};
  constexpr uint64_t kRepeatedByte = 1;
  const uint64_t flags = NumberAt(file, at + 4, 1);
  const bool has_window = (flags & 0x20) == 0;
  const uint64_t size_bytes = flags >> 6 != 0 ? uint64_t{1} << (flags >> 6) : has_window ? 0 : 1;
  at += 5 + (has_window ? 1 : 0) + kDictionaryBytes.at(flags & 3) + size_bytes;
  for (bool is_last = false; !is_last && at <= limit;) {
    const uint64_t block = NumberAt(file, at, 3);
    is_last = (block & 1) != 0;
    at += 3 + ((block >> 1 & 3) == kRepeatedByte ? 1 : block >> 3);
  }
  return at + ((flags & 4) != 0 ? 4 : 0);
}

std::vector<Unit> FindZstdFrames(const File& file, const IndexingLimits& limits) {
  constexpr uint64_t kLargestFrame =
      256 * kMiB;  // Most files are one frame, not worth a walk to its end.
  std::vector<Unit> units;
  for (uint64_t at = 0, size = file.Size(); at < size;) {
    std::array<char, 18> header{};
    file.ReadAt(at, header);
    const auto magic = detail::Load<uint32_t>(header.data());
    const bool is_skipped = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    if (!is_skipped && magic != ZSTD_MAGICNUMBER) return {};
    const uint64_t limit = std::min(size, at + kLargestFrame);
    const uint64_t end =
        is_skipped ? at + 8 + NumberAt(file, at + 4, 4) : EndOfZstdFrame(file, at, limit);
    if (end > limit) return {};
    const uint64_t text_size =
        is_skipped ? 0 : ZSTD_getFrameContentSize(header.data(), header.size());
    AddUnit(units, std::exchange(at, end), end,
            text_size >= ZSTD_CONTENTSIZE_ERROR ? kUnmeasured : text_size, limits);
  }
  return units;
}

// Up to 56 bits, the most significant first.
uint64_t BitsAt(const File& file, uint64_t bit, int count) {
  return __builtin_bswap64(NumberAt(file, bit / 8, sizeof(uint64_t))) << bit % 8 >> (64 - count);
}

// Where a block or the end of a stream seems to be.
std::vector<uint64_t> FindBzip2Marks(const File& file, const IndexingLimits& limits) {
  constexpr uint64_t kShare = kMiB;
  const uint64_t size = file.Size();
  std::vector<std::vector<uint64_t>> found((size + kShare - 1) / kShare);
  const bool has_read = ForEachInParallel(found.size(), limits, [&](size_t share) {
    std::vector<char> bytes(kShare + sizeof(uint64_t));
    const size_t count = std::min<size_t>(file.ReadAt(share * kShare, bytes), kShare);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t word = __builtin_bswap64(detail::Load<uint64_t>(&bytes[i]));
      for (uint64_t bit = 0; bit < 8; ++bit) {
        const uint64_t mark = word << bit >> (64 - kBzip2MarkBits);
        if (mark == kBzip2Block || mark == kBzip2End)
          found[share].push_back(8 * (share * kShare + i) + bit);
      }
    }
  });
  std::vector<uint64_t> marks;
  for (const std::vector<uint64_t>& some : found)
    marks.insert(marks.end(), some.begin(), some.end());
  return has_read ? marks : std::vector<uint64_t>();
}

// It checks what no block can alone: that the streams hold these blocks and nothing else.
std::vector<Unit> FindBzip2Blocks(const File& file, const IndexingLimits& limits) {
  constexpr uint64_t kHeaderBits = 32;
  std::vector<Unit> blocks;
  uint32_t checksum = 0;
  std::optional<uint64_t> next_stream = 0;
  for (const uint64_t mark : FindBzip2Marks(file, limits)) {
    if (next_stream && mark != *next_stream + kHeaderBits) return {};
    if (!std::exchange(next_stream, std::nullopt)) blocks.back().end_bit = mark;
    const auto own = static_cast<uint32_t>(BitsAt(file, mark + kBzip2MarkBits, kBzip2ChecksumBits));
    if (BitsAt(file, mark, kBzip2MarkBits) == kBzip2Block) {
      blocks.push_back({mark, mark, kUnmeasured});
      checksum = std::rotl(checksum, 1) ^ own;
    } else {
      if (std::exchange(checksum, 0) != own) return {};
      next_stream = (mark + kBzip2MarkBits + kBzip2ChecksumBits + 7) / 8 * 8;
    }
  }
  return next_stream == 8 * file.Size() ? blocks : std::vector<Unit>();
}

// Throws unless the unit is whole.
uint64_t MeasureUnit(const File& file, Codec codec, const Unit& unit, uint64_t window_limit) {
  constexpr uint64_t kChunk = 256 * kKiB;
  const auto decompressor = Decompressor::For(codec, window_limit);
  std::vector<char> text(kChunk);
  uint64_t size = 0;
  bool is_whole = false;
  const auto decompress = [&](std::span<char> stored) {
    for (std::span<char> room; !stored.empty() || (room.empty() && !is_whole);
         size += kChunk - room.size()) {
      room = text;
      is_whole = decompressor->Pump(stored, room);
    }
  };
  if (codec == Codec::kBzip2) {
    std::vector<char> stream = Bzip2StreamOf(file, unit);
    decompress(stream);
  } else {
    std::vector<char> stored(kChunk);
    for (uint64_t at = unit.first_bit / 8; at < unit.end_bit / 8; at += kChunk) {
      const std::span some = std::span(stored).first(std::min(kChunk, unit.end_bit / 8 - at));
      decompress(some.first(file.ReadAt(at, some)));
    }
  }
  if (!is_whole) throw DamagedArchive("it ends too soon");
  return size;
}

}  // namespace

size_t SeekIndex::UnitOf(uint64_t text_offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(units, text_offset, {}, &Unit::text_offset) -
                             units.begin()) -
         1;
}

// A reader looks at the byte before its range, so a range starts just within a unit.
FileRange SeekIndex::TextOf(FileRange stored) const {
  for (uint64_t* offset : {&stored.begin, &stored.end}) {
    if (*offset == kEndOfFile) continue;
    const auto after = std::ranges::partition_point(units, [&](const Unit& unit) {
      return unit.first_bit / 8 <= *offset && unit.text_offset + kLeastLastRange <= text_size;
    });
    *offset = after - units.begin() > 1 ? std::prev(after)->text_offset + 1 : 0;
  }
  return stored;
}

std::optional<SeekIndex> BuildSeekIndex(const File& file, Codec codec,
                                        const IndexingLimits& limits) {
  SeekIndex index;
  if (codec == Codec::kGzip) index.units = FindBgzfBlocks(file, limits);
  if (codec == Codec::kZstd) index.units = FindZstdFrames(file, limits);
  if (codec == Codec::kBzip2) index.units = FindBzip2Blocks(file, limits);
  const auto measure = [&](size_t i) {
    Unit& unit = index.units[i];
    if (unit.text_offset == kUnmeasured)
      unit.text_offset =
          MeasureUnit(file, codec, unit, WindowLimit(limits.memory / limits.threads));
  };
  if (index.units.size() < 2 || !ForEachInParallel(index.units.size(), limits, measure))
    return std::nullopt;
  for (Unit& unit : index.units)
    index.text_size += std::exchange(unit.text_offset, index.text_size);
  return index;
}

// The checksum of a stream of one block is that block's own.
std::vector<char> Bzip2StreamOf(const File& file, const SeekIndex::Unit& block) {
  constexpr std::string_view kHeader = "BZh9";
  constexpr uint64_t kLargestBlock = 2 * kMiB;
  uint64_t bits = block.end_bit - block.first_bit;
  if (bits / 8 > kLargestBlock) throw DamagedArchive("a block is too long");
  std::vector<char> stored(bits / 8 + 2);
  file.ReadAt(block.first_bit / 8, stored);
  std::vector<char> stream(kHeader.begin(), kHeader.end());
  for (size_t i = 0; i + 1 < stored.size(); ++i) {
    const unsigned pair = __builtin_bswap16(detail::Load<uint16_t>(&stored[i]));
    stream.push_back(static_cast<char>(pair << block.first_bit % 8 >> 8));
  }
  stream.back() = static_cast<char>(static_cast<uint8_t>(stream.back()) & ~(0xFFU >> bits % 8));
  const auto append = [&](uint64_t value, int count) {
    for (; count-- > 0; ++bits) {
      stream.resize(kHeader.size() + bits / 8 + 1);
      stream.back() = static_cast<char>(static_cast<uint8_t>(stream.back()) |
                                        (value >> count & 1) << (7 - bits % 8));
    }
  };
  append(kBzip2End, kBzip2MarkBits);
  append(BitsAt(file, block.first_bit + kBzip2MarkBits, kBzip2ChecksumBits), kBzip2ChecksumBits);
  return stream;
}

}  // namespace faro
