#include "master/job/splitter.h"

#include <algorithm>
#include <bit>

#include "common/errors/stated_limits.h"
#include "formats/objects/stored_file.h"
#include "formats/source.h"
#include "master/job/divide_up.h"

namespace faro {
namespace {

constexpr uint64_t kLargestDefaultSplit = 64 * kMiB;
constexpr uint64_t kLargestCollectedSplit = kGiB;  // A hash table saves more, the more it sees.
constexpr uint64_t kSmallestDefaultSplit = 2 * kMiB;
constexpr uint64_t kCostOfOpening = 4 * kKiB;  // In bytes that could be mapped meanwhile.
constexpr size_t kMostFilesPerSplit = 4096;
constexpr int kMostSeparateFiles = 1000;
constexpr uint64_t kMostSplits = 100'000;
constexpr uint64_t kSampleWindows = 256;
constexpr uint64_t kSampleWindow = 8 * kKiB;

uint64_t TotalCost(const InputFiles& files) {
  return TotalSize(files) + static_cast<uint64_t>(files.size()) * kCostOfOpening;
}

// Tiny splits serve to try a job on many tasks, and a thousand show all that more would.
uint64_t LeastSplitSize(const InputFiles& inputs) {
  constexpr uint64_t kTinySplit = 64 * kKiB;
  constexpr uint64_t kMostTinySplits = 1000;
  return std::min(kTinySplit, DivideUp(TotalSize(inputs), kMostTinySplits));
}

}  // namespace

FileKind KindOf(const proto::InputFile& file) {
  return Identify(OpenStored(objects::Object{file.path(), file.size(), file.etag()}));
}

bool IsUncompressed(const proto::InputFile& file) { return KindOf(file).codec == Codec::kNone; }

uint64_t DefaultSplitSize(const InputFiles& files, uint32_t workers, bool collects) {
  const uint64_t cost = TotalCost(files) + 1;
  const uint64_t splits = workers * DivideUp(cost, workers * (collects ? kLargestCollectedSplit
                                                                       : kLargestDefaultSplit));
  return std::max(DivideUp(cost, splits), kSmallestDefaultSplit);
}

uint64_t ChooseSplitSize(const InputFiles& files, uint64_t wanted, uint32_t workers,
                         bool collects) {
  return wanted == 0 ? DefaultSplitSize(files, workers, collects)
                     : std::max(wanted, LeastSplitSize(files));
}

std::vector<Split> CutSplits(const InputFiles& files, uint64_t split_size, const CanCut& can_cut,
                             bool separate_files) {
  split_size = std::max(split_size, DivideUp(TotalCost(files), kMostSplits));
  std::vector<Split> splits;
  uint64_t room = 0;
  const auto add = [&](const Piece& piece, uint64_t cost) {
    splits.back().push_back(piece);
    room -= splits.back().size() == kMostFilesPerSplit ? room : std::min(room, cost);
  };
  const auto make_room = [&] {
    if (room != 0) return;
    splits.emplace_back();
    room = split_size;
  };

  for (int index = 0; index < files.size(); ++index) {
    const uint64_t size = files[index].size();
    uint64_t begin = 0;
    if (separate_files && files.size() <= kMostSeparateFiles) room = 0;
    make_room();

    if (size > room && MayBeCut(files[index], split_size) && can_cut(files[index])) {
      for (; size - begin > room; make_room()) {
        const uint64_t end = begin + room;
        add({index, begin, end}, room);
        begin = end;
      }
    }
    add({index, begin, kEndOfFile}, size - begin + kCostOfOpening);
  }
  return splits;
}

void CutOff(std::vector<Split>& splits, const proto::Trace::Cutoff& cutoff) {
  // The rows of a block are in the piece that it starts in.
  const uint64_t stored = StoredOffsetOf(cutoff.offset()) + (IsInBlock(cutoff.offset()) ? 1 : 0);
  for (Split& split : splits) {
    std::erase_if(split, [&](const Piece& piece) {
      return std::pair(piece.file, piece.begin) >= std::pair(cutoff.file(), stored);
    });
    for (Piece& piece : split) {
      if (piece.file == cutoff.file() && piece.end >= stored) piece.end = cutoff.offset();
    }
  }
  std::erase(splits, Split());
}

Split ChooseSample(const InputFiles& files, const CanCut& can_cut) {
  constexpr uint64_t kSampleSize = kSampleWindows * kSampleWindow;
  const uint64_t total = TotalSize(files);
  Split sample;
  if (total <= kSampleSize && files.size() <= int{kSampleWindows}) {
    for (int index = 0; index < files.size(); ++index) sample.push_back({index, 0, kSampleSize});
    return sample;
  }

  const uint64_t stride = std::max<uint64_t>(DivideUp(total, kSampleWindows), 1);
  uint64_t next = 0;  // Where the next window starts, from the start of the current file.
  for (int index = 0; index < files.size(); next -= files[index++].size()) {
    const uint64_t size = files[index].size();
    if (next >= size) continue;
    const uint64_t windows = DivideUp(size - next, stride);
    if (size > kSampleWindow && can_cut(files[index])) {
      for (uint64_t begin = next; begin < size; begin += stride) {
        sample.push_back({index, begin, begin + std::min(kSampleWindow, stride)});
      }
    } else {
      sample.push_back({index, 0, windows * kSampleWindow});
    }
    next += windows * stride;
  }
  return sample;
}

}  // namespace faro
