#include "master/storage/object_stage.h"

#include <fmt/format.h>

#include <map>

#include "common/connections/token.h"
#include "common/protocol/attempt_name.h"
#include "formats/objects/object_store.h"
#include "formats/objects/stored_file.h"
#include "master/storage/object_destination.h"

namespace faro {
namespace {

bool HoldsRecords(const proto::Upload& upload) {
  return fs::path(upload.name()).parent_path() == kStepRecordsFolder;
}

proto::InputFile AsInput(const proto::Upload& upload) {
  proto::InputFile file;
  file.set_path(upload.url());
  file.set_size(upload.size());
  file.set_etag(upload.etag());
  return file;
}

void RemoveObjectsIn(const std::string& folder) {
  std::vector<std::string> urls;
  objects::List(folder + '/', [&](const objects::Object& object) {
    if (object.url != folder + ObjectLease::kName) urls.push_back(object.url);
  });
  objects::Remove(urls);
}

// Of all but its lock. The record of a commit goes first, since it is of no use without its
// uploads. `done` is that commit, if it has been carried out.
void EmptyStage(const std::string& stage, const std::string& output,
                const proto::ObjectCommit& done = {}) {
  if (IsObjectUrl(output)) ForgetCommit(output);
  std::set<std::string> completed;
  for (const proto::Upload& upload : done.uploads()) {
    if (done.state() == proto::ObjectCommit::DONE) completed.insert(upload.id());
  }
  objects::AbortUploads(stage, output, completed);
  RemoveObjectsIn(stage);
}

// The stages of outputs on a disk have names that no later job would come upon.
void SweepStagesIn(const std::string& folder) {
  std::vector<std::string> stages;
  objects::List(folder + '/', [&](const objects::Object& object) {
    const std::string stage = fs::path(object.url).parent_path();
    if (object.url == stage + ObjectLease::kName && fs::path(stage).parent_path() == folder)
      stages.push_back(stage);
  });
  for (const std::string& stage : stages) {
    if (!ObjectLease::IsAbandoned(stage)) continue;
    EmptyStage(stage, "");
    objects::Remove({stage + ObjectLease::kName});
  }
}

void Download(const proto::Upload& upload, const fs::path& path, Disk disk,
              const Checkpoint& checkpoint) {
  std::error_code ignored;  // Creating the file then fails, and says why.
  fs::create_directories(path.parent_path(), ignored);
  File file = File::Create(path, disk);
  const File object = OpenStored(objects::Object{upload.url(), upload.size(), upload.etag()});
  std::vector<char> buffer(kMiB);
  for (uint64_t offset = 0; offset < upload.size(); offset += buffer.size()) {
    checkpoint();
    file.Write({buffer.data(), object.ReadAt(offset, buffer)});
  }
}

Error AbortedError(const std::string& output) {
  return FatalError(fmt::format("cannot commit {}: an upload to it was aborted", output),
                    "run the job again, and let no lifecycle rule abort uploads that young");
}

}  // namespace

bool ObjectStage::IsFor(const proto::AcceptedJob& job) {
  return IsObjectUrl(job.destination().path()) || !job.spec().object_stage().empty();
}

bool ObjectStage::IsForDisk() const { return !IsObjectUrl(destination_.path()); }

ObjectStage::ObjectStage(const proto::AcceptedJob& job, const fs::path& folder)
    : destination_(job.destination()), folder_(folder), run_(RandomHex(8)) {
  const std::string stages =
      IsForDisk() ? NormalUrl(job.spec().object_stage() + "/.faro-stages") : "";
  url_ = IsForDisk() ? stages + '/' + run_ : ObjectStageOf(destination_.path());
  RemoveTree(folder_);
  MakeFolder(folder_, Disk::kScratch);
  try {
    if (IsForDisk()) {
      local_ = std::make_unique<FolderStage>(destination_, "");
      ClaimForDisk();
      SweepStagesIn(stages);
      return;
    }
    lease_.emplace(url_, destination_.path());
    FinishOthersCommit();
    EmptyStage(url_, destination_.path());
    ExpectRoomForObjects(destination_);
    if (!destination_.one_file()) return;
    proto::Destination joined;
    joined.set_path(folder_ / "joined");
    joined.set_one_file(true);
    local_ = std::make_unique<FolderStage>(joined, "");
  } catch (const std::exception&) {
    Remove();
    throw;
  }
}

void ObjectStage::ClaimForDisk() try {
  objects::Reach(url_);
  lease_.emplace(url_, destination_.path());
} catch (Error& error) {
  error.hint =
      "executors leave the output on S3: give --spark-stage a folder that you can write to";
  throw;
}

void ObjectStage::FinishOthersCommit() {
  is_in_commit_ = true;
  auto commit = FindCommit(destination_.path());
  if (commit && commit->state() == proto::ObjectCommit::BEGUN)
    CarryOut(destination_.path(), *commit);
  is_in_commit_ = false;
}

std::string ObjectStage::StepUrl(uint32_t step) const {
  return fmt::format("{}/{}/{}{}", url_, run_, kStepFolderPrefix, step + 1);
}

void ObjectStage::Direct(proto::TaskSpec& task) const {
  task.set_object_stage(url_);
  task.set_object_folder(StepUrl(task.step()));
  if (!local_) task.set_object_output(destination_.path());
  task.set_no_sync(true);
  task.set_keeps_steps(false);
}

// Leaves out their records for the next step.
std::vector<OutputStage::Written> ObjectStage::Fetch(std::vector<Written> tasks,
                                                     const Checkpoint& checkpoint) const {
  for (Written& task : tasks) {
    task.files -= std::erase_if(task.uploads, HoldsRecords);
    for (const proto::Upload& upload : task.uploads) {
      Download(upload, local_->AttemptFolder(task.attempt) / upload.name(),
               IsForDisk() ? Disk::kOutput : Disk::kScratch, checkpoint);
    }
  }
  return tasks;
}

InputFiles ObjectStage::GatherStep(uint32_t step, const std::vector<Written>& tasks,
                                   bool /*sync*/) {
  std::map<std::string_view, const proto::Upload*> records;
  for (const Written& task : tasks) {
    for (const proto::Upload& upload : task.uploads) {
      if (HoldsRecords(upload)) {
        records[upload.name()] = &upload;
      } else if (!local_) {
        *commit_.add_uploads() = upload;
      }
    }
  }
  if (local_) local_->GatherStep(step, Fetch(tasks, [] {}), false);
  InputFiles files;
  for (const auto& [name, upload] : records) *files.Add() = AsInput(*upload);
  return files;
}

void ObjectStage::RemoveRecordsOf(uint32_t step) const {
  RemoveObjectsIn(StepUrl(step) + '/' + kStepRecordsFolder);
}

bool ObjectStage::Holds(const Result& result) const {
  InputFiles objects;
  for (const Written& task : result.tasks) {
    for (const proto::Upload& upload : task.uploads) {
      if (!upload.etag().empty()) *objects.Add() = AsInput(upload);
    }
  }
  return AreAllUnchanged(objects) &&
         (!local_ || local_->Holds({{}, result.earlier_steps, result.earlier_named_files}));
}

void ObjectStage::SendJoined(const Checkpoint& checkpoint) {
  local_->Publish(false);
  objects::Upload sent = objects::BeginUploads({destination_.path()}, url_).at(0);
  objects::Send(folder_ / "joined", sent, checkpoint);
  proto::Upload& upload = *commit_.add_uploads();
  upload.set_url(sent.url);
  upload.set_mark(sent.mark);
  upload.set_id(sent.id);
  upload.mutable_part_etags()->Add(sent.part_etags.begin(), sent.part_etags.end());
}

OutputStage::Assembled ObjectStage::Assemble(const Result& result, bool sync,
                                             const Checkpoint& checkpoint) {
  const auto& [tasks, earlier_steps, earlier_named_files] = result;
  if (local_) {
    const Assembled assembled = local_->Assemble(
        {Fetch(tasks, checkpoint), earlier_steps, earlier_named_files}, false, checkpoint);
    if (IsForDisk() && sync) SyncFileSystem(local_->Folder());
    if (IsForDisk()) return assembled;
    SendJoined(checkpoint);
  } else {
    const uint64_t named_files = earlier_named_files + CountNamedFiles(tasks);
    for (const Written& task : tasks) {
      for (const proto::Upload& upload : task.uploads) {
        if (fs::path(upload.name()).has_parent_path() || KeepsMainPart(task, named_files))
          *commit_.add_uploads() = upload;
      }
    }
  }
  commit_.set_id(std::stoull(run_, nullptr, 16));
  commit_.set_one_file(destination_.one_file());
  commit_.set_keeps_other_partitions(KeepsOtherPartitions(destination_));
  ExpectLease();
  ExpectRoomForObjects(destination_, commit_);
  SaveCommit(destination_.path(), commit_, proto::ObjectCommit::PLANNED);
  return {commit_.id(), static_cast<uint64_t>(commit_.uploads_size())};
}

void ObjectStage::ExpectLease() {
  if (lease_->Renew()) return;
  throw FatalError(
      fmt::format("another job took over {} while this one was silent", destination_.path()),
      "choose another --output");
}

void ObjectStage::Publish(bool sync) {
  if (IsForDisk()) {
    local_->Publish(sync);
    return;
  }
  is_in_commit_ = true;
  bool is_done = false;
  try {
    is_done = CarryOut(destination_.path(), commit_);
  } catch (Error& error) {
    error.hint = "the commit is half done; the next job with this --output finishes it";
    throw;
  }
  is_in_commit_ = false;
  if (!is_done) throw AbortedError(destination_.path());
}

void ObjectStage::Remove() noexcept {
  if (local_) local_->Remove();
  try {
    if (lease_ && lease_->Renew()) {
      if (!is_in_commit_) EmptyStage(url_, destination_.path(), commit_);
      lease_->Release();
    }
    lease_.reset();
  } catch (const std::exception&) {
    lease_.reset();  // The next job sweeps what is left.
  }
}

void ObjectStage::FinishCommit(const std::string& output, uint64_t id) {
  ObjectLease lease(ObjectStageOf(output), output);
  auto commit = FindCommit(output);
  if (!commit || commit->id() != id) {
    lease.Release();
    throw FatalError(
        fmt::format("the master died in the commit, and since then another job has had {}", output),
        "submit the job again");
  }
  const bool is_done = commit->state() == proto::ObjectCommit::DONE || CarryOut(output, *commit);
  EmptyStage(ObjectStageOf(output), output, *commit);
  lease.Release();
  if (!is_done) throw AbortedError(output);
}

}  // namespace faro
