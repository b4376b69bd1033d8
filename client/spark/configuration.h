// The Hadoop properties that a Spark application would have.
#pragma once

#include <vector>

#include "common/hadoop/properties.h"

namespace faro::spark {

// From the weakest to the strongest: core-site.xml, spark-defaults.conf, and `conf`, whose entries
// are NAME=VALUE. Throws Error.
streaming::Properties HadoopProperties(const std::vector<std::string>& conf);

}  // namespace faro::spark
