#include "formats/arrow/program/s3_client.h"

#include <aws/core/Aws.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/platform/Environment.h>

#include <random>

#include "common/files/object_url.h"
#include "common/hadoop/s3a.h"
#include "formats/arrow/program/s3.h"

namespace faro::arrow_program::s3 {
namespace {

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

void StartLibrary() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::SDKOptions options;
    options.httpOptions.installSigPipeHandler = true;
    options.httpOptions.preservePathSeparators = true;  // Or a//b would be asked for as a/b.
    Aws::InitAPI(options);
  });
}

Aws::S3::S3ClientConfiguration NetworkConfig() {
  // Left to itself it would ask EC2 for the region, which elsewhere takes seconds to fail.
  Aws::S3::S3ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  config.caFile = CertificatesFile();
  config.allowSystemProxy = true;
  config.connectTimeoutMs = 3000;
  config.requestTimeoutMs = 30'000;  // With no byte moving.
  config.disableExpectHeader = true;
  config.retryStrategy = std::make_shared<Retries>();
  return config;
}

}  // namespace

Bucket& Bucket::At(const std::string& url) {
  static std::mutex mutex;
  static auto& buckets = *new std::map<std::string, std::unique_ptr<Bucket>>();
  StartLibrary();
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Bucket>& bucket = buckets[std::string(BucketOf(url))];
  if (!bucket) bucket.reset(new Bucket(BucketOf(url)));
  return *bucket;
}

Bucket::Bucket(std::string_view name)
    : settings_(name), credentials_(CredentialsFor(settings_, NetworkConfig())) {
  Connect(settings_.Region());
}

Bucket::SharedClient Bucket::Client() {
  const std::scoped_lock lock(mutex_);
  return client_;
}

void Bucket::Connect(const std::string& region) {
  Aws::S3::S3ClientConfiguration config = NetworkConfig();
  config.region = region_ = region;
  config.endpointOverride = settings_.Endpoint();
  config.useVirtualAddressing = !settings_.AddressesByPath();
  // Other stores lack the newer checksums. All of them take an MD5, which each body has.
  config.checksumConfig = {Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED,
                           Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED};
  client_ = std::make_shared<Aws::S3::S3Client>(
      credentials_ ? credentials_ : std::make_shared<Aws::Auth::AnonymousAWSCredentialsProvider>(),
      nullptr, config);
}

bool Bucket::FollowToRegion(const Aws::S3::S3Error& error, const SharedClient& refused) {
  const auto region = error.GetResponseHeaders().find("x-amz-bucket-region");
  if (region == error.GetResponseHeaders().end()) return false;
  const std::scoped_lock lock(mutex_);
  if (region->second != region_) Connect(region->second);
  return client_ != refused;
}

std::string Bucket::RemedyFor(const Aws::S3::S3Error& error) const {
  if (HasNoReply(error)) return "check AWS_ENDPOINT_URL, the network, and that the store is up";
  if (error.GetExceptionName() == "NoSuchBucket")
    return "check the bucket's name, and AWS_ENDPOINT_URL";
  if (error.GetResponseCode() == HttpResponseCode::MOVED_PERMANENTLY)
    return "the endpoint is another region's: give the bucket's own, or none";
  if (error.GetResponseCode() != HttpResponseCode::FORBIDDEN) return {};
  return credentials_
             ? "check the credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in\n"
               "~/.aws/credentials, and what they are allowed"
             : "the request had no credentials, and the bucket is not public: give them in\n"
               "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in ~/.aws/credentials";
}

Impatience::Impatience() { is_impatient = true; }
Impatience::~Impatience() { is_impatient = false; }

Error Bucket::Refusal(const Aws::S3::S3Error& error, std::string_view verb,
                      const std::string& url) const {
  const std::string& name = error.GetExceptionName();
  const std::string store = settings_.Endpoint().empty() ? "S3" : settings_.Endpoint();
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
  StartLibrary();
  std::vector<objects::Variable> variables = {
      {s3a::kVariable, Aws::Environment::GetEnv(s3a::kVariable)},
      {"AWS_ENDPOINT_URL_S3", DefaultEndpoint()},
      {"AWS_REGION", DefaultRegion()},
      {"AWS_CA_BUNDLE", CertificatesFile(), true}};
  std::erase_if(variables,
                [](const objects::Variable& variable) { return variable.value.empty(); });
  const Provider provider = UserCredentials(NetworkConfig());
  if (!provider) return variables;
  const Aws::Auth::AWSCredentials keys = provider->GetAWSCredentials();
  variables.insert(variables.end(), {{"AWS_ACCESS_KEY_ID", keys.GetAWSAccessKeyId()},
                                     {"AWS_SECRET_ACCESS_KEY", keys.GetAWSSecretKey()},
                                     {"AWS_SESSION_TOKEN", keys.GetSessionToken()}});
  return variables;
}

}  // namespace faro::arrow_program::s3
