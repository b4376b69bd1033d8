// What happens between a job's submission and its acceptance. It blocks, and throws Error.
#pragma once

#include "common/files/file.h"
#include "common/protocol/job_folder.h"
#include "master/job/splitter.h"
#include "master/storage/destination.h"

namespace faro {

// Checks the spec against the limits, lists the inputs and inspects the destination.
proto::AcceptedJob Inspect(JobId id, const proto::JobSpec& spec, uint32_t workers);

// Copies the job's code and side files into a new folder, so later edits cannot reach the job.
void Capture(const proto::JobSpec& spec, const fs::path& job_folder, Disk disk, bool sync);

}  // namespace faro
