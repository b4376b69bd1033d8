#include "formats/arrow/program/s3_settings.h"

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/platform/Environment.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/core/utils/StringUtils.h>
#include <aws/core/utils/json/JsonSerializer.h>

#include <filesystem>

#include "common/errors/error.h"
#include "common/hadoop/s3a.h"

namespace faro::arrow_program::s3 {
namespace {

using Aws::Utils::StringUtils;
using PropertyMap = std::map<std::string, std::string>;

constexpr size_t kCustomerKeyBytes = 32;

// Hadoop still reads the names that it had before 3.3.2.
std::string CurrentName(const std::string& name) {
  if (name == "server-side-encryption-algorithm") return "encryption.algorithm";
  const bool is_key = name == "server-side-encryption.key" || name == "server-side-encryption-key";
  return is_key ? "encryption.key" : name;
}

// Lays the properties whose names start so over `properties`, without that start.
void Overlay(const std::string& start, PropertyMap& properties) {
  PropertyMap given;
  for (const std::string& line :
       StringUtils::Split(Aws::Environment::GetEnv(s3a::kVariable), '\n')) {
    if (const size_t equals = line.find('='); line.starts_with(start))
      given[line.substr(0, equals).substr(start.size())] = line.substr(equals + 1);
  }
  if (given.contains("access.key")) properties.erase("session.token");  // It is another key's.
  for (const auto& [name, value] : given) {
    if (name == CurrentName(name) || !given.contains(CurrentName(name)))
      properties[CurrentName(name)] = value;
  }
}

// From "project=faro, stage=test".
std::string EncodeContext(const std::string& pairs) {
  Aws::Utils::Json::JsonValue json;
  for (const std::string& pair : StringUtils::Split(pairs, ',')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw FatalError("fs.s3a.encryption.context has " + pair, "write NAME=VALUE,NAME=VALUE");
    json.WithString(StringUtils::Trim(pair.substr(0, equals).c_str()),
                    StringUtils::Trim(pair.substr(equals + 1).c_str()));
  }
  const std::string text = json.View().WriteCompact();
  return Aws::Utils::HashingUtils::Base64Encode(
      {reinterpret_cast<const unsigned char*>(text.data()), text.size()});
}

}  // namespace

std::string AwsSetting(std::initializer_list<const char*> variables, const char* in_profile) {
  for (const char* name : variables) {
    if (std::string value = Aws::Environment::GetEnv(name); !value.empty()) return value;
  }
  return Aws::Config::GetCachedConfigValue(Aws::Auth::GetConfigProfileName(), in_profile);
}

std::string DefaultEndpoint() {
  return AwsSetting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, "endpoint_url");
}

std::string DefaultRegion() { return AwsSetting({"AWS_REGION", "AWS_DEFAULT_REGION"}, "region"); }

// The library would look where it was installed, and an executor has only a copy of it.
std::string CertificatesFile() {
  std::string file = AwsSetting({"AWS_CA_BUNDLE"}, "ca_bundle");
  for (const char* usual :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (file.empty() && std::filesystem::exists(usual)) file = usual;
  }
  return file;
}

BucketSettings::BucketSettings(std::string_view bucket) {
  Overlay("", properties_);
  Overlay(std::string(s3a::kForBucket).append(bucket) + '.', properties_);
  for (const auto& [name, value] : properties_) {
    if (const s3a::Refused* const refused = s3a::RefusalOf(name, value)) {
      throw FatalError(
          "Faro cannot honour fs.s3a." + name + " for the bucket " + std::string(bucket),
          "remove it, and " + std::string(refused->remedy));
    }
  }
  encryption_ = ReadEncryption();
}

std::string BucketSettings::Property(const std::string& name) const {
  const auto found = properties_.find(name);
  return found == properties_.end() ? "" : found->second;
}

std::string BucketSettings::Endpoint() const {
  std::string endpoint = Property("endpoint");
  if (endpoint.empty()) return DefaultEndpoint();
  if (endpoint.find("://") != std::string::npos) return endpoint;
  // Hadoop's name for all of Amazon's regions, among which the library has to choose.
  if (endpoint == "s3.amazonaws.com") return {};
  return (Property("connection.ssl.enabled") == "false" ? "http://" : "https://") + endpoint;
}

std::string BucketSettings::Region() const {
  for (const std::string& region : {Property("endpoint.region"), DefaultRegion()}) {
    if (!region.empty()) return region;
  }
  return "us-east-1";
}

bool BucketSettings::AddressesByPath() const {
  const std::string given = Property("path.style.access");
  return given.empty() ? !Endpoint().empty() : given == "true";
}

Encryption BucketSettings::ReadEncryption() const {
  const std::string algorithm = Property("encryption.algorithm");
  const std::string key = Property("encryption.key");
  const std::string context = Property("encryption.context");
  if (algorithm == "SSE-KMS" || algorithm == "DSSE-KMS") {
    return {algorithm == "SSE-KMS" ? "aws:kms" : "aws:kms:dsse", key,
            context.empty() ? "" : EncodeContext(context)};
  }
  if (algorithm == "SSE-C") {
    if (Aws::Utils::HashingUtils::Base64Decode(key).GetLength() == kCustomerKeyBytes)
      return {.customer_key = key};
    throw FatalError("SSE-C has no key of 256 bits",
                     "give one in fs.s3a.encryption.key, in base 64");
  }
  if (!algorithm.empty() && algorithm != "AES256") {
    throw FatalError("Faro cannot honour fs.s3a.encryption.algorithm=" + algorithm,
                     "use AES256, SSE-KMS, DSSE-KMS or SSE-C");
  }
  if (key.empty()) return {algorithm};
  throw FatalError("fs.s3a.encryption.key is set, and no algorithm that takes a key",
                   "set fs.s3a.encryption.algorithm to SSE-KMS, DSSE-KMS or SSE-C");
}

}  // namespace faro::arrow_program::s3
