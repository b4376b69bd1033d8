// The checksum of every stored and shuffled format.
#pragma once

#include <cstdint>
#include <string_view>

namespace faro {

// 64-bit XXH3.
uint64_t Checksum(std::string_view bytes, uint64_t seed = 0);

// One checksum for two, in this order.
inline uint64_t ChainChecksums(uint64_t earlier, uint64_t next) {
  return Checksum({reinterpret_cast<const char*>(&next), sizeof next}, earlier);
}

}  // namespace faro
