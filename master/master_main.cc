#include "master/master_main.h"

#include <csignal>

#include "common/connections/channel.h"
#include "common/protocol/problem.h"
#include "master/server.h"

namespace faro {
namespace {

// What the user gave, or else what a master that died was running with, or else the defaults.
proto::ClusterSize ChooseSize(const proto::MasterConfig& config, const proto::ClusterSize& before) {
  proto::ClusterSize size = config.defaults();
  size.MergeFrom(before);
  size.MergeFrom(config.given());
  return size;
}

class Master {
 public:
  Master(const proto::MasterConfig& config, const ServePage& serve_page) {
    proto::ClusterSize before;
    if (!config.folder().empty()) {
      before =
          store_.emplace(ClusterFolder(config.folder())).Inspect([](const JobHistory& history) {
            return history.running_as;
          });
    }
    const proto::ClusterSize size = ChooseSize(config, before);
    const ScratchFolder& scratch = scratch_.emplace(size.scratch());
    folder_ = store_ ? store_->Folder().Path() : scratch.Path();
    for (const int signal : {SIGTERM, SIGINT, SIGHUP})
      loop_.OnSignal(signal, [this] { server_->Stop(); });
    if (config.owner() != 0) {
      owner_ = loop_.Watch(WatchProcess(config.owner()));
      owner_->WhenReadable([this] { server_->Stop(); });
    }
    if (store_) page_ = serve_page(store_->Folder());
    server_ = std::make_unique<Server>(loop_, size, scratch, ClusterFolder(folder_),
                                       store_ ? &*store_ : nullptr);
    if (page_) server_->SetPageAddress(page_->Address());
    loop_.InBackground([size, before] {
      SweepScratch(size.scratch());
      if (!before.scratch().empty()) SweepScratch(before.scratch());
    });
  }

  void Run(Fd parent_socket) {
    const auto parent = Connection::Adopt(loop_, std::move(parent_socket));
    const auto report = [&](const std::optional<proto::Problem>& problem) {
      proto::MasterReady ready;
      ready.set_folder(folder_);
      if (problem) *ready.mutable_problem() = *problem;
      parent->Send(ready);
      if (problem) server_->Stop();
    };
    if (store_) {
      server_->WhenSettled(report);
    } else {
      // A private cluster's one job need not wait for every worker, and ends with its client.
      report(std::nullopt);
      parent->Receive<proto::MasterConfig>([](const auto&) {}, [this] { server_->Stop(); });
    }
    loop_.Run();

    if (!store_) {
      // Its client may have been killed, with files of its own.
      SweepScratch(scratch_->Path().parent_path());
      return;
    }
    proto::JournalRecord stopped;
    stopped.mutable_running_as();
    store_->Remember(stopped);
    store_->Log("the cluster has stopped");
    RemoveTree(store_->Folder().Address());
    RemoveTree(store_->Folder().Token());
  }

 private:
  std::optional<ClusterStore> store_;
  std::optional<ScratchFolder> scratch_;
  fs::path folder_;
  EventLoop loop_;
  std::unique_ptr<Watched> owner_;
  std::unique_ptr<LivePage> page_;  // It may be waiting on the server, which has to close first.
  std::unique_ptr<Server> server_;
};

}  // namespace

int MasterMain(const ServePage& serve_page) {
  Channel parent = Channel::ToParent();
  proto::MasterConfig config;
  if (!parent.Receive(config)) return 1;
  std::unique_ptr<Master> master;
  try {
    master = std::make_unique<Master>(config, serve_page);
  } catch (const std::exception&) {
    proto::MasterReady ready;
    *ready.mutable_problem() = ProblemOf(std::current_exception());
    parent.Send(ready);
    return 1;
  }
  master->Run(parent.Release());
  return 0;
}

}  // namespace faro
