// Starting a master, and reaching one.
#pragma once

#include "common/connections/channel.h"
#include "common/errors/error.h"
#include "common/processes/process.h"
#include "master/store/cluster_folder.h"
#include "proto/cluster.pb.h"

namespace faro {

// A master that this process has started, and that has said that it is ready.
struct StartedMaster {
  // The master and its workers get `error_output` as their stderr, and no other descriptor of ours.
  // Throws Error.
  StartedMaster(const proto::MasterConfig& config, int error_output);

  std::optional<Channel> lifeline;  // A private cluster stops when this closes.
  std::unique_ptr<Child> process;
  fs::path folder;
};

// Connects with the address and the token in the folder. Throws Error.
Channel ConnectTo(const ClusterFolder& folder);

// Waits for a cluster that is starting. Returns nothing if none is running there; its old port may
// be anyone's by now, so it gets no token.
std::optional<Channel> ConnectIfRunning(const ClusterFolder& folder);
Channel ConnectToRunning(const ClusterFolder& folder);

// Keeps others from starting, stopping or reaching the cluster while it is held.
Fd LockForChange(const ClusterFolder& folder);

Error NotRunning(const ClusterFolder& folder);

// These throw Error for a refusal, or if the master has gone.
proto::Reply ReceiveReply(Channel& master);
proto::Reply Ask(Channel& master, const proto::Request& request);
proto::JobView AskForView(Channel& master, JobId job);

}  // namespace faro
