// The options that size a cluster, and the one that names a standing cluster.
#pragma once

#include "client/options/command.h"
#include "master/store/cluster_folder.h"
#include "proto/cluster.pb.h"

namespace faro {

OptionGroup ClusterOptions();

// Throws a usage Error for a value past its limit.
proto::MasterConfig MasterConfigFrom(const Arguments& arguments);

OptionGroup ClusterFolderOption();
ClusterFolder ClusterFolderFrom(const Arguments& arguments);

}  // namespace faro
