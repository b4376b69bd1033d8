// Objects on S3.
#include <fmt/format.h>

#include <map>

#include "common/errors/error.h"
#include "formats/objects/object_store.h"
#include "formats/tables/partition_columns.h"
#include "master/storage/file_system.h"
#include "master/storage/glob.h"
#include "master/storage/lake_tables.h"
#include "master/storage/object_destination.h"
#include "master/storage/object_stage.h"

namespace faro {
namespace {

// A user who may list the data need not be allowed to list what is beside it.
bool PrefixHolds(const fs::path& folder, std::string_view ending) {
  bool holds = false;
  try {
    objects::List(folder.string() + '/', [&](const objects::Object& object) {
      holds = holds || object.url.ends_with(ending);
    });
  } catch (const Error& error) {
    if (error.kind == Error::Kind::kTransient) throw;
  }
  return holds;
}

class ObjectLister {
 public:
  explicit ObjectLister(InputListing& listing) : listing_(listing) {}

  // As on a disk, a name stands for itself if it can, and only then for a pattern.
  void AddObjects(const std::string& url) {
    if (listing_.IsFirstOf(std::string(BucketOf(url)))) objects::Reach(url);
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

 private:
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
      RefuseLogOfLake(object.url, size);
      is_named = true;
      fs::path path = object.url.substr(0, size);
      const fs::path within = fs::path(object.url.substr(size)).relative_path();
      for (const fs::path& name : within) {
        path /= name;
        if (IsHidden(path)) return;
        if (path.native().size() < object.url.size() && !listing_.Spec().recursive() &&
            !NamesColumn(path))
          throw InnerFolderError(path);
      }
      found[{object.url.substr(0, size), within, object.url}] = object;
      listing_.ExpectRoomFor(found.size());
    });
    for (const auto& [order, object] : found) {
      if (object.url.ends_with(".parquet") && !std::exchange(has_parquet_, true)) {
        if (const auto table = LakeTableAround(fs::path(object.url).parent_path(), PrefixHolds))
          throw table->Refusal(table->folder);
      }
      AddObject(object);
    }
    return is_named;
  }

  // `named` is how much of the URL the user has named. A log that is named itself is only files.
  static void RefuseLogOfLake(const std::string& url, size_t named) {
    for (size_t slash = url.find('/', named); slash != std::string::npos;
         slash = url.find('/', slash + 1)) {
      const auto table =
          LakeTableAt(url.substr(0, slash), [&](const fs::path& folder, std::string_view ending) {
            return url.starts_with(folder.string() + '/') && url.ends_with(ending);
          });
      if (table) throw table->Refusal(table->folder);
    }
  }

  void AddObject(const objects::Object& object) {
    proto::InputFile file;
    file.set_path(object.url);
    file.set_size(object.size);
    file.set_etag(object.etag);
    listing_.Add(std::move(file));
  }

  InputListing& listing_;
  bool has_parquet_ = false;  // The first such file stands for its argument's.
};

class Objects final : public FileSystem {
 public:
  void List(const std::string& argument, InputListing& listing) const override {
    ObjectLister(listing).AddObjects(NormalUrl(argument));
  }

  bool MayBeFolder(const proto::JobSpec& /*spec*/, const std::string& /*argument*/) const override {
    return true;
  }

  proto::Destination InspectDestination(const proto::JobSpec& spec,
                                        const InputFiles& inputs) const override {
    return InspectObjectDestination(spec, inputs);
  }

  std::unique_ptr<OutputStage> OpenStage(const proto::AcceptedJob& job, const fs::path& job_folder,
                                         const fs::path& /*claim*/,
                                         uint32_t /*kept_steps*/) const override {
    return std::make_unique<ObjectStage>(job, job_folder / "stage");
  }

  fs::path LocalStage(const proto::Destination& /*destination*/) const override { return {}; }

  // A stage is emptied when it is opened.
  bool KeepsSteps(const proto::Destination& /*destination*/, uint32_t /*steps*/,
                  uint64_t /*named_files*/) const override {
    return false;
  }

  void FinishCommit(const proto::Destination& destination, uint64_t output_id) const override {
    ObjectStage::FinishCommit(destination.path(), output_id);
  }
};

}  // namespace

const FileSystem& S3FileSystem() {
  static const Objects kObjects;
  return kObjects;
}

}  // namespace faro
