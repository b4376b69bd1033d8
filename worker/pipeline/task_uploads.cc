#include "worker/pipeline/task_uploads.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/protocol/attempt_name.h"
#include "formats/objects/object_store.h"

namespace faro {

fs::path OutputFolderOf(const proto::TaskSpec& task) {
  if (task.object_stage().empty()) return task.output_folder();
  fs::create_directories(task.scratch_folder());
  return fs::path(task.scratch_folder()) / "output";
}

void UploadOutput(const proto::TaskSpec& task, const std::function<void()>& on_progress,
                  proto::TaskResult& result) {
  if (task.object_stage().empty() || result.files() == 0) return;
  const fs::path folder = OutputFolderOf(task);
  const auto is_output = [&](const fs::path& name) {
    return !task.object_output().empty() && *name.begin() != kStepRecordsFolder;
  };
  std::vector<std::string> urls;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(folder);
    urls.push_back(is_output(name)
                       ? fs::path(task.object_output()) / name
                       : fs::path(task.object_folder()) / name.parent_path() /
                             fmt::format("{}-{}", task.attempt(), name.filename().native()));
    proto::Upload& upload = *result.add_uploads();
    upload.set_name(name);
    upload.set_url(urls.back());
    upload.set_size(entry.file_size());
  }
  for (int i = 0; objects::Upload & sent : objects::BeginUploads(urls, task.object_stage())) {
    proto::Upload& upload = *result.mutable_uploads(i++);
    objects::Send(folder / upload.name(), sent, on_progress);
    if (is_output(upload.name())) {
      upload.set_mark(sent.mark);
      upload.set_id(sent.id);
      upload.mutable_part_etags()->Add(sent.part_etags.begin(), sent.part_etags.end());
    } else {
      upload.set_etag(objects::Complete({sent}).at(0));
      if (upload.etag().empty()) throw TransientError("the upload to " + sent.url + " was aborted");
    }
  }
  RemoveTree(folder);
}

}  // namespace faro
