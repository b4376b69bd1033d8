// Folders on a disk, or on a file system that is mounted.
#include <fmt/format.h>

#include <algorithm>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/tables/partition_columns.h"
#include "master/storage/destination.h"
#include "master/storage/file_system.h"
#include "master/storage/folder_stage.h"
#include "master/storage/glob.h"
#include "master/storage/lake_tables.h"

namespace faro {
namespace {

bool FolderHolds(const fs::path& folder, std::string_view ending) {
  std::error_code error;
  return std::ranges::any_of(fs::directory_iterator(folder, error), [&](const auto& entry) {
    return entry.path().native().ends_with(ending);
  });
}

class FolderLister {
 public:
  explicit FolderLister(InputListing& listing) : listing_(listing), spec_(listing.Spec()) {}

  void AddArgument(const std::string& argument) {
    if (argument.empty()) {
      throw UsageError("an input path is empty", "to read the current folder, give --input .");
    }
    const fs::path path = fs::path(spec_.client_folder()) / argument;
    std::error_code error;
    if (!IsPattern(argument) || fs::exists(fs::symlink_status(path, error))) {
      Add(path);
      return;
    }
    std::vector<std::string> matches = Glob(spec_.client_folder(), argument);
    std::erase_if(matches, IsHidden);
    if (matches.empty()) {
      throw FatalError(
          fmt::format("no file matches the input {}", argument),
          fmt::format("patterns start from {}, and pass over names that start with _ or .",
                      spec_.client_folder()));
    }
    std::ranges::sort(matches);
    // The alternatives of {a,b} may overlap.
    matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
    is_pattern_ = true;
    for (const std::string& match : matches) Add(match);
  }

 private:
  void Add(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || ::access(path.c_str(), R_OK) != 0) {
      const int error = errno;
      if (error != ENOENT)
        throw FatalError(SystemError(error, "cannot read the input " + Shown(path)).what());
      throw FatalError(
          fmt::format("the input {} does not exist", Shown(path)),
          fmt::format("check the path; a relative one starts from {}", spec_.client_folder()));
    }
    if (S_ISDIR(status.st_mode)) {
      AddFolder(path, status);
    } else if (S_ISREG(status.st_mode)) {
      if (path.extension() == ".parquet") RefuseLakeAbove(path);
      listing_.Add(IdentifyInput(path, status));
    } else {
      throw FatalError(
          fmt::format("the input {} is a pipe or a device, not a file", Shown(path)),
          "tasks read their input in parallel, and again after a failure: save it first");
    }
  }

  // One file that the user names is only a file. Several may be a shell's pattern.
  void RefuseLakeAbove(const fs::path& file) {
    const bool is_alone = open_folders_.empty() && !is_pattern_ && spec_.inputs_size() == 1;
    if (is_alone || !listing_.IsFirstOf(file.parent_path())) return;
    fs::path below;
    for (fs::path folder = fs::weakly_canonical(file.parent_path()); folder.has_relative_path();
         below = std::exchange(folder, folder.parent_path())) {
      const auto table = LakeTableAt(folder, FolderHolds);
      if (table && (table->format != "Iceberg" || below.filename() == "data"))
        throw table->Refusal(Shown(folder));
      if (!listing_.IsFirstOf(folder / "..")) break;  // An earlier file has led above it.
    }
  }

  void AddFolder(const fs::path& folder, const struct stat& status) {
    if (const auto table = LakeTableAt(folder, FolderHolds)) throw table->Refusal(Shown(folder));
    if (!open_folders_.empty() && !spec_.recursive() && !NamesColumn(folder)) {
      throw InnerFolderError(Shown(folder));
    }
    const std::pair identity(status.st_dev, status.st_ino);
    if (std::ranges::count(open_folders_, identity) != 0) {
      throw FatalError(
          fmt::format("the input {} links back to a folder that holds it", Shown(folder)),
          "remove the link, or name the files with a pattern");
    }
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (!IsHidden(entry.path())) names.push_back(entry.path().filename());
      listing_.ExpectRoomFor(names.size());
    }
    std::ranges::sort(names);
    open_folders_.push_back(identity);
    for (const std::string& name : names) Add(folder / name);
    open_folders_.pop_back();
  }

  std::string Shown(const fs::path& path) const { return ShortPath(path, spec_.client_folder()); }

  InputListing& listing_;
  const proto::JobSpec& spec_;
  bool is_pattern_ = false;
  std::vector<std::pair<dev_t, ino_t>> open_folders_;
};

class Folders final : public FileSystem {
 public:
  void List(const std::string& argument, InputListing& listing) const override {
    FolderLister(listing).AddArgument(argument);
  }

  bool MayBeFolder(const proto::JobSpec& spec, const std::string& argument) const override {
    std::error_code error;
    return fs::is_directory(fs::path(spec.client_folder()) / argument, error);
  }

  proto::Destination InspectDestination(const proto::JobSpec& spec,
                                        const InputFiles& inputs) const override {
    return InspectLocalDestination(spec, inputs);
  }

  std::unique_ptr<OutputStage> OpenStage(const proto::AcceptedJob& job,
                                         const fs::path& /*job_folder*/, const fs::path& claim,
                                         uint32_t kept_steps) const override {
    return std::make_unique<FolderStage>(job.destination(), claim, kept_steps);
  }

  fs::path LocalStage(const proto::Destination& destination) const override {
    return FolderStage::FolderFor(destination);
  }

  bool KeepsSteps(const proto::Destination& destination, uint32_t steps,
                  uint64_t named_files) const override {
    return FolderStage::NamedFilesOfSteps(destination, steps) == named_files;
  }

  void FinishCommit(const proto::Destination& destination, uint64_t output_id) const override {
    FolderStage::FinishCommit(destination, output_id);
  }
};

}  // namespace

const FileSystem& LocalFileSystem() {
  static const Folders kFolders;
  return kFolders;
}

}  // namespace faro
