// A cluster that lasts for one command.
#pragma once

#include "client/session/master_link.h"

namespace faro {

// It ends with this object or with this process, however that ends, and leaves nothing behind.
class PrivateCluster {
 public:
  // Throws Error.
  explicit PrivateCluster(const proto::MasterConfig& config);
  PrivateCluster(const PrivateCluster&) = delete;
  PrivateCluster& operator=(const PrivateCluster&) = delete;
  ~PrivateCluster();

  Channel Connect() const { return ConnectTo(ClusterFolder(master_.folder)); }

 private:
  StartedMaster master_;
};

}  // namespace faro
