#include "worker/spill/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "common/errors/error.h"
#include "common/files/checksum.h"

namespace faro {
namespace {

[[noreturn]] void Refuse(const File& spill, std::string_view fault) {
  throw TransientError(fmt::format("the spill {} {}", spill.Path().string(), fault));
}

template <class T>
T ReadStruct(const File& spill, uint64_t offset) {
  std::array<char, sizeof(T)> bytes{};
  if (spill.ReadAt(offset, bytes) != bytes.size()) Refuse(spill, "is truncated");
  return std::bit_cast<T>(bytes);
}

}  // namespace

uint64_t IndexChecksum(const IndexEntry& entry, uint32_t partition) {
  const auto bytes = std::bit_cast<std::array<char, sizeof entry>>(entry);
  return Checksum({bytes.data(), offsetof(IndexEntry, checksum)}, partition);
}

uint64_t BlockChecksum(std::string_view block, uint32_t partition, uint64_t sequence) {
  return Checksum(block.substr(sizeof(BlockHeader::checksum)), sequence << 16 | partition);
}

fs::path SpillPath(const fs::path& attempt_folder, uint32_t number) {
  return attempt_folder / fmt::format("spill-{}", number);
}

IndexEntry FindSegment(const File& spill, uint32_t partition) {
  const auto header = ReadStruct<SpillHeader>(spill, 0);
  if (header.magic != kSpillMagic || header.version != kSpillVersion ||
      partition >= header.partitions) {
    Refuse(spill, "has a damaged header");
  }
  const auto entry = ReadStruct<IndexEntry>(spill, IndexEntryOffset(partition));
  if (entry.checksum != IndexChecksum(entry, partition)) Refuse(spill, "has a damaged index");
  const uint64_t file_size = spill.Size();
  const uint64_t index_end = IndexEntryOffset(header.partitions);
  if (std::max(index_end, entry.offset) > file_size || entry.size > file_size - entry.offset) {
    Refuse(spill, "is truncated");
  }
  // The header has no checksum, but too high a count of partitions overlaps the first block.
  if (entry.size != 0 && entry.offset < index_end) Refuse(spill, "has a damaged header");
  return entry;
}

}  // namespace faro
