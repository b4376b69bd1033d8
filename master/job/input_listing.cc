#include "master/job/input_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/objects/object_store.h"
#include "formats/storage/input_stream.h"
#include "formats/tables/partition_columns.h"
#include "master/job/glob.h"

namespace faro {
namespace {

bool IsHidden(const fs::path& path) {
  // A pattern that ends in a slash gives paths that do.
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
  return name.starts_with('_') || name.starts_with('.');
}

Error InnerFolderError(const std::string& folder) {
  return FatalError(fmt::format("the input folder holds the folder {}", folder),
                    "add --recursive to read it too, or name the files with a pattern");
}

class Lister {
 public:
  Lister(const proto::JobSpec& spec, size_t most_files) : spec_(spec), most_files_(most_files) {}

  void AddArgument(const std::string& argument) {
    if (IsObjectUrl(argument)) {
      AddObjects(NormalUrl(argument));
      return;
    }
    RefuseUrl("input", argument);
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
    for (const std::string& match : matches) Add(match);
  }

  void AddLabelled(const proto::LabelledInput& input) {
    const int first = files_.size();
    AddArgument(input.path());
    for (int i = first; i < files_.size(); ++i) files_[i].set_label(input.label());
  }

  InputFiles Take() { return std::move(files_); }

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
      ExpectRoomFor(1);
      files_.Add(IdentifyInput(path, status));
    } else {
      throw FatalError(
          fmt::format("the input {} is a pipe or a device, not a file", Shown(path)),
          "tasks read their input in parallel, and again after a failure: save it first");
    }
  }

  void AddFolder(const fs::path& folder, const struct stat& status) {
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
      ExpectRoomFor(names.size());
    }
    std::ranges::sort(names);
    open_folders_.push_back(identity);
    for (const std::string& name : names) Add(folder / name);
    open_folders_.pop_back();
  }

  // As on a disk, a name stands for itself if it can, and only then for a pattern.
  void AddObjects(const std::string& url) {
    if (reached_.emplace(BucketOf(url)).second) objects::Reach(url);
    const std::string_view key = KeyOf(url);
    if (!key.empty() && !key.ends_with('/')) {
      if (const objects::Object object = objects::Find(url); !object.etag.empty()) {
        AddObject(object);
        return;
      }
    }
    const std::string folder = WithoutEndSlashes(url);
    if (AddListed(folder + '/', [&](const std::string&) { return folder.size(); })) return;
    if (!IsPattern(key))
      throw FatalError(fmt::format("the input {} does not exist", url), "check its key");
    const size_t key_start = url.size() - key.size();
    const PathPattern pattern{std::string(key)};
    const auto matched = [&](const std::string& found) {
      const size_t size = pattern.MatchedSize(found.substr(key_start));
      return size == 0 || IsHidden(found.substr(0, key_start + size)) ? 0 : key_start + size;
    };
    if (!AddListed(url.substr(0, key_start + LiteralStart(key).size()), matched)) {
      throw FatalError(fmt::format("no file matches the input {}", url),
                       "patterns pass over names that start with _ or .");
    }
  }

  // `named` gives how much of an object's URL the user has named, as a file or as a folder, or 0.
  // Returns whether any was named. They come in the order that they would have on a disk.
  bool AddListed(const std::string& prefix,
                 const std::function<size_t(const std::string&)>& named) {
    bool is_named = false;
    // As paths, a//b and a/b are one, so the key itself comes last.
    std::map<std::tuple<std::string, fs::path, std::string>, objects::Object> found;
    objects::List(prefix, [&](const objects::Object& object) {
      const size_t size = named(object.url);
      if (size == 0) return;
      is_named = true;
      fs::path path = object.url.substr(0, size);
      const fs::path within = fs::path(object.url.substr(size)).relative_path();
      for (const fs::path& name : within) {
        path /= name;
        if (IsHidden(path)) return;
        if (path.native().size() < object.url.size() && !spec_.recursive() && !NamesColumn(path))
          throw InnerFolderError(path);
      }
      found[{object.url.substr(0, size), within, object.url}] = object;
      ExpectRoomFor(found.size());
    });
    for (const auto& [order, object] : found) AddObject(object);
    return is_named;
  }

  void AddObject(const objects::Object& object) {
    ExpectRoomFor(1);
    proto::InputFile& file = *files_.Add();
    file.set_path(object.url);
    file.set_size(object.size);
    file.set_etag(object.etag);
  }

  void ExpectRoomFor(size_t more) const {
    if (static_cast<size_t>(files_.size()) + more > most_files_) {
      throw FatalError(
          fmt::format("the input is over the limit of {}", Plural(most_files_, "file")),
          "concatenate small files, or run the job on a part of them");
    }
  }

  std::string Shown(const fs::path& path) const { return ShortPath(path, spec_.client_folder()); }

  const proto::JobSpec& spec_;
  size_t most_files_;
  InputFiles files_;
  std::set<std::string> reached_;  // Buckets.
  std::vector<std::pair<dev_t, ino_t>> open_folders_;
};

}  // namespace

uint64_t TotalSize(const InputFiles& files) {
  uint64_t total = 0;
  for (const proto::InputFile& file : files) total += file.size();
  return total;
}

void ExpectAllUnchanged(const InputFiles& files) {
  std::vector<std::string> urls;
  std::vector<std::string_view> etags;
  for (const proto::InputFile& file : files) {
    if (file.etag().empty()) {
      ExpectUnchanged(file);
    } else {
      urls.push_back(file.path());
      etags.push_back(file.etag());
    }
  }
  for (size_t i = 0; const objects::Object& now : objects::FindAll(urls)) {
    if (now.etag != etags[i++]) throw ChangedInputError(now.url, !now.etag.empty());
  }
}

bool AreAllUnchanged(const InputFiles& files) try {
  ExpectAllUnchanged(files);
  return true;
} catch (const Error& error) {
  if (error.kind == Error::Kind::kTransient) throw;
  return false;
}

void RefuseUrl(std::string_view role, std::string_view path) {
  const size_t colon = path.find("://");
  if (colon == std::string_view::npos || path.find('/') < colon) return;
  throw UsageError(fmt::format("the {} {} has the scheme {}:, and Faro has only s3: and s3a:", role,
                               path, path.substr(0, colon)),
                   "give such a URL, or a path on a local or mounted file system");
}

InputFiles ListInputs(const proto::JobSpec& spec, size_t most_files) {
  Lister lister(spec, most_files);
  for (const std::string& argument : spec.inputs()) lister.AddArgument(argument);
  for (const proto::LabelledInput& input : spec.labelled_inputs()) lister.AddLabelled(input);
  return lister.Take();
}

}  // namespace faro
