#include "master/storage/folder_stage.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "common/connections/token.h"
#include "common/errors/error.h"
#include "common/files/checksum.h"
#include "common/protocol/attempt_name.h"
#include "master/storage/partitions.h"

namespace faro {
namespace {

constexpr std::string_view kStageSuffix = ".faro-stage";

constexpr size_t kLongestPlainName = 200;

fs::path StageOf(const fs::path& destination) {
  std::string name = destination.filename();
  if (name.size() > kLongestPlainName) name = fmt::format("{:016x}", Checksum(name));
  return destination.parent_path() / fmt::format(".{}{}", name, kStageSuffix);
}

fs::path StepFolder(const fs::path& stage, uint32_t step) {
  return stage / fmt::format("{}{}", kStepFolderPrefix, step + 1);
}

void Move(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) FailOn(errno, "commit", to, Disk::kOutput);
}

// Moves what one folder holds into another. Their folders may have the same names, but not their
// files. `from` may be missing. Returns how many of its own files it moved.
uint64_t MoveInto(const fs::path& from, const fs::path& to, bool with_own_files = true) {
  if (!StatEntry(from)) return 0;
  uint64_t files = 0;
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(from), {});
  for (const fs::directory_entry& entry : entries) {
    const fs::path target = to / entry.path().filename();
    const bool is_folder = entry.is_directory();
    if (is_folder && StatEntry(target)) {
      MoveInto(entry, target);
    } else if (is_folder || with_own_files) {
      Move(entry, target);
      files += is_folder ? 0 : 1;
    }
  }
  return files;
}

// Anyone can tell what a stage will be called. One that has just gone passes.
bool IsOwn(const fs::path& folder) {
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0) return true;
  if (!S_ISDIR(status.st_mode)) return false;
  if (status.st_uid == ::geteuid()) return true;
  // A mount may give all that we make to another user, as it does for root on NFS.
  const fs::path probe = folder.parent_path() / (".faro-probe-" + RandomHex(8));
  struct stat made{};
  const bool is_alike = ::mkdir(probe.c_str(), 0700) == 0 && ::lstat(probe.c_str(), &made) == 0 &&
                        made.st_uid == status.st_uid;
  ::rmdir(probe.c_str());
  return is_alike;
}

// The unfinished job that claims a stage, if any.
fs::path ClaimOn(const fs::path& folder) {
  std::error_code error;
  return fs::exists(folder / "claim", error) ? fs::read_symlink(folder / "claim", error)
                                             : fs::path();
}

}  // namespace

FolderStage::FolderStage(proto::Destination destination, const fs::path& claim, uint32_t kept_steps)
    : destination_(std::move(destination)),
      folder_(StageOf(destination_.path())),
      // A task that outlives its job must not find a later job's folder under the same name.
      attempts_(folder_ / ("attempts-" + RandomHex(4))),
      replaced_(::open(destination_.path().c_str(), O_PATH | O_CLOEXEC)) {
  try {
    MakeParents(folder_.parent_path());
    Lock(claim);
    std::set<fs::path> kept = {folder_ / "host"};
    for (uint32_t step = 0; step < kept_steps; ++step) kept.insert(StepFolder(folder_, step));
    for (const auto& left : fs::directory_iterator(folder_)) {
      if (!kept.contains(left)) RemoveTree(left.path());
    }
    if (!claim.empty()) fs::create_symlink(claim, folder_ / "claim");
    MakeFolder(attempts_, Disk::kOutput);
    if (destination_.replaced_inode() != 0 && !destination_.one_file())
      ExpectExchange(attempts_, destination_);
  } catch (const std::exception&) {
    Remove();
    throw;
  }
  std::error_code error;
  for (const auto& sibling : fs::directory_iterator(folder_.parent_path(), error)) {
    SweepIfAbandoned(sibling.path());
  }
}

void FolderStage::MakeParents(const fs::path& folder) {
  if (StatEntry(folder)) return;
  MakeParents(folder.parent_path());
  if (MakeFolder(folder, Disk::kOutput, 0777)) made_parents_.push_back(folder);
}

void FolderStage::Lock(const fs::path& claim) {
  Fd lock;
  // Another job's sweep may remove the folder between our making it and our locking it.
  for (int tries = 0; tries < 100 && !lock; ++tries) {
    MakeFolder(folder_, Disk::kOutput);
    if (!IsOwn(folder_)) {
      throw FatalError(
          fmt::format("{} is in the way: it is not a private folder of yours", folder_.string()),
          "have its owner remove it, or choose another --output");
    }
    lock = TryLockFolder(folder_);
  }
  if (const auto host = OtherSigner(folder_)) {
    throw FatalError(
        fmt::format("a job on the host {} is writing to {}, or was", *host, destination_.path()),
        "wait for it, or if it has ended, remove " + folder_.string());
  }
  const fs::path other = ClaimOn(folder_);
  if (!lock) {
    throw FatalError(fmt::format("another job is writing to {}", destination_.path()),
                     "wait for it, or choose another --output");
  }
  if (!other.empty() && other != claim) {
    throw FatalError(
        fmt::format("an unfinished job of the cluster in {} has claimed {}",
                    other.parent_path().parent_path().string(), destination_.path()),
        "start that cluster to let it finish or to kill it, or choose another --output");
  }
  lock_ = std::move(lock);
  SignFolder(folder_, Disk::kOutput);
}

fs::path FolderStage::AttemptFolder(AttemptId attempt) const {
  return attempts_ / AttemptName(attempt);
}

