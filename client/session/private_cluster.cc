#include "client/session/private_cluster.h"

#include "master/scratch_folder.h"

namespace faro {

PrivateCluster::PrivateCluster(const proto::MasterConfig& config) : master_(config, STDERR_FILENO) {
  AdoptOrphans();
}

PrivateCluster::~PrivateCluster() {
  master_.lifeline.reset();
  if (master_.process->Wait().Succeeded()) return;
  // The master died, so its clearing up falls to us.
  EndOrphans();
  SweepScratch(master_.folder.parent_path());
}

}  // namespace faro
