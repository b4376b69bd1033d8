#include "client/options/s3_properties.h"

#include <fmt/format.h>

#include <cstdlib>

#include "common/hadoop/config_values.h"
#include "common/hadoop/s3a.h"
#include "common/processes/process.h"

namespace faro {

bool UseS3Properties(const streaming::Properties& properties) {
  std::string lines;
  for (const auto& [property, text] : properties) {
    if (!property.starts_with(s3a::kPrefix)) continue;
    const std::string name = property.substr(s3a::kPrefix.size());
    std::string value(streaming::Trimmed(text));
    std::ranges::replace(value, '\n', ' ');
    if (!value.empty() && s3a::BearsOnAccess(name, value))
      lines += fmt::format("{}={}\n", name, value);
  }
  if (lines.empty()) return false;
  ::setenv(s3a::kVariable, (Environment(s3a::kVariable) + lines).c_str(), 1);
  return true;
}

bool IsS3Secret(std::string_view name) {
  return name.find(s3a::kPrefix) != std::string_view::npos &&
         (name.ends_with(".key") || name.ends_with("-key") || name.ends_with(".token") ||
          name.ends_with(".password"));
}

}  // namespace faro
