// Lets several tasks read one compressed file, if it is made of units that decompress alone: the
// blocks of BGZF or bzip2, or zstd's frames.
#pragma once

#include <functional>
#include <vector>

#include "common/files/file.h"
#include "formats/codecs/codec.h"
#include "formats/source.h"

namespace faro {

struct SeekIndex {
  // Stored places are in bits, since a block of bzip2 may start within a byte.
  struct Unit {
    uint64_t first_bit = 0;
    uint64_t end_bit = 0;
    uint64_t text_offset = 0;  // After decompression.
  };

  // The last that starts at or before that offset of the text.
  size_t UnitOf(uint64_t text_offset) const;
  // Ranges that cover the stored file give ranges that cover its text. Some may be empty.
  FileRange TextOf(FileRange stored) const;

  std::vector<Unit> units;  // The first is at the start of the text.
  uint64_t text_size = 0;
};

struct IndexingLimits {
  uint64_t unit_size = 0;  // Smaller units are joined, up to so many stored bytes.
  uint32_t threads = 1;
  uint64_t memory = 0;
  std::function<void()> on_progress = [] {};
};

// Only BGZF says how large every unit is. The others are decompressed once here, on many threads.
// Returns nothing for a file of one unit, and for one that is damaged, which its reader will
// report.
std::optional<SeekIndex> BuildSeekIndex(const File& file, Codec codec,
                                        const IndexingLimits& limits);

// The bytes that a Decompressor needs for a block of bzip2, which are a stream of their own.
std::vector<char> Bzip2StreamOf(const File& file, const SeekIndex::Unit& block);

}  // namespace faro
