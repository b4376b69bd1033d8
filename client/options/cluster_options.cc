#include "client/options/cluster_options.h"

#include "client/session/machine.h"
#include "client/session/user_folders.h"
#include "common/errors/stated_limits.h"

namespace faro {
OptionGroup ClusterOptions() {
  return {"Cluster options",
          {{"--workers", "N", "Worker processes (default: the cores available)"},
           {"--memory", "SIZE", "Memory for each worker (default 256M to 1G, least 16M)"},
           {"--scratch", "DIR", "Where to spill (default: the temporary folder)"}}};
}

proto::MasterConfig MasterConfigFrom(const Arguments& arguments) {
  proto::MasterConfig config;

  proto::ClusterSize& given = *config.mutable_given();
  given.set_workers(
      static_cast<uint32_t>(arguments.Number("--workers", 1, kMaxWorkers).value_or(0)));
  given.set_memory(arguments.Size("--memory", kLeastMemory).value_or(0));
  if (const auto scratch = arguments.Text("--scratch")) given.set_scratch(fs::absolute(*scratch));
  *config.mutable_defaults() = DefaultSize(given);
  return config;
}

OptionGroup ClusterFolderOption() {
  return {"Options",
          {{"--cluster", "DIR", "The cluster's folder (default ~/.local/state/faro/cluster)"}}};
}

ClusterFolder ClusterFolderFrom(const Arguments& arguments) {
  const auto given = arguments.Text("--cluster");
  const fs::path path =
      fs::weakly_canonical(fs::absolute(given ? fs::path(*given) : UserStateFolder() / "cluster"));
  return ClusterFolder(path.has_filename() ? path : path.parent_path());
}

}  // namespace faro
