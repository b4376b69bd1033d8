// A job's input files: whether they are still what they were, and what the user calls them.
#pragma once

#include "common/errors/error.h"
#include "common/files/file.h"
#include "proto/task.pb.h"

namespace faro {

using InputFiles = google::protobuf::RepeatedPtrField<proto::InputFile>;

// How many of the file's bytes, as it is stored, the slice covers.
inline uint64_t StoredSize(const proto::Slice& slice) {
  return std::min(slice.end(), slice.file().size()) - slice.begin();
}

proto::InputFile IdentifyInput(const fs::path& path, const struct stat& status);

Error ChangedInputError(const std::string& path, bool exists);

// Throws Error if a file on a disk is not as it was when the job was accepted.
void ExpectUnchanged(const proto::InputFile& input);

// The name of what it is a copy of, or else its path from the client's folder.
std::string ShownPath(const proto::JobSpec& spec, const std::string& path);

// Puts those names in place of the copies' paths in a problem's words.
void ShowOriginals(const proto::JobSpec& spec, proto::Problem& problem);

}  // namespace faro
