#include "common/protocol/input_file.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/protocol/attempt_name.h"

namespace faro {

proto::InputFile IdentifyInput(const fs::path& path, const struct stat& status) {
  proto::InputFile input;
  input.set_path(path.string());
  input.set_size(static_cast<uint64_t>(status.st_size));
  input.set_modified_ns(status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
  input.set_inode(status.st_ino);
  return input;
}

Error ChangedInputError(const std::string& path, bool exists) {
  return FatalError(
      fmt::format("the input {} {} during the job", path, exists ? "changed" : "vanished"),
      "run the job again once nothing is writing to it");
}

void ExpectUnchanged(const proto::InputFile& input) {
  struct stat status{};
  const bool exists = ::stat(input.path().c_str(), &status) == 0;
  const proto::InputFile now = IdentifyInput({}, status);
  if (!exists || now.size() != input.size() || now.modified_ns() != input.modified_ns() ||
      now.inode() != input.inode()) {
    throw ChangedInputError(input.path(), exists);
  }
}

std::string ShownPath(const proto::JobSpec& spec, const std::string& path) {
  if (const fs::path folder = fs::path(path).parent_path();
      folder.filename() == kStepRecordsFolder) {
    const std::string step = folder.parent_path().filename();
    if (step.starts_with(kStepFolderPrefix))
      return "the result of step " + step.substr(kStepFolderPrefix.size());
  }
  const auto copy = std::ranges::find(spec.copies(), path, &proto::InputCopy::path);
  return copy != spec.copies().end() ? copy->name() : ShortPath(path, spec.client_folder());
}

void ShowOriginals(const proto::JobSpec& spec, proto::Problem& problem) {
  for (std::string* text :
       {problem.mutable_message(), problem.mutable_hint(), problem.mutable_input()}) {
    for (const proto::InputCopy& copy : spec.copies()) {
      const size_t at = text->find(copy.path());
      if (at != std::string::npos) text->replace(at, copy.path().size(), copy.name());
    }
  }
}

}  // namespace faro
