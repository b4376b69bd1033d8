// The one file in which a reduce on Spark keeps the pieces of its segments, in any order.
#pragma once

#include <map>

#include "proto/spark.pb.h"
#include "worker/sort/run_merger.h"

namespace faro {

// Everything here throws Error.
class InboxWriter {
 public:
  explicit InboxWriter(const fs::path& path) : file_(File::Create(path, Disk::kScratch)) {}

  void Add(const proto::Piece& piece);

  // Gives the task its runs, in input order. Throws if a segment lacks a piece, or has one twice.
  void Deliver(proto::TaskSpec& task) const;

 private:
  // Consecutive pieces that came one after another.
  struct Extent {
    uint64_t offset;
    uint32_t size;
    uint32_t pieces;
  };

  struct Segment {
    uint32_t expected = 0;
    uint32_t largest_block = 0;
    std::multimap<uint32_t, Extent> extents;  // By the sequence of their first piece.
  };

  File file_;
  uint64_t size_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, Segment> segments_;  // By map and spill.
};

// Opens a run that Deliver gave. The inbox must outlive it.
std::unique_ptr<SegmentSource> OpenFromInbox(const proto::Inbox& inbox, const Run& run);

}  // namespace faro
