#include "master/scratch_folder.h"

#include <fmt/format.h>

#include "common/connections/token.h"
#include "common/errors/error.h"
#include "master/storage/folder_stage.h"

namespace faro {
namespace {

constexpr std::string_view kPrefix = "faro-scratch-";
constexpr size_t kRandomBytes = 8;

bool IsScratchName(const std::string& name) {
  return name.starts_with(kPrefix) && name.size() == kPrefix.size() + 2 * kRandomBytes &&
         name.find_first_not_of("0123456789abcdef", kPrefix.size()) == std::string::npos;
}

void RemoveWithStages(const fs::path& folder) noexcept {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->is_symlink(error)) FolderStage::SweepIfAbandoned(fs::read_symlink(*entry, error));
  }
  RemoveTree(folder);
}

fs::path StageLink(const fs::path& folder, JobId job) {
  return folder / fmt::format("stage-{}", job);
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& root) {
  std::error_code error;
  fs::create_directories(root, error);
  // Another cluster's sweep may remove the folder between our making it and our locking it.
  for (int tries = 0; tries < 10 && !lock_; ++tries) {
    path_ = root / fmt::format("{}{}", kPrefix, RandomHex(kRandomBytes));
    if (::mkdir(path_.c_str(), 0700) != 0) {
      const int reason = error ? error.value() : errno;
      throw FatalError(SystemError(reason, "cannot use the scratch folder " + root.string()).what(),
                       "choose another with --scratch DIR");
    }
    lock_ = TryLockFolder(path_);
    if (!lock_) RemoveTree(path_);
  }
  if (!lock_) {
    throw FatalError("cannot lock a folder in " + root.string(),
                     "choose another with --scratch DIR");
  }
  try {
    SignFolder(path_, Disk::kScratch);
  } catch (const Error&) {
    RemoveTree(path_);
    throw;
  }
}

ScratchFolder::~ScratchFolder() { RemoveWithStages(path_); }

void ScratchFolder::NoteStage(JobId job, const fs::path& stage) const {
  if (stage.empty() || ::symlink(stage.c_str(), StageLink(path_, job).c_str()) == 0) return;
  if (errno != ENOENT) FailOn(errno, "write to", path_, Disk::kScratch);
  throw FatalError(fmt::format("the scratch folder {} has been removed", path_.string()),
                   "stop the cluster and start it again, with a --scratch that nothing clears");
}

void ScratchFolder::ForgetStage(JobId job) const { RemoveTree(StageLink(path_, job)); }

void SweepScratch(const fs::path& root) noexcept {
  std::error_code error;
  for (fs::directory_iterator entry(root, error), end; entry != end; entry.increment(error)) {
    if (!IsScratchName(entry->path().filename()) || OtherSigner(*entry)) continue;
    const Fd lock = TryLockFolder(*entry);
    struct stat status{};
    if (lock && ::fstat(lock.Get(), &status) == 0 && status.st_uid == ::geteuid()) {
      RemoveWithStages(*entry);
    }
  }
}

}  // namespace faro
