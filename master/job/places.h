// Tasks know a place in the input by its path and its offset, and users by its name and its line.
#pragma once

#include "proto/job.pb.h"

namespace faro {

// Rewords those of a status's problem and warnings. It reads each file up to its place.
void LocatePlaces(const proto::JobSpec& spec, proto::JobStatus& status);

}  // namespace faro
