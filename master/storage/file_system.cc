#include "master/storage/file_system.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/files/object_url.h"

namespace faro {

const FileSystem& FileSystem::Of(std::string_view path, std::string_view role) {
  if (IsObjectUrl(path)) return S3FileSystem();
  const size_t colon = path.find("://");
  if (colon == std::string_view::npos || path.find('/') < colon) return LocalFileSystem();
  throw UsageError(fmt::format("the {} {} has the scheme {}:, and Faro has only s3: and s3a:", role,
                               path, path.substr(0, colon)),
                   "give such a URL, or a path on a local or mounted file system");
}

const FileSystem& FileSystem::OfStage(const proto::AcceptedJob& job) {
  const std::string& stage = job.spec().object_stage();
  return Of(stage.empty() ? job.destination().path() : stage, "output");
}

}  // namespace faro