fs::path FolderStage::FolderOf(const Written& task) const {
  fs::path folder = AttemptFolder(task.attempt);
  if (CountFiles(folder) == task.files) return folder;
  throw FatalError(fmt::format("cannot commit: the files in {} are not those that its task wrote",
                               folder.string()),
                   "run the job again, and keep other programs out of that folder");
}

InputFiles FolderStage::GatherStep(uint32_t step, const std::vector<Written>& tasks, bool sync) {
  const fs::path folder = StepFolder(folder_, step);
  const fs::path records = folder / kStepRecordsFolder;
  for (const fs::path& made : {folder, records}) MakeFolder(made, Disk::kOutput);
  for (const Written& task : tasks) MoveInto(FolderOf(task), folder);
  if (sync && CountNamedFiles(tasks) != 0) SyncFileSystem(folder);
  if (sync) {
    for (const fs::path& made : {records, folder, folder_, folder_.parent_path()}) SyncPath(made);
  }
  proto::JobSpec spec;
  spec.add_inputs(records);
  return ListInputs(spec);
}

void FolderStage::RemoveRecordsOf(uint32_t step) const {
  RemoveTree(StepFolder(folder_, step) / kStepRecordsFolder);
}

uint64_t FolderStage::NamedFilesOfSteps(const proto::Destination& destination, uint32_t steps) {
  uint64_t files = 0;
  for (uint32_t step = 0; step < steps; ++step) {
    const fs::path folder = StepFolder(FolderFor(destination), step);
    files += CountFiles(folder) - CountFiles(folder / kStepRecordsFolder);
  }
  return files;
}

bool FolderStage::Holds(const Result& result) const {
  const auto is_whole = [this](const Written& task) {
    return CountFiles(AttemptFolder(task.attempt)) == task.files;
  };
  return StatEntry(attempts_) && std::ranges::all_of(result.tasks, is_whole) &&
         NamedFilesOfSteps(destination_, result.earlier_steps) == result.earlier_named_files;
}

FolderStage::Assembled FolderStage::Assemble(const Result& result, bool sync,
                                             const Checkpoint& checkpoint) {
  const auto& [tasks, earlier_steps, earlier_named_files] = result;
  const fs::path output = folder_ / "output";
  const uint64_t named_files = earlier_named_files + CountNamedFiles(tasks);
  uint64_t part_files = named_files;
  if (destination_.one_file()) {
    for (const Written& task : tasks) std::ignore = FolderOf(task);
    while (offered_parts_ < tasks.size()) OfferPart(offered_parts_, tasks[offered_parts_].attempt);
    Move(joined_->Finish(checkpoint), output);
    part_files = 1;
  } else {
    MakeFolder(output, Disk::kOutput, 0777);
    for (const Written& task : tasks) {
      checkpoint();
      part_files += MoveInto(FolderOf(task), output, KeepsMainPart(task, named_files));
    }
    for (uint32_t step = 0; step < earlier_steps; ++step)
      MoveInto(StepFolder(folder_, step), output);
    RemoveTree(output / kStepRecordsFolder);
    File::Create(output / kSuccessMarker, Disk::kOutput);
    if (KeepsOtherPartitions(destination_) && destination_.replaced_inode() != 0 &&
        StatEntry(destination_.path()))
      LinkOtherPartitions(destination_.path(), output);
  }
  File assembled = File::Open(output);
  if (sync) {
    if (named_files != 0 || KeepsOtherPartitions(destination_)) SyncFileSystem(output);
    assembled.Sync();
    SyncPath(folder_);
    SyncPath(folder_.parent_path());
  }
  return {assembled.Stat().st_ino, part_files};
}

// A committed reduce is taken back only with all the others, so no part is needed twice.
void FolderStage::OfferPart(size_t number, AttemptId attempt) {
  if (!destination_.one_file()) return;
  if (number == 0) joined_ = std::make_unique<JoinedFile>(destination_.path());
  joined_->Add(AttemptFolder(attempt));
  offered_parts_ = number + 1;
}

void FolderStage::FinishCommit(const proto::Destination& destination, uint64_t output_inode) {
  const auto is_output = [&](const fs::path& path) {
    const auto status = StatEntry(path);
    return status && status->st_ino == output_inode;
  };
  const fs::path path = destination.path();
  const fs::path staged = FolderFor(destination) / "output";
  if (is_output(staged)) RenameIntoPlace(staged, destination);
  if (!is_output(path)) {
    throw FatalError(
        fmt::format("the master died in the commit, and since then {} was moved or removed",
                    path.string()),
        "submit the job again");
  }
  SyncPath(path.parent_path());
}

fs::path FolderStage::FolderFor(const proto::Destination& destination) {
  return StageOf(destination.path());
}

void FolderStage::Publish(bool sync) {
  RenameIntoPlace(folder_ / "output", destination_);
  if (!sync) return;
  SyncPath(folder_.parent_path());
  for (const fs::path& made : made_parents_) SyncPath(made.parent_path());
}

void FolderStage::Remove() noexcept {
  joined_.reset();
  if (lock_) RemoveTree(folder_);
  lock_ = Fd();
  replaced_ = Fd();
  for (; !made_parents_.empty(); made_parents_.pop_back()) ::rmdir(made_parents_.back().c_str());
}

void FolderStage::SweepIfAbandoned(const fs::path& folder) noexcept {
  const std::string name = folder.filename();
  if (!name.starts_with('.') || !name.ends_with(kStageSuffix)) return;
  if (OtherSigner(folder) || !IsOwn(folder)) return;
  if (const Fd lock = TryLockFolder(folder); lock && ClaimOn(folder).empty()) RemoveTree(folder);
}

}  // namespace faro
