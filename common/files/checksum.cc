#include "common/files/checksum.h"

#ifdef FARO_XXHASH_DISPATCHES
#include <immintrin.h>
#include <xxh_x86dispatch.h>  // Chooses the widest SIMD at run time.
#else
#include <xxhash.h>
#endif

namespace faro {

#ifdef FARO_XXHASH_DISPATCHES
// Debian's xxHash returns with the upper halves of the vector registers in use. Until they are
// cleared, Intel's processors stall at each change between SSE and AVX code, as in every short
// memcpy.
[[gnu::target("avx")]] static void ClearUpperHalves() { _mm256_zeroupper(); }
#endif

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  const uint64_t checksum = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
#ifdef FARO_XXHASH_DISPATCHES
  if (__builtin_cpu_supports("avx")) ClearUpperHalves();
#endif
  return checksum;
}

}  // namespace faro
