// A job's --deadline.
#pragma once

#include "common/errors/error.h"
#include "common/text/text.h"
#include "proto/job.pb.h"

namespace faro {

// The error of a job that has run for so long, if that is too long.
inline std::optional<Error> PastDeadline(const proto::JobSpec& spec, uint64_t elapsed_ms) {
  if (spec.deadline_ms() == 0 || elapsed_ms <= spec.deadline_ms()) return std::nullopt;
  return FatalError(
      "the job did not end within its deadline of " + FormatSeconds(spec.deadline_ms()),
      "raise --deadline, or add --report FILE to see where the time went");
}

}  // namespace faro
