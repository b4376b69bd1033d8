// Hadoop's fs.s3a properties, as the AWS variables by which all of Faro's processes reach S3.
#pragma once

#include "common/hadoop/properties.h"

namespace faro {

// Sets the variables in this process. Returns whether there was any.
bool UseS3Properties(const streaming::Properties& properties);

// Whether the property, with or without Spark's prefix, is one that must not be shown or stored.
bool IsS3Secret(std::string_view name);

}  // namespace faro
