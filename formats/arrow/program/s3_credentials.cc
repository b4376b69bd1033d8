#include "formats/arrow/program/s3_credentials.h"

#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/auth/GeneralHTTPCredentialsProvider.h>
#include <aws/core/auth/STSCredentialsProvider.h>
#include <aws/core/platform/Environment.h>
#include <aws/core/utils/StringUtils.h>
#include <aws/identity-management/auth/STSProfileCredentialsProvider.h>
#include <aws/sts/STSClient.h>

#include <array>

#include "common/errors/error.h"

namespace faro::arrow_program::s3 {
namespace {

namespace auth = Aws::Auth;

enum class Origin : uint8_t { kProperties, kUser, kHost, kUserOrHost, kNone };

// How the classes in fs.s3a.aws.credentials.provider start, for either of AWS's Java libraries.
constexpr auto kProviderClasses = std::to_array<std::pair<std::string_view, Origin>>({
    {"SimpleAWSCredentials", Origin::kProperties},
    {"TemporaryAWSCredentials", Origin::kProperties},
    {"EnvironmentVariableCredentials", Origin::kUser},
    {"ProfileCredentials", Origin::kUser},
    {"ProfileAWSCredentials", Origin::kUser},
    {"IAMInstanceCredentials", Origin::kHost},
    {"InstanceProfileCredentials", Origin::kHost},
    {"ContainerCredentials", Origin::kHost},
    {"EC2ContainerCredentials", Origin::kHost},
    {"WebIdentityToken", Origin::kHost},
    {"DefaultAWSCredentials", Origin::kUserOrHost},
    {"DefaultCredentials", Origin::kUserOrHost},
    {"Anonymous", Origin::kNone},
});

std::vector<Origin> OriginsIn(const std::string& classes) {
  using Aws::Utils::StringUtils;
  if (classes.empty()) return {Origin::kProperties, Origin::kUserOrHost};
  std::vector<Origin> origins;
  for (const std::string& entry : StringUtils::Split(classes, ',')) {
    const std::string name = StringUtils::Trim(entry.substr(entry.rfind('.') + 1).c_str());
    const auto* const known = std::ranges::find_if(kProviderClasses, [&](const auto& known_class) {
      return name.starts_with(known_class.first);
    });
    if (known == kProviderClasses.end()) {
      throw FatalError("Faro cannot honour " + name + " in fs.s3a.aws.credentials.provider",
                       "remove it, and give keys, or a role in the profile that AWS_PROFILE names");
    }
    origins.push_back(known->second);
  }
  return origins;
}

bool HasCredentials(const Provider& provider) { return !provider->GetAWSCredentials().IsEmpty(); }

bool IsOfHost(const Provider& provider) {
  return std::dynamic_pointer_cast<auth::InstanceProfileCredentialsProvider>(provider) ||
         std::dynamic_pointer_cast<auth::GeneralHTTPCredentialsProvider>(provider) ||
         std::dynamic_pointer_cast<auth::STSAssumeRoleWebIdentityCredentialsProvider>(provider);
}

// The first of the library's usual providers that has any, among the host's or the others.
Provider FirstUsual(bool of_host) {
  static const auto* const kChain = new auth::DefaultAWSCredentialsProviderChain();
  for (const Provider& provider : kChain->GetProviders()) {
    if (IsOfHost(provider) == of_host && HasCredentials(provider)) return provider;
  }
  return nullptr;
}

// Either half of the pair may be left to its variable, as the secret often is.
Provider KeysIn(const BucketSettings& settings) {
  std::string id = settings.Property("access.key");
  std::string secret = settings.Property("secret.key");
  if (id.empty() && secret.empty()) return nullptr;
  if (id.empty()) id = Aws::Environment::GetEnv("AWS_ACCESS_KEY_ID");
  if (secret.empty()) secret = Aws::Environment::GetEnv("AWS_SECRET_ACCESS_KEY");
  return std::make_shared<auth::SimpleAWSCredentialsProvider>(id, secret,
                                                              settings.Property("session.token"));
}

Provider AssumeProfilesRole(Aws::Client::ClientConfiguration network) {
  network.endpointOverride =
      AwsSetting({"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"}, "endpoint_url");
  // The provider borrows each client for one call.
  const auto connect = [network, client = std::shared_ptr<Aws::STS::STSClient>()](
                           const auth::AWSCredentials& source) mutable {
    return (client = std::make_shared<Aws::STS::STSClient>(source, network)).get();
  };
  Provider provider = std::make_shared<auth::STSProfileCredentialsProvider>(
      auth::GetConfigProfileName(), std::chrono::hours(1), connect);
  if (HasCredentials(provider)) return provider;
  throw FatalError("cannot assume the role " + AwsSetting({}, "role_arn"),
                   "check the keys of the source_profile, and that the role trusts them");
}

}  // namespace

Provider UserCredentials(const Aws::Client::ClientConfiguration& network) {
  const bool takes_role = !AwsSetting({}, "role_arn").empty() &&
                          !AwsSetting({}, "source_profile").empty() &&
                          auth::EnvironmentAWSCredentialsProvider().GetAWSCredentials().IsEmpty();
  return takes_role ? AssumeProfilesRole(network) : FirstUsual(false);
}

Provider CredentialsFor(const BucketSettings& settings,
                        const Aws::Client::ClientConfiguration& network) {
  for (const Origin origin : OriginsIn(settings.Property("aws.credentials.provider"))) {
    if (origin == Origin::kNone) break;
    Provider found;
    if (origin == Origin::kProperties) found = KeysIn(settings);
    if (origin == Origin::kUser || origin == Origin::kUserOrHost) found = UserCredentials(network);
    if (!found && (origin == Origin::kHost || origin == Origin::kUserOrHost))
      found = FirstUsual(true);
    if (found) return found;
  }
  return nullptr;
}

}  // namespace faro::arrow_program::s3
