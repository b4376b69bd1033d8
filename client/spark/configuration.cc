#include "client/spark/configuration.h"

#include "client/streaming/conf_file.h"
#include "common/files/file.h"
#include "common/hadoop/config_values.h"
#include "common/processes/process.h"

namespace faro::spark {
namespace {

// As in a Java properties file, a name ends at a space, = or :.
void AddIfOfHadoop(std::string_view line, streaming::Properties& properties) {
  constexpr std::string_view kPrefix = "spark.hadoop.";
  constexpr std::string_view kSeparators = " \t=:";
  line = streaming::Trimmed(line);
  const size_t name_end = line.find_first_of(kSeparators);
  const size_t value = line.find_first_not_of(kSeparators, name_end);
  if (!line.starts_with(kPrefix) || value == std::string_view::npos) return;
  properties[std::string(line.substr(0, name_end).substr(kPrefix.size()))] = line.substr(value);
}

}  // namespace

streaming::Properties HadoopProperties(const std::vector<std::string>& conf) {
  const std::string home = Environment("SPARK_HOME");
  const std::string own = Environment("SPARK_CONF_DIR", home.empty() ? "" : home + "/conf");
  const auto has = [](const std::string& folder, const char* file) {
    return !folder.empty() && ::access((folder + file).c_str(), R_OK) == 0;
  };
  streaming::Properties properties;
  for (const std::string& folder : {Environment("HADOOP_CONF_DIR"), own}) {
    // One that names no such property may use more of XML than Faro reads.
    const std::string file = folder + "/core-site.xml";
    if (has(folder, "/core-site.xml") && ReadFile(file).find("fs.s3a.") != std::string::npos)
      streaming::ReadConfFile(file, properties);
  }
  if (has(own, "/spark-defaults.conf")) {
    for (const std::string& line : streaming::Pieces(ReadFile(own + "/spark-defaults.conf"), "\n"))
      AddIfOfHadoop(line, properties);
  }
  for (const std::string& entry : conf) AddIfOfHadoop(entry, properties);
  return properties;
}

}  // namespace faro::spark
