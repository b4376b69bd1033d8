#include "master/storage/object_destination.h"

#include <fmt/format.h>

#include <set>

#include "formats/objects/object_store.h"
#include "master/storage/destination.h"
#include "master/storage/partitions.h"

namespace faro {
namespace {

// A release that knows only the first would remove the partitions that a commit keeps.
uint32_t VersionFor(const proto::ObjectCommit& commit) {
  return commit.keeps_other_partitions() ? 2 : 1;
}

WrittenPartitions PartitionsIn(const proto::ObjectCommit& commit) {
  WrittenPartitions written;
  for (const proto::Upload& upload : commit.uploads()) written.AddFile(upload.name());
  return written;
}

std::string CommitUrl(const std::string& output) { return ObjectStageOf(output) + "/commit"; }

bool IsPart(const std::string& url) { return IsPartName(fs::path(url).filename().native()); }

}  // namespace

proto::Destination InspectObjectDestination(const proto::JobSpec& spec, const InputFiles& inputs) {
  const std::string output = WithoutEndSlashes(NormalUrl(spec.output()));
  if (!IsObjectUrl(output) || KeyOf(output).empty() ||
      (spec.one_file() && spec.output().ends_with('/'))) {
    throw UsageError(fmt::format("the output {} has no name of its own", spec.output()),
                     "give one such as s3://bucket/result");
  }
  objects::Reach(output);
  proto::Destination destination;
  destination.set_path(output);
  destination.set_one_file(spec.one_file());
  destination.set_replaces_objects(spec.overwrite());
  destination.set_partitions(spec.partitions());
  // The stage looks again, once it has finished any commit that was cut short.
  if (const auto commit = FindCommit(output);
      !commit || commit->state() != proto::ObjectCommit::BEGUN)
    ExpectRoomForObjects(destination);
  for (const proto::InputFile& input : inputs) {
    if (!IsAtOrBelow(input.path(), output)) continue;
    throw FatalError(
        fmt::format("--overwrite will not replace {}: it holds the input {}", output, input.path()),
        "choose another --output");
  }
  return destination;
}

void ExpectRoomForObjects(const proto::Destination& destination,
                          const proto::ObjectCommit& commit) {
  const std::string& output = destination.path();
  const auto expect = [&](bool is_one_file) {
    if (is_one_file != destination.one_file()) {
      throw FatalError(fmt::format("the output {} exists, and is not a {}", output,
                                   is_one_file ? "folder" : "file"),
                       "choose another --output");
    }
    if (!destination.replaces_objects()) throw ExistingOutputError(output, destination);
  };
  if (!objects::Find(output).etag.empty()) expect(true);
  // As on a disk, a folder that holds the outputs of several jobs must not pass for one.
  bool is_committed = false;
  std::string inner;
  const WrittenPartitions written = PartitionsIn(commit);
  objects::List(output + '/', [&](const objects::Object& object) {
    expect(false);
    const std::string name = object.url.substr(output.size() + 1);
    if (KeepsOtherPartitions(destination)) {
      written.ExpectRoomBeside(name, output);
    } else if (name == kSuccessMarker) {
      is_committed = true;
    } else if (!IsPart(name)) {
      throw ForeignFileError(output, name);
    } else if (name.find('/') != std::string::npos) {
      inner = name;
    }
  });
  if (!is_committed && !inner.empty()) throw ForeignFileError(output, inner);
}

std::string ObjectStageOf(const std::string& output) {
  const size_t name = output.rfind('/') + 1;
  return fmt::format("{}.{}.faro-stage", output.substr(0, name), output.substr(name));
}

void SaveCommit(const std::string& output, proto::ObjectCommit& commit,
                proto::ObjectCommit::State state) {
  commit.set_version(VersionFor(commit));
  commit.set_state(state);
  objects::Put({CommitUrl(output), commit.SerializeAsString()});
}

void ForgetCommit(const std::string& output) { objects::Remove({CommitUrl(output)}); }

std::optional<proto::ObjectCommit> FindCommit(const std::string& output) {
  const objects::Object record = objects::Find(CommitUrl(output));
  if (record.size == 0) return std::nullopt;
  proto::ObjectCommit commit;
  const auto is_in_output = [&](const proto::Upload& upload) {
    return IsAtOrBelow(upload.url(), output);
  };
  if (!commit.ParseFromString(objects::Get({record, 0, record.size})) ||
      commit.version() != VersionFor(commit) ||
      !std::ranges::all_of(commit.uploads(), is_in_output)) {
    throw FatalError(fmt::format("{} is damaged, or from a later release of Faro", record.url),
                     "run that release, or remove it and the output beside it");
  }
  return commit;
}

bool CarryOut(const std::string& output, proto::ObjectCommit& commit) {
  SaveCommit(output, commit, proto::ObjectCommit::BEGUN);
  const std::string marker = fmt::format("{}/{}", output, kSuccessMarker);
  if (!commit.one_file()) objects::Remove({marker});
  std::vector<objects::Upload> uploads;
  std::set<std::string_view> keys;
  for (const proto::Upload& upload : commit.uploads()) {
    uploads.push_back({upload.url(),
                       upload.mark(),
                       upload.id(),
                       {upload.part_etags().begin(), upload.part_etags().end()}});
    keys.insert(KeyOf(upload.url()));
  }
  if (std::ranges::count(objects::Complete(uploads), "") != 0) return false;
  if (!commit.one_file()) {
    std::vector<std::string> older;
    const WrittenPartitions written = PartitionsIn(commit);
    objects::List(output + '/', [&](const objects::Object& object) {
      if (commit.keeps_other_partitions() && !written.Replace(object.url.substr(output.size() + 1)))
        return;
      if (IsPart(object.url) && !keys.contains(KeyOf(object.url))) older.push_back(object.url);
    });
    objects::Remove(older);
    objects::Put({marker});
  }
  SaveCommit(output, commit, proto::ObjectCommit::DONE);
  return true;
}

}  // namespace faro
