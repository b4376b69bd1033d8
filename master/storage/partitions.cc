#include "master/storage/partitions.h"

#include <fmt/format.h>

#include "master/storage/destination.h"

namespace faro {
namespace {

// As in "day, hour".
std::string ColumnsOfFolders(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& each : folder)
    names.push_back(each.native().substr(0, each.native().find('=')));
  return names.empty() ? "no column" : fmt::to_string(fmt::join(names, ", "));
}

// As readers of such folders have it.
bool IsBesideTheData(const fs::path& file) {
  return std::ranges::any_of(file, [](const fs::path& name) {
    return name.native().starts_with('.') ||
           (name.native().starts_with('_') && name.native().find('=') == std::string::npos);
  });
}

}  // namespace

void WrittenPartitions::ExpectRoomBeside(const fs::path& old_file,
                                         const std::string& output) const {
  if (Replace(old_file) && !IsPartName(old_file.filename().native()))
    throw ForeignFileError(output, old_file, "--overwrite-partitions");
  const bool holds_rows =
      old_file.has_parent_path() ? !IsBesideTheData(old_file) : IsPartName(old_file.native());
  if (folders_.empty() || !holds_rows) return;
  const std::string theirs = ColumnsOfFolders(old_file.parent_path());
  const std::string ours = ColumnsOfFolders(*folders_.begin());
  if (theirs == ours) return;
  throw FatalError(fmt::format("{} is partitioned by {}, as {} shows, and this job's output by {}",
                               output, theirs, old_file.string(), ours),
                   "give the same --partition-by, or choose another --output");
}

bool LinkOtherPartitions(const fs::path& old_output, const fs::path& new_output) {
  WrittenPartitions written;
  for (const auto& entry : fs::recursive_directory_iterator(new_output)) {
    if (entry.is_symlink() || entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(new_output);
    std::error_code is_not_there;
    if (!fs::equivalent(entry, old_output / name, is_not_there)) written.AddFile(name);
  }
  bool has_linked = false;
  for (const auto& entry : fs::recursive_directory_iterator(old_output)) {
    const fs::path name = entry.path().lexically_relative(old_output);
    const fs::path copy = new_output / name;
    const bool is_folder = entry.is_directory() && !entry.is_symlink();
    if (!is_folder) written.ExpectRoomBeside(entry.is_directory() ? name / "" : name, old_output);
    if ((!is_folder && written.Replace(name)) || StatEntry(copy)) continue;
    std::error_code error;
    if (is_folder) {
      fs::create_directory(copy, entry, error);
    } else {
      fs::create_hard_link(entry, copy, error);
    }
    if (error) FailOn(error.value(), "keep, with a hard link,", entry.path(), Disk::kOutput);
    has_linked = true;
  }
  return has_linked;
}

}  // namespace faro
