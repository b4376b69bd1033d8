// A path may be the URL of an object on S3, or of the "folder" of all the objects below it.
#pragma once

#include <filesystem>
#include <string_view>

namespace faro {

inline bool IsObjectUrl(std::string_view path) {
  return path.starts_with("s3://") || path.starts_with("s3a://");
}

// Both take a URL. Nothing in one is escaped.
inline std::string_view BucketOf(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  return url.substr(0, url.find('/'));
}

inline std::string_view KeyOf(std::string_view url) {
  const size_t slash = url.find('/', url.find("://") + 3);
  return slash == std::string_view::npos ? "" : url.substr(slash + 1);
}

inline std::string WithoutEndSlashes(std::string_view url) {
  return std::string(url.substr(0, url.find_last_not_of('/') + 1));
}

inline bool IsAtOrBelow(std::string_view url, std::string_view folder) {
  return IsObjectUrl(url) && IsObjectUrl(folder) && BucketOf(url) == BucketOf(folder) &&
         (std::string(KeyOf(url)) + '/').starts_with(std::string(KeyOf(folder)) + '/');
}

// Reads a URL that a user wrote as a path on a disk is read: s3://b/p//q/./r/.. is s3://b/p/q/.
// Stores disagree on whether those are one place, and some differ from request to request.
inline std::string NormalUrl(std::string_view url) {
  const std::string_view bucket = BucketOf(url);
  const std::filesystem::path key = '/' + std::string(KeyOf(url));
  return std::string(url.data(), bucket.data() + bucket.size()) + '/' +
         key.lexically_normal().relative_path().native();
}

// A relative path starts from `folder`.
inline std::filesystem::path PathFrom(const std::filesystem::path& folder, std::string_view path) {
  return IsObjectUrl(path) ? path : folder / path;
}

}  // namespace faro
