// The refusal of a record that is too large for the task's memory.
#pragma once

#include <fmt/format.h>

#include <bit>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/text/text.h"

namespace faro {

// `what` is "line" or "record". Past the most that any memory allows, `size` is a lower bound.
inline Error TooLarge(std::string_view what, uint64_t size, uint64_t memory) {
  const uint64_t most = MaxRecordSize(kMemoryForLargestRecord);
  const std::string limit = FormatSize(MaxRecordSize(memory));
  if (size > most) {
    return FatalError(
        fmt::format("a {} of more than {} is over the limit of {}, an eighth of --memory", what,
                    FormatSize(most), limit),
        "no --memory allows it: check that the file has line endings");
  }
  // Rounded up, to leave room for what the mapper adds to a line.
  const uint64_t enough = std::min(std::bit_ceil(8 * (size + kKiB)), kMemoryForLargestRecord);
  return FatalError(fmt::format("a {} of {} is over the limit of {}, an eighth of --memory", what,
                                Plural(size, "byte"), limit),
                    fmt::format("it would fit with --memory {}M", enough / kMiB));
}

}  // namespace faro
