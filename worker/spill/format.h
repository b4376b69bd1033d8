// The layout of a spill file, version 1. docs/internals/formats.md describes it.
#pragma once

#include <faro/detail/abi.h>

#include <array>

#include "common/errors/stated_limits.h"
#include "common/files/file.h"

namespace faro {

inline constexpr std::array<char, 8> kSpillMagic = {'F', 'A', 'R', 'O', 'S', 'P', 'I', 'L'};
inline constexpr uint32_t kSpillVersion = 1;
inline constexpr size_t kBlockSize = 64 * kKiB;  // Only a block of one record is larger.

struct SpillHeader {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t partitions;
};

// Where one partition's blocks are. The index follows the header, with an entry per partition.
struct IndexEntry {
  uint64_t offset;
  uint64_t size;
  uint64_t checksum;
};

struct BlockHeader {
  // In `records`: each record is followed by how often it comes, from 1 to kMostRepeats.
  static constexpr uint32_t kCounted = uint32_t{1} << 31;
  static constexpr uint32_t kMostRepeats = 1024;

  uint64_t checksum;  // Of the rest of the block.
  uint32_t payload_size;
  uint32_t records;
};

// A size that all records share is not stored with each.
struct RecordShape {
  uint32_t key_size = raw::kVariableSize;
  uint32_t value_size = raw::kVariableSize;
};

constexpr uint64_t IndexEntryOffset(uint32_t partition) {
  return sizeof(SpillHeader) + uint64_t{partition} * sizeof(IndexEntry);
}

// Checksums are seeded with the place, so that a whole block or entry in the wrong one is damage.
uint64_t IndexChecksum(const IndexEntry& entry, uint32_t partition);
uint64_t BlockChecksum(std::string_view block, uint32_t partition, uint64_t sequence);

fs::path SpillPath(const fs::path& attempt_folder, uint32_t number);

// Throws Error if the header or the entry is damaged, or the file is too short for the segment.
IndexEntry FindSegment(const File& spill, uint32_t partition);

}  // namespace faro
