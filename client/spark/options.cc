#include "client/spark/options.h"

#include <fmt/format.h>

#include <array>

#include "client/options/s3_properties.h"
#include "client/spark/configuration.h"
#include "common/errors/error.h"
#include "common/files/object_url.h"
#include "common/hadoop/config_values.h"
#include "common/processes/process.h"
#include "common/text/text.h"

namespace faro::spark {
namespace {

constexpr const char* kTryLocally = "use it on Faro's own cluster, with a part of the input";

// Each with its remedy.
constexpr std::array<std::pair<const char*, const char*>, 5> kLocalOptions = {{
    {"--workers", "size the cluster with --spark-master and --spark-conf"},
    {"--cluster", "name a Spark cluster with --spark-master"},
    {"--fault", kTryLocally},
    {"--chaos", kTryLocally},
    {"--explain", kTryLocally},
}};

std::filesystem::path FindSparkSubmit() {
  const std::string home = Environment("SPARK_HOME");
  const std::string folders = home.empty() ? Environment("PATH") : home + "/bin";
  if (const auto found = FindProgram("spark-submit", folders)) return absolute(*found);
  throw FatalError(home.empty()
                       ? "--engine spark needs spark-submit, and there is none on PATH"
                       : fmt::format("SPARK_HOME is {}, which has no bin/spark-submit", home),
                   "install Java 17 and Spark, as with `pip install pyspark` or\n"
                   "`conda install -c conda-forge pyspark`, or set SPARK_HOME to Spark's folder");
}

void CheckConf(const std::string& conf) {
  const size_t equals = conf.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(fmt::format("--spark-conf takes NAME=VALUE, not {}", ShellQuote(conf)));
  }
  if (conf.starts_with("spark.submit.deployMode=") && !conf.ends_with("=client")) {
    throw UsageError(
        "--engine spark runs the driver on this machine, so its deploy mode is client");
  }
}

}  // namespace

OptionGroup EngineOptions() {
  return {"Engine options",
          {{"--engine", "local|spark", "Who schedules and shuffles (default local)"},
           {"--spark-master", "URL", "Such as spark://HOST:7077 or local[4]"},
           {"--spark-conf", "NAME=VALUE", "A Spark property", Option::Count::kRepeated},
           {"--spark-stage", "URL",
            "Where on S3 an output for this machine waits (default: the input's bucket)"}}};
}

std::optional<Target> TargetFrom(const Arguments& arguments) {
  const std::string engine = arguments.Text("--engine").value_or("local");
  if (engine == "local") {
    for (const char* name : {"--spark-master", "--spark-conf", "--spark-stage"}) {
      if (arguments.Has(name))
        throw UsageError(fmt::format("{} only goes with --engine spark", name));
    }
    return std::nullopt;
  }
  if (engine != "spark")
    throw UsageError(fmt::format("--engine takes local or spark, not {}", ShellQuote(engine)));
  for (const auto& [name, remedy] : kLocalOptions) {
    if (arguments.Has(name))
      throw UsageError(fmt::format("{} cannot go with --engine spark", name), remedy);
  }
  const std::string stage = arguments.Text("--spark-stage").value_or("");
  if (arguments.Has("--spark-stage") && !IsObjectUrl(stage))
    throw UsageError("--spark-stage takes a URL such as s3://bucket/folder");
  std::vector<std::string> conf = arguments.All("--spark-conf");
  // The Python package keeps secrets off the command line so.
  for (const std::string& entry : streaming::Pieces(Environment("FARO_SPARK_CONF"), "\n"))
    conf.push_back(entry);
  for (const std::string& entry : conf) CheckConf(entry);
  UseS3Properties(HadoopProperties(conf));
  std::erase_if(conf,
                [](const auto& entry) { return IsS3Secret(entry.substr(0, entry.find('='))); });
  return Target{FindSparkSubmit(), arguments.Text("--spark-master"), conf, stage};
}

}  // namespace faro::spark
