#include "client/session/master_link.h"

#include <faro/detail/numbers.h>
#include <fcntl.h>
#include <sys/file.h>

#include "client/session/machine.h"
#include "common/connections/token.h"
#include "common/files/installation.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"

namespace faro {
namespace {

Fd LockFolder(const ClusterFolder& folder, int kind) {
  Fd lock(::open(folder.Path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock) TEMP_FAILURE_RETRY(::flock(lock.Get(), kind));
  return lock;
}

}  // namespace

StartedMaster::StartedMaster(const proto::MasterConfig& config, int error_output) {
  using enum SpawnOptions::Grouping;
  ExpectDescriptorsFor(config.given().workers() != 0 ? config.given().workers()
                                                     : config.defaults().workers());
  {
    auto [ours, theirs] = MakeSocketPair();
    lifeline.emplace(std::move(ours)).Send(config);
    process = std::make_unique<Child>(SpawnOptions{
        .program = OwnProgram(),
        .arguments = {kMasterRole},
        .descriptors = {SpawnOptions::kNothing, SpawnOptions::kNothing, error_output, theirs.Get()},
        .folder = "/",
        .grouping = config.folder().empty() ? kOwnGroup : kOwnSession});
  }
  proto::MasterReady ready;
  if (!lifeline->Receive(ready)) throw FatalError("the master " + process->Wait().Describe());
  if (ready.has_problem()) {
    process->Wait();
    throw ProblemError(ready.problem());
  }
  folder = ready.folder();
}

Channel ConnectTo(const ClusterFolder& folder) {
  const std::string address = ReadFile(folder.Address());
  const size_t start = address.find(':') + 1;
  uint16_t port = 0;
  if (!detail::ParseText(address.substr(start, address.find('\n') - start), port).empty()) {
    throw FatalError(folder.Address().string() + " holds no address",
                     "stop the cluster, and start it again");
  }
  return Channel::Connect(port, MakeHello(ReadFile(folder.Token())));
}

std::optional<Channel> ConnectIfRunning(const ClusterFolder& folder) {
  const Fd lock = LockFolder(folder, LOCK_SH);
  return folder.Master() ? std::optional(ConnectTo(folder)) : std::nullopt;
}

Channel ConnectToRunning(const ClusterFolder& folder) {
  auto master = ConnectIfRunning(folder);
  if (!master) throw NotRunning(folder);
  return std::move(*master);
}

Fd LockForChange(const ClusterFolder& folder) { return LockFolder(folder, LOCK_EX); }

Error NotRunning(const ClusterFolder& folder) {
  return FatalError(
      "no cluster is running in " + folder.Path().string(),
      "start it with: faro cluster start --cluster " + ShellQuote(folder.Path().string()));
}

proto::Reply ReceiveReply(Channel& master) {
  proto::Reply reply;
  if (!master.Receive(reply)) {
    throw FatalError(
        "the master died, or closed the connection",
        "on a standing cluster, `faro cluster start` resumes its jobs, and `faro job wait` "
        "gets their results");
  }
  if (reply.has_refusal()) throw ProblemError(reply.refusal());
  return reply;
}

proto::Reply Ask(Channel& master, const proto::Request& request) {
  master.Send(request);
  return ReceiveReply(master);
}

proto::JobView AskForView(Channel& master, JobId job) {
  proto::Request request;
  request.set_view(job);
  return Ask(master, request).view();
}

}  // namespace faro
