// The options that send a job to Spark.
#pragma once

#include <filesystem>

#include "client/options/command.h"

namespace faro::spark {

OptionGroup EngineOptions();

struct Target {
  std::filesystem::path spark_submit;
  std::optional<std::string> master;  // By default, Spark's own.
  std::vector<std::string> conf;      // NAME=VALUE, with no secret of S3's.
  std::string stage;                  // A URL, or empty.

  bool IsLocal() const { return master.value_or("").starts_with("local"); }
};

// Nothing for Faro's own cluster. This process then reaches S3 as Spark would. Throws Error if
// Spark is missing, and for an option that the engine cannot honour.
std::optional<Target> TargetFrom(const Arguments& arguments);

}  // namespace faro::spark
