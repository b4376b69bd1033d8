// Hadoop's fs.s3a properties. The client puts those that bear on access or encryption in one
// variable, and whichever process reaches a bucket reads them from there.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace faro::s3a {

inline constexpr std::string_view kPrefix = "fs.s3a.";
// After the prefix, and before a bucket's name and the setting that is to hold for it alone.
inline constexpr std::string_view kForBucket = "bucket.";

// It has a line NAME=VALUE for each property, without the prefix. A later line beats an earlier.
inline constexpr const char* kVariable = "FARO_S3A_PROPERTIES";

inline constexpr auto kHonoured = std::to_array<std::string_view>({
    "access.key",
    "secret.key",
    "session.token",
    "aws.credentials.provider",
    "endpoint",
    "endpoint.region",
    "connection.ssl.enabled",
    "path.style.access",
    "encryption.algorithm",
    "encryption.key",
    "encryption.context",
    "server-side-encryption-algorithm",
    "server-side-encryption.key",
    "server-side-encryption-key",
});

// Any other setting that starts in one of these ways is refused, unless it is switched off.
struct Refused {
  std::string_view start;
  std::string_view remedy;
};

inline constexpr auto kRefused = std::to_array<Refused>({
    {"access.", "use keys or a role that may reach the bucket itself"},
    {"accesspoint.", "name the access point's alias as the bucket"},
    {"acl.", "grant access with the bucket's policy"},
    {"assumed.role.arn", "name the role in a profile, and that in AWS_PROFILE"},
    {"assumed.role.policy", "attach the policy to the role"},
    {"create.header.", "set it as the bucket's default"},
    {"custom.signers", "use a store that takes Signature Version 4"},
    {"delegation.token.binding", "give keys, a profile or a role"},
    {"encryption.", "use encryption on the server"},
    {"endpoint.", "give that endpoint in fs.s3a.endpoint"},
    {"http.signer.", "use a store that takes Signature Version 4"},
    {"proxy.", "name the proxy in https_proxy"},
    {"requester.pays.", "copy the data to a bucket of your own"},
    {"s3.client.factory.", "use the usual client"},
    {"security.credential.provider.", "give keys, a profile or a role"},
    {"signing-algorithm", "use a store that takes Signature Version 4"},
});

// Null for a setting that is honoured, or that only tunes Hadoop's own client.
inline const Refused* RefusalOf(std::string_view name, std::string_view value) {
  if (value.empty() || value == "false" || std::ranges::count(kHonoured, name) != 0) return nullptr;
  const auto* const found = std::ranges::find_if(
      kRefused, [&](const Refused& refused) { return name.starts_with(refused.start); });
  return found == kRefused.end() ? nullptr : found;
}

inline bool BearsOnAccess(std::string_view name, std::string_view value) {
  // A bucket's name may have points in it, so any ending may be the setting.
  for (const bool is_for_bucket = name.starts_with(kForBucket);;
       name.remove_prefix(name.find('.') + 1)) {
    if (std::ranges::count(kHonoured, name) != 0 || RefusalOf(name, value) != nullptr) return true;
    if (!is_for_bucket || name.find('.') == std::string_view::npos) return false;
  }
}

}  // namespace faro::s3a
