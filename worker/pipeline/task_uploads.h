// Sends what an attempt has written to S3, if that is where its job's stage is.
#pragma once

#include <functional>

#include "common/files/file.h"
#include "proto/task.pb.h"

namespace faro {

// Where the attempt writes: in the stage, or in its scratch folder until it uploads.
fs::path OutputFolderOf(const proto::TaskSpec& task);

// Adds the uploads to the result, and removes their files. Throws Error.
void UploadOutput(const proto::TaskSpec& task, const std::function<void()>& on_progress,
                  proto::TaskResult& result);

}  // namespace faro
