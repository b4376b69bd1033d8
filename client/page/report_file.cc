#include "client/page/report_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "client/page/document.h"
#include "client/report/report.h"

namespace faro {
namespace {

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool IsWithin(const std::string& path, const std::string& folder) {
  const fs::path inner = Resolved(path);
  const fs::path outer = Resolved(folder);
  return !outer.empty() && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

bool IsEmptyOrAReport(const std::string& path) {
  std::string start(kPageSignature.size(), '\0');
  return File::Open(path).ReadAt(0, start) == 0 || start == kPageSignature;
}

void ExpectWritable(const std::string& option, const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) {
    throw UsageError(fmt::format("{} takes a file, and {} is a folder", option, path),
                     "name a file, such as report.html");
  }
  const fs::path target =
      fs::exists(status) ? fs::path(path) : fs::absolute(path).parent_path() / "";
  if (::access(target.c_str(), W_OK) != 0) {
    const int error = errno;
    throw UsageError(SystemError(error, "cannot write the report " + path).what(),
                     fmt::format("give {} a file in a folder that you can write to", option));
  }
  if (fs::is_regular_file(status) && !IsEmptyOrAReport(path)) {
    throw UsageError(fmt::format("{} exists, and is not one of Faro's reports", path),
                     fmt::format("remove it, or give {} another name", option));
  }
}

}  // namespace

Option ReportFileOption() { return {"--report", "FILE", "Write the job's page as one HTML file"}; }

ReportFile::ReportFile(const std::string& option, const std::optional<std::string>& path,
                       const std::string& output)
    : path_(path) {
  if (!path || *path == "-") return;
  if (path->empty()) throw UsageError(option + " is empty");
  if (!output.empty() && IsWithin(*path, output)) {
    throw UsageError(fmt::format("the report {} would be written into the job's output", *path),
                     fmt::format("give {} a file beside {}", option, output));
  }
  ExpectWritable(option, *path);
}

ReportFile::ReportFile(const Arguments& arguments, const std::string& output)
    : ReportFile("--report", arguments.Text("--report"), output) {
  if (path_ == "-") throw UsageError("--report takes a file, since stdout is for the result");
}

void ReportFile::WriteFailure(const Arguments& arguments, const proto::JobStatus& failure) noexcept
    try {
  const std::vector<std::string> outputs =
      arguments.All(arguments.Has("-output") ? "-output" : "--output");
  ReportFile(arguments, outputs.empty() ? "" : outputs.back()).Write(failure);
} catch (const std::exception&) {
  return;  // It is no report, or cannot be written, and the failure is what the user has to see.
}

void ReportFile::Collect(Channel& master, const proto::JobStatus& status) {
  if (path_) timeline_ = AskForView(master, status.id()).timeline();
}

void ReportFile::Write(const proto::JobStatus& status, std::string_view trace) const {
  if (!path_) return;
  proto::JobView view;
  *view.mutable_status() = status;
  view.set_timeline(timeline_);
  WriteView(view, trace);
}

void ReportFile::WriteView(const proto::JobView& view, std::string_view trace) const {
  if (!path_) return;
  const std::string document = PageDocument(AsJson(view), trace);
  if (*path_ == "-") {
    PrintToStdout(document);
    return;
  }
  // In place, so that a link, a pipe or a device works as it does for a shell's ">".
  std::ofstream file(*path_, std::ios::binary);
  if (file << document << std::flush) return;
  const int error = errno;
  throw SystemError(error, "cannot write the report " + *path_);
}

}  // namespace faro
