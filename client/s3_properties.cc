#include "client/s3_properties.h"

#include <cstdlib>

#include "common/hadoop/config_values.h"

namespace faro {

bool UseS3Properties(const streaming::Properties& properties) {
  const auto given = [&](const char* name) {
    return std::string(
        streaming::Trimmed(streaming::TextOf(properties, std::string("fs.s3a.") + name)));
  };
  std::string endpoint = given("endpoint");
  if (!endpoint.empty() && endpoint.find("://") == std::string::npos)
    endpoint.insert(0, given("connection.ssl.enabled") == "false" ? "http://" : "https://");
  if (!given("access.key").empty()) ::unsetenv("AWS_SESSION_TOKEN");  // It is another key's.
  bool has_any = false;
  for (const auto& [variable, value] : {std::pair("AWS_ACCESS_KEY_ID", given("access.key")),
                                        {"AWS_SECRET_ACCESS_KEY", given("secret.key")},
                                        {"AWS_SESSION_TOKEN", given("session.token")},
                                        {"AWS_REGION", given("endpoint.region")},
                                        {"AWS_ENDPOINT_URL_S3", endpoint}}) {
    if (!value.empty()) has_any = ::setenv(variable, value.c_str(), 1) == 0;
  }
  return has_any;
}

bool IsS3Secret(std::string_view name) {
  return name.find("fs.s3a.") != std::string_view::npos &&
         (name.ends_with(".key") || name.ends_with(".token") || name.ends_with(".password"));
}

}  // namespace faro
