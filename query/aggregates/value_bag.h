// All the values of one column in one group, for the functions that need them in their own order.
#pragma once

#include <faro/raw/sorted_runs.h>

#include <functional>

namespace faro::query {

// The shuffle cannot give that order, since it has the group's, and there may be several columns.
// Entries order as bytes. Past its memory the engine keeps them, in sorted runs.
class ValueBag {
 public:
  // The entry is padded, and valid during the call.
  using Visit = std::function<void(std::string_view entry)>;

  ValueBag(raw::Host host, size_t memory);

  // Takes padded entries, each after its size as a varint.
  void AddAll(std::string_view entries);
  uint64_t Size() const { return size_; }
  void Clear();

  void ForEachInOrder(const Visit& visit);
  // Of `count` neighbours in that order, from 0.
  void ForRanks(uint64_t first, size_t count, const Visit& visit);

 private:
  struct Held {
    uint64_t lead;  // Its first bytes.
    uint32_t size;
    uint32_t rest;  // Where the others are in `rests_`.
  };

  auto Order() const;
  std::string_view RestOf(const Held& held) const;
  void VisitHeld(std::span<const Held> some, const Visit& visit);
  void Spill();

  size_t memory_;
  uint64_t size_ = 0;
  std::vector<Held> held_;
  std::string rests_;
  raw::SortedRuns runs_;
  bool has_spilled_ = false;
  raw::ByteBuilder entry_;
};

}  // namespace faro::query
