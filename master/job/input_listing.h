// Turns a job's input arguments into files.
#pragma once

#include "common/errors/stated_limits.h"
#include "common/protocol/input_file.h"
#include "proto/job.pb.h"

namespace faro {

uint64_t TotalSize(const InputFiles& files);

// Throws Error if any is not as it was when it was listed.
void ExpectAllUnchanged(const InputFiles& files);
// The same as an answer. It still throws if S3 cannot be asked.
bool AreAllUnchanged(const InputFiles& files);

// Throws Error for a path such as hdfs://host/file. `role` is "input" or "output".
void RefuseUrl(std::string_view role, std::string_view path);

// Returns absolute paths and URLs in input order: arguments as given, and a folder's files or a
// glob's matches by the bytes of their names. Throws Error for anything that it cannot read as a
// file.
InputFiles ListInputs(const proto::JobSpec& spec, size_t most_files = kMaxInputFiles);

}  // namespace faro
