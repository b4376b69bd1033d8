// Errors as they travel between processes.
#pragma once

#include "common/errors/error.h"
#include "proto/job.pb.h"

namespace faro {

// Throws a problem on, with all that it has gathered.
struct ProblemError : Error {
  explicit ProblemError(proto::Problem described);

  proto::Problem problem;
};

// What is no Error is taken to be worth another try.
proto::Problem ProblemOf(const std::exception& exception);
proto::Problem ProblemOf(const std::exception_ptr& exception);

// For output that was being written in a scratch folder: if a disk is full, it is that one.
void BlameScratchDisk(proto::Problem& problem);

}  // namespace faro
