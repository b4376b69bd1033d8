// Faro's stated limits. Those that jobs also need are in faro/detail/abi.h.
#pragma once

#include <faro/detail/abi.h>

#include <cstdint>

namespace faro {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;
inline constexpr uint64_t kGiB = 1024 * kMiB;

using detail::kMaxCounters;
using detail::kMaxReducers;
inline constexpr int kMaxWorkers = 256;
inline constexpr size_t kMaxInputFiles = 1'000'000;
inline constexpr int kMaxCuts = 1'000'000;  // Splits that a job makes itself.
inline constexpr size_t kMaxSteps = 1000;
inline constexpr size_t kMaxSharedBytes = 4 * kMiB;  // What a step's tasks give to the next one's.

// For each task. Their names are held in memory.
inline constexpr size_t kMaxNamedOutputs = 50'000;
inline constexpr size_t kMaxOutputNameBytes = 4 * kMiB;

inline constexpr uint64_t kLeastMemory = 16 * kMiB;
// The default is between these two, unless a container has less.
inline constexpr uint64_t kDefaultMemory = 256 * kMiB;
inline constexpr uint64_t kMostDefaultMemory = kGiB;
// Places in a hash table, which may have nearly half of it, are of 32 bits.
inline constexpr uint64_t kMostUsefulMemory = 8 * kGiB;

// A record is an eighth of the memory, up to this.
inline constexpr uint64_t kMemoryForLargestRecord = 2 * kGiB;

constexpr uint64_t MaxRecordSize(uint64_t memory) {
  return (memory < kMemoryForLargestRecord ? memory : kMemoryForLargestRecord) / 8;
}

}  // namespace faro
