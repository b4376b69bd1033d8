// How many different values there are, to judge by a sample.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace faro {

// Chao's estimate, from how many of the sample's hashes came once and how many twice.
inline double EstimateDistinct(std::span<const uint64_t> sorted_hashes) {
  std::array<double, 4> came{};
  for (size_t first = 0, end = 0; first < sorted_hashes.size(); first = end) {
    while (end < sorted_hashes.size() && sorted_hashes[end] == sorted_hashes[first]) ++end;
    ++came[std::min<size_t>(end - first, 3)];
  }
  return came[1] + came[2] + came[3] + came[1] * (came[1] - 1) / (2 * (came[2] + 1));
}

}  // namespace faro
