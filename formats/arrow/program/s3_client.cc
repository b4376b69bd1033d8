#include "formats/arrow/program/s3_client.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/platform/Environment.h>

#include <filesystem>
#include <random>

#include "common/files/object_url.h"

namespace faro::arrow_program::s3 {
namespace {

using Aws::Environment::GetEnv;
using Aws::Http::HttpResponseCode;
using CoreError = Aws::Client::AWSError<Aws::Client::CoreErrors>;

bool is_impatient = false;

bool HasNoReply(const auto& error) {
  return static_cast<int>(error.GetErrorType()) ==
         static_cast<int>(Aws::Client::CoreErrors::NETWORK_CONNECTION);
}

bool MayPass(const auto& error) {
  const auto status = static_cast<int>(error.GetResponseCode());
  return error.ShouldRetry() || HasNoReply(error) || status == 409 || status == 429 ||
         (status >= 500 && status != 501);
}

// The waits add up to about a minute, in which a server can start again.
class Retries final : public Aws::Client::RetryStrategy {
 public:
  bool ShouldRetry(const CoreError& error, long retries) const override {
    return MayPass(error) && retries < (is_impatient && HasNoReply(error) ? 2 : kMostRetries);
  }

  long CalculateDelayBeforeNextRetry(const CoreError& /*error*/, long retries) const override {
    const long longest_ms = std::min(50L << retries, 3000L);
    return longest_ms / 2 + std::random_device()() % longest_ms;
  }

  long GetMaxAttempts() const override { return kMostRetries + 1; }

 private:
  static constexpr long kMostRetries = 25;
};

// From the environment, or else from the profile's file.
std::string Setting(std::initializer_list<const char*> variables, const char* in_profile) {
  for (const char* name : variables) {
    if (std::string value = GetEnv(name); !value.empty()) return value;
  }
  return Aws::Config::GetCachedConfigValue(Aws::Auth::GetConfigProfileName(), in_profile);
}

std::string Endpoint() {
  return Setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, "endpoint_url");
}

std::string Region() { return Setting({"AWS_REGION", "AWS_DEFAULT_REGION"}, "region"); }

// The library would look where it was installed, and an executor has only a copy of it.
std::string Certificates() {
  std::string file = Setting({"AWS_CA_BUNDLE"}, "ca_bundle");
  for (const char* usual :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (file.empty() && std::filesystem::exists(usual)) file = usual;
  }
  return file;
}

const Aws::S3::S3Client* Connect() {
  Aws::SDKOptions options;
  options.httpOptions.installSigPipeHandler = true;
  Aws::InitAPI(options);
  // Left to itself it would ask EC2 for the region, which elsewhere takes seconds to fail.
  Aws::S3::S3ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  config.region = Region().empty() ? "us-east-1" : Region();
  config.endpointOverride = Endpoint();
  config.useVirtualAddressing = config.endpointOverride.empty();
  config.caFile = Certificates();
  config.allowSystemProxy = true;
  config.connectTimeoutMs = 3000;
  config.requestTimeoutMs = 30'000;  // With no byte moving.
  config.disableExpectHeader = true;
  config.retryStrategy = std::make_shared<Retries>();
  // Other stores lack the newer checksums. TLS or the signature covers what is sent.
  config.checksumConfig = {Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED,
                           Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED};
  return new Aws::S3::S3Client(std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>(),
                               nullptr, config);
}

std::string RemedyFor(const Aws::S3::S3Error& error) {
  const std::string& name = error.GetExceptionName();
  const auto region = error.GetResponseHeaders().find("x-amz-bucket-region");
  if (HasNoReply(error)) return "check AWS_ENDPOINT_URL, the network, and that the store is up";
  if (name == "NoSuchBucket") return "check the bucket's name, and AWS_ENDPOINT_URL";
  if (error.GetResponseCode() == HttpResponseCode::FORBIDDEN) {
    return "check the credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in\n"
           "~/.aws/credentials, and what they are allowed";
  }
  if (!MayPass(error) && region != error.GetResponseHeaders().end())
    return "set AWS_REGION=" + region->second;
  return {};
}

}  // namespace

const Aws::S3::S3Client& Client() {
  static const Aws::S3::S3Client* const kClient = Connect();  // It lasts until the process ends.
  return *kClient;
}

Impatience::Impatience() { is_impatient = true; }
Impatience::~Impatience() { is_impatient = false; }

Error Refusal(const Aws::S3::S3Error& error, std::string_view verb, const std::string& url) {
  const std::string& name = error.GetExceptionName();
  const std::string store = Endpoint().empty() ? "S3" : Endpoint();
  const auto status = static_cast<int>(error.GetResponseCode());
  // The store's own message about credentials may quote them.
  const bool is_quoted = status != 403 && name.find("Token") == std::string::npos;
  const std::string cause =
      HasNoReply(error) ? store + " does not answer (" + error.GetMessage() + ')'
      : name == "NoSuchBucket"
          ? store + " has no bucket " + std::string(BucketOf(url))
          : store + " answered " + std::to_string(status) + (name.empty() ? "" : ' ' + name) +
                (is_quoted && !name.empty() ? " (" + error.GetMessage() + ')' : "");
  return (MayPass(error) ? TransientError : FatalError)(
      "cannot " + std::string(verb) + ' ' + url + ": " + cause, RemedyFor(error));
}

std::vector<objects::Variable> Access() {
  Client();
  std::vector<objects::Variable> variables;
  if (!Endpoint().empty()) variables.push_back({"AWS_ENDPOINT_URL_S3", Endpoint()});
  if (!Region().empty()) variables.push_back({"AWS_REGION", Region()});
  auto keys = Aws::Auth::EnvironmentAWSCredentialsProvider().GetAWSCredentials();
  if (keys.IsEmpty())
    keys = Aws::Auth::ProfileConfigFileAWSCredentialsProvider().GetAWSCredentials();
  if (keys.IsEmpty()) return variables;
  variables.insert(variables.end(), {{"AWS_ACCESS_KEY_ID", keys.GetAWSAccessKeyId()},
                                     {"AWS_SECRET_ACCESS_KEY", keys.GetAWSSecretKey()},
                                     {"AWS_SESSION_TOKEN", keys.GetSessionToken()}});
  return variables;
}

}  // namespace faro::arrow_program::s3
