// What a step and the engine tell each other of its keys and its input. The structs cross the C
// interface as they are.
#pragma once

#include <faro/raw/records.h>

namespace faro::raw {

// What decides whether two neighbours share a reduce call.
enum class GroupedBy : uint8_t { kFields, kSortComparator, kGroupComparator };
enum class PartitionedBy : uint8_t { kHash, kRange, kFunction };

struct StepTraits {
  static constexpr int32_t kReducersFromInputSize = -1;

  uint32_t key_size = kVariableSize;  // Of every record, if they all agree.
  uint32_t value_size = kVariableSize;
  int32_t reducers = kReducersFromInputSize;
  bool sorts_bytes = true;  // If not, the engine calls Sort, Merge and Equal.
  bool has_combiner = false;
  bool can_reduce = true;

  // The rest is for the checks and for `faro explain`.
  GroupedBy grouped_by = GroupedBy::kFields;
  PartitionedBy partitioned_by = PartitionedBy::kHash;
  bool combines_groups = false;  // And not only keys that sort as equal.
  // These take many records at once, so what they yield is tied to no one line or group.
  bool pipes_map_and_reduce = false;
  bool pipes_combine = false;
};

struct InputInfo {
  Text path;
  // The task has the records that start from `begin` and before `end`, which is the largest value
  // for the whole rest of the file. Offsets are after decompression.
  uint64_t begin;
  uint64_t end;
  uint64_t stored_size;
  Text compression;            // "gzip", "bzip2", "zstd", "deflate", or empty.
  bool holds_records = false;  // Of the step before.
};

enum class Relation : uint8_t { kSort, kGroup };

// What one call of a comparator returned.
struct Answer {
  enum class Form : uint8_t { kNumber, kOrdering, kUnordered, kBool };

  Form form;
  int64_t value;  // An ordering is -1, 0 or 1.
};

// A piece of a record, as people read it.
struct Facet {
  enum class Kind : uint8_t { kKeyField, kValue, kSortField };

  Kind kind;
  Text text;

  // The rest is for the fields of an order that sorts as bytes.
  uint32_t end = 0;  // Where its key bytes end.
  bool descending = false;
  bool groups = false;
  Text name{};  // If it has one.
};

struct FacetSink {
  void* self;
  void (*put)(void* self, const Facet* facet);

  void Put(const Facet& facet) const { put(self, &facet); }
};

}  // namespace faro::raw
