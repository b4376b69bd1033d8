#include "client/session/device_output.h"

#include <fcntl.h>

#include "common/errors/stated_limits.h"
#include "common/protocol/problem.h"

namespace faro {
namespace {

bool IsStdout(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

bool IsDevice(const std::string& path) {
  std::error_code error;
  return IsStdout(path) || fs::is_other(fs::status(path, error));
}

DeviceOutput::DeviceOutput(const proto::JobSpec& spec, const ReportStyle& style)
    : device_(IsDevice(spec.output()) ? spec.output() : "") {
  if (!IsStdout(device_)) return;
  if (style.json && device_ == "-")
    throw UsageError("--json and the output cannot share stdout", "add --output FILE");
  if (spec.output_format() == "parquet" && ::isatty(STDOUT_FILENO) != 0)
    throw UsageError("Parquet is not for a terminal", "add --output FILE");
  if ((::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
    throw FatalError("cannot write to stdout: it is closed", "add --output FILE");
}

void DeviceOutput::Redirect(Workspace& workspace, proto::JobSpec& spec) const {
  if (!IsWanted()) return;
  spec.set_output(workspace.Folder() / fs::path(device_).filename());
  spec.set_one_file(true);
  spec.set_no_sync(true);
}

void DeviceOutput::Collect(proto::JobStatus& status) {
  if (!IsWanted()) return;
  if (ExitStatusOf(status) == 0) file_ = File::Open(status.output());
  status.set_output(device_);
  if (status.has_problem()) BlameScratchDisk(*status.mutable_problem());
}

void DeviceOutput::Send() const {
  if (!file_) return;
  const Fd device(IsStdout(device_) ? ::dup(STDOUT_FILENO) : ::open(device_.c_str(), O_WRONLY));
  if (!device) throw SystemError(errno, "cannot open " + device_);
  std::vector<char> buffer(256 * kKiB);
  for (uint64_t offset = 0; const size_t got = file_->ReadAt(offset, buffer);) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(device.Get(), buffer.data(), got));
    if (written < 0 && errno == EPIPE) return;
    if (written < 0)
      FailOn(errno, "write to", IsStdout(device_) ? "stdout" : device_, Disk::kOutput);
    offset += static_cast<uint64_t>(written);
  }
}

}  // namespace faro
