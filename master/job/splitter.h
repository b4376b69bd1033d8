// Cuts a job's input into the shares of its map tasks.
#pragma once

#include <functional>
#include <vector>

#include "formats/storage/file_kind.h"
#include "master/storage/input_listing.h"

namespace faro {

// A range of one input file, with the meaning of a proto::Slice.
struct Piece {
  int file;
  uint64_t begin;
  uint64_t end;

  bool operator==(const Piece&) const = default;
};

using Split = std::vector<Piece>;

FileKind KindOf(const proto::InputFile& file);

// Asked only of files that would be cut.
using CanCut = std::function<bool(const proto::InputFile&)>;
bool IsUncompressed(const proto::InputFile& file);

// Splits that give every worker the same number of equal tasks.
uint64_t DefaultSplitSize(const InputFiles& files, uint32_t workers, bool collects = false);

// That, unless the user wants another.
uint64_t ChooseSplitSize(const InputFiles& files, uint64_t wanted, uint32_t workers,
                         bool collects = false);

// A small file may overfill its split a little, rather than be read by two tasks.
inline bool MayBeCut(const proto::InputFile& file, uint64_t split_size) {
  return file.size() > split_size / 8;
}

// Covers every file once, in order. Consecutive small files share a split; with `separate_files`,
// only if there are over 1,000 files. The size is raised where it would make more than about
// 100,000 splits, which cannot change the job's output.
std::vector<Split> CutSplits(const InputFiles& files, uint64_t split_size, const CanCut& can_cut,
                             bool separate_files = false);

// Drops whatever starts at or past the cutoff, and the splits that this leaves empty.
void CutOff(std::vector<Split>& splits, const proto::Trace::Cutoff& cutoff);

// A few megabytes, spread evenly; all of a small input; and the start of a file that cannot be cut.
// It depends on the input alone, since it decides which part file a record lands in.
Split ChooseSample(const InputFiles& files, const CanCut& can_cut);

}  // namespace faro
