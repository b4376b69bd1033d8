#include "master/storage/destination.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "common/errors/error.h"
#include "formats/table_format.h"
#include "master/storage/partitions.h"

namespace faro {
namespace {

// The folders of named outputs stand beside a _SUCCESS, and have none of their own. So a folder
// that holds the outputs of several jobs does not pass for one.
void ExpectOnlyJobOutput(const fs::path& folder) {
  const bool committed = StatEntry(folder / kSuccessMarker).has_value();
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path name = entry.path().lexically_relative(folder);
    const bool is_ours = entry.is_directory()
                             ? committed && !fs::is_empty(entry)
                             : name == kSuccessMarker || IsPartName(name.filename().native());
    if (is_ours && !entry.is_symlink() && !entry.is_other()) continue;
    throw ForeignFileError(folder, name);
  }
}

void ExpectNoInputIn(const fs::path& output, const InputFiles& inputs) {
  std::vector<uint64_t> inodes = {StatEntry(output)->st_ino};
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(output, error)) {
    if (const auto status = StatEntry(entry.path())) inodes.push_back(status->st_ino);
  }
  std::ranges::sort(inodes);
  for (const proto::InputFile& input : inputs) {
    if (!std::ranges::binary_search(inodes, input.inode())) continue;
    const fs::path within = fs::canonical(input.path()).lexically_relative(output);
    if (*within.begin() == "..") continue;
    throw FatalError(
        fmt::format("--overwrite will not replace {}: it {}", output.string(),
                    within == "." ? "is an input" : "holds the input " + within.string()),
        "choose another --output");
  }
}

int Rename(const fs::path& from, const fs::path& to, unsigned flags = 0) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0 ? 0 : errno;
}

int Replace(const fs::path& output, const proto::Destination& destination) {
  const fs::path path = destination.path();
  if (destination.one_file()) {
    fs::permissions(output, fs::status(path).permissions() & fs::perms::all);
    return Rename(output, path);
  }
  if (!KeepsOtherPartitions(destination)) {
    ExpectOnlyJobOutput(path);
  } else if (LinkOtherPartitions(path, output)) {  // Another program has just added some.
    SyncFileSystem(output);
  }
  return Rename(output, path, RENAME_EXCHANGE);
}

int Create(const fs::path& output, const proto::Destination& destination) {
  const fs::path path = destination.path();
  const int error = Rename(output, path, RENAME_NOREPLACE);
  if (error != EINVAL) return error;
  // NFS lacks that flag. But a link replaces nothing, and a folder that we have just made is ours.
  if (destination.one_file()) return ::link(output.c_str(), path.c_str()) == 0 ? 0 : errno;
  return MakeFolder(path, Disk::kOutput) ? Rename(output, path) : EEXIST;
}

}  // namespace

bool IsPartName(std::string_view name) {
  fs::path bare = WithoutCodecSuffix(name);
  if (bare.has_extension() && FindTableFormat(bare.extension().native().substr(1)) != nullptr)
    bare = bare.stem();
  std::string_view text = bare.native();
  const size_t digits = text.find_last_not_of("0123456789") + 1;
  if (text.size() - digits < 5 || !text.starts_with("part-")) return false;
  text = text.substr(5, digits - 5);
  const size_t step_end = text.find_first_not_of("0123456789");
  if (step_end != 0 && !text.empty() && text[step_end] == '-') text.remove_prefix(step_end + 1);
  return text.empty() || text == "m-" || text == "r-";
}

Error ExistingOutputError(const std::string& output, const proto::Destination& destination) {
  return FatalError(
      fmt::format("the output {}{} already exists", destination.one_file() ? "" : "folder ",
                  output),
      destination.partitions() == proto::NOT_PARTITIONED
          ? "add --overwrite to replace it, or choose another --output"
          : "add --overwrite-partitions to replace only the folders that this run writes, or "
            "--overwrite to delete every folder in it; or choose another --output");
}

Error ForeignFileError(const std::string& output, const std::string& name, std::string_view flag) {
  return FatalError(
      fmt::format("{} will not replace {}: it holds {}, which no job wrote", flag, output, name),
      "move that away, or choose another --output");
}

proto::Destination InspectLocalDestination(const proto::JobSpec& spec, const InputFiles& inputs) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::path(spec.client_folder()) / spec.output(), error);
  if (error)
    throw FatalError(SystemError(error.value(), "cannot write to " + spec.output()).what());
  if (spec.one_file() && (spec.output().ends_with('/') || fs::is_directory(path))) {
    throw FatalError(fmt::format("the output {} is a folder", spec.output()),
                     "--output names the one file to write");
  }
  if (!path.has_filename()) path = path.parent_path();

  proto::Destination destination;
  destination.set_path(path);
  destination.set_one_file(spec.one_file());
  destination.set_partitions(spec.partitions());
  const auto status = StatEntry(path);
  if (!status) return destination;
  if (spec.one_file() ? !S_ISREG(status->st_mode) : !S_ISDIR(status->st_mode)) {
    throw FatalError(fmt::format("the output {} exists, and is not a {}", spec.output(),
                                 spec.one_file() ? "file" : "folder"),
                     "choose another --output");
  }
  if (!spec.overwrite()) throw ExistingOutputError(spec.output(), destination);
  ExpectNoInputIn(path, inputs);
  if (!spec.one_file() && !KeepsOtherPartitions(destination)) ExpectOnlyJobOutput(path);
  destination.set_replaced_inode(status->st_ino);
  return destination;
}

void ExpectExchange(const fs::path& private_folder, const proto::Destination& destination) {
  const std::array folders = {private_folder / "a", private_folder / "b"};
  for (const fs::path& folder : folders) MakeFolder(folder, Disk::kOutput);
  if (Rename(folders[0], folders[1], RENAME_EXCHANGE) != EINVAL) return;
  throw FatalError(fmt::format("the file system of {} cannot exchange folders, as --overwrite does",
                               destination.path()),
                   "remove the old output, and run the job without --overwrite");
}

void RenameIntoPlace(const fs::path& output, const proto::Destination& destination) {
  const auto present = StatEntry(destination.path());
  const int error = present && present->st_ino == destination.replaced_inode()
                        ? Replace(output, destination)
                        : Create(output, destination);
  if (error == EEXIST || error == ENOTEMPTY) {
    throw FatalError(
        fmt::format("{} appeared while the job ran, and was left as it is", destination.path()),
        "choose another --output");
  }
  if (error != 0) FailOn(error, "commit", destination.path(), Disk::kOutput);
}

}  // namespace faro
