// Turns a job's input arguments into files.
#pragma once

#include <set>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/protocol/input_file.h"
#include "proto/job.pb.h"

namespace faro {

uint64_t TotalSize(const InputFiles& files);

// Throws Error if any is not as it was when it was listed.
void ExpectAllUnchanged(const InputFiles& files);
// The same as an answer. It still throws if S3 cannot be asked.
bool AreAllUnchanged(const InputFiles& files);

// The files that have been found so far, to which each FileSystem adds.
class InputListing {
 public:
  InputListing(const proto::JobSpec& spec, size_t most_files)
      : spec_(spec), most_files_(most_files) {}

  void AddArgument(const std::string& argument, std::string label);
  InputFiles Take() { return std::move(files_); }

  const proto::JobSpec& Spec() const { return spec_; }
  // These two throw Error past the limit.
  void Add(proto::InputFile file);
  void ExpectRoomFor(size_t more) const;
  // Whether this is the first time that it is asked about a store or a folder.
  bool IsFirstOf(std::string place) { return places_.insert(std::move(place)).second; }

 private:
  const proto::JobSpec& spec_;
  size_t most_files_;
  std::string label_;
  InputFiles files_;
  std::set<std::string> places_;
};

// Whether its name starts with _ or a point.
bool IsHidden(const fs::path& path);
Error InnerFolderError(const std::string& folder);

// Returns absolute paths and URLs in input order: arguments as given, and a folder's files or a
// glob's matches by the bytes of their names. Throws Error for anything that it cannot read as a
// file.
InputFiles ListInputs(const proto::JobSpec& spec, size_t most_files = kMaxInputFiles);

}  // namespace faro
