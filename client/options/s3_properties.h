// Hadoop's fs.s3a properties, as the variable by which all of Faro's processes reach S3.
#pragma once

#include "common/hadoop/properties.h"

namespace faro {

// Adds those that bear on access to this process's variable. Returns whether there was any.
bool UseS3Properties(const streaming::Properties& properties);

// Whether the property, with or without Spark's prefix, is one that must not be shown or stored.
bool IsS3Secret(std::string_view name);

}  // namespace faro
