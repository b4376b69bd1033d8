#include "master/job/admission.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "master/storage/file_system.h"

namespace faro {
namespace {

void CopyFile(const fs::path& from, const fs::path& to, Disk disk, bool sync) {
  std::error_code error;
  fs::copy_file(from, to, error);
  if (error) FailOn(error.value(), fmt::format("copy {} to", from.string()), to, disk);
  if (sync) SyncPath(to);
}

struct Capturing {
  const fs::path& job_folder;
  Disk disk;
  bool sync;
};

// Follows links, so that nothing captured can change later.
void CopyTree(const fs::path& from, const fs::path& to, const Capturing& capturing) {
  if (fs::is_regular_file(from)) {
    CopyFile(from, to, capturing.disk, capturing.sync);
    return;
  }
  if (!fs::is_directory(from) || fs::equivalent(from, capturing.job_folder)) {
    throw FatalError(fmt::format("cannot take {} as a side file", from.string()),
                     "give files, or folders of files that do not hold Faro's own");
  }
  MakeFolder(to, capturing.disk);
  for (const auto& entry : fs::directory_iterator(from)) {
    CopyTree(entry, to / entry.path().filename(), capturing);
  }
  if (capturing.sync) SyncPath(to);
}

}  // namespace

proto::AcceptedJob Inspect(JobId id, const proto::JobSpec& spec, uint32_t workers) {
  if (spec.reducers() < 0 || spec.reducers() > kMaxReducers) {
    throw UsageError(fmt::format("--reducers must be from 0 to {}", FormatCount(kMaxReducers)));
  }
  proto::AcceptedJob job;
  job.set_id(id);
  *job.mutable_spec() = spec;
  const InputFiles& inputs = *job.mutable_inputs() = ListInputs(spec);
  *job.mutable_destination() =
      FileSystem::Of(spec.output(), "output").InspectDestination(spec, inputs);
  job.set_workers(workers);
  return job;
}

void Capture(const proto::JobSpec& spec, const fs::path& job_folder, Disk disk, bool sync) {
  const fs::path files = CapturedFiles(job_folder);
  for (const fs::path& folder : {job_folder.parent_path(), job_folder, files})
    MakeFolder(folder, disk);
  CopyFile(spec.library(), CapturedLibrary(job_folder), disk, sync);
  for (const proto::SideFile& side_file : spec.side_files()) {
    const fs::path from = fs::path(spec.client_folder()) / side_file.path();
    const fs::path name = side_file.name().empty()
                              ? (from / "").lexically_normal().parent_path().filename()
                              : fs::path(side_file.name());
    std::error_code error;
    if (!fs::exists(from, error)) {
      throw FatalError(
          fmt::format("the side file {} does not exist", side_file.path()),
          fmt::format("check the path; a relative one starts from {}", spec.client_folder()));
    }
    if (name != name.filename() || name.empty() || name == "." || name == "..") {
      throw UsageError(fmt::format("a side file cannot be named {}", ShellQuote(name.string())));
    }
    if (StatEntry(files / name)) {
      throw UsageError(fmt::format("two side files are named {}", name.string()),
                       "tasks find them by name alone, so rename one");
    }
    CopyTree(from, files / name, {job_folder, disk, sync});
  }
  if (!sync) return;
  for (const fs::path& folder : {files, job_folder, job_folder.parent_path()}) SyncPath(folder);
}

}  // namespace faro
