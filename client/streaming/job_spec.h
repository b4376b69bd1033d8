// Describes a streaming job to the master.
#pragma once

#include "client/options/command.h"
#include "common/hadoop/config.h"
#include "proto/job.pb.h"

namespace faro::streaming {

// Throws Error or BadSetting.
proto::JobSpec StreamingSpec(const Arguments& arguments, const Properties& properties,
                             const Config& config);

}  // namespace faro::streaming
