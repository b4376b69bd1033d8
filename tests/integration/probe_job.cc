// Every job that the integration tests need, in one file because each file takes seconds to build.
// A line is a key and a value, and by default the output is those lines, sorted by key.
//
//   -D job=pairs|map-only|combined|compared|framed|side-file|counters   which job
//   -D in=map|reduce|partition|compare -D do=throw|crash|exit|hold   what goes wrong at the key
//   "trap" -D times=N                                                 only on the first N tries -D
//   folder=DIR   gets a byte in `tries` for each; a held task goes on once `release` is there
#include <faro/job.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

class Trap {
 public:
  Trap(const faro::Settings& settings, Text place) : armed_(settings.Get("in", "") == place) {
    if (!armed_) return;
    action_ = settings.Choose("do", {"throw", "crash", "exit", "hold"});
    folder_ = settings.Require("folder");
    times_ = settings.Get("times", UINT64_MAX);
  }

  void Pass(Text key) const {
    if (!armed_ || key != "trap") return;
    std::ofstream(folder_ / "tries", std::ios::app) << '.';
    if (fs::file_size(folder_ / "tries") > times_) return;
    std::ignore = std::fputs("last words\n", stderr);
    if (action_ == "throw") throw std::runtime_error("the trap sprang");
    if (action_ == "crash") std::ignore = std::raise(SIGSEGV);
    if (action_ == "exit") std::_Exit(0);
    while (!fs::exists(folder_ / "release"))
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

 private:
  bool armed_;
  std::string action_;
  fs::path folder_;
  uint64_t times_ = 0;
};

// Writes a line before and after those of its task.
struct Framed {
  void Setup(faro::Output& out) { out.Write("begin", out.TaskNumber()); }
  void operator()(auto& /*group*/, faro::Output&) { ++calls; }
  void Cleanup(faro::Output& out) { out.Write("end", calls); }

  int calls = 0;
};

}  // namespace

FARO_JOB("probe") {
  const std::string job = settings.Choose(
      "job", {"pairs", "map-only", "combined", "compared", "framed", "side-file", "counters"});
  if (job == "map-only" || job == "side-file" || job == "counters") {
    std::string prefix;
    if (job == "side-file") std::ifstream(settings.SideFile("prefix.txt")) >> prefix;
    return faro::Job<>().Map([=](faro::Line line, auto& out) {
      if (job == "counters") out.Count(line.Text());
      out.Write(prefix + std::string(out.InputName()), line.Text());
    });
  }

  const auto pairs = faro::Job<Text, Text>()
                         .Map([trap = Trap(settings, "map")](faro::Line line, auto& out) {
                           const auto [key, value] = line.Parse<Text, Text>();
                           out.Count("Lines mapped");
                           out.Emit(key, value);
                           trap.Pass(key);
                         })
                         .PartitionBy([trap = Trap(settings, "partition")](Text key, int reducers) {
                           trap.Pass(key);
                           if (key == "below" || key == "above")
                             return key == "below" ? -1 : reducers;
                           return faro::Mod(key.front() - 'a', reducers);
                         });
  if (job == "compared") {
    return pairs
        .SortWith([trap = Trap(settings, "compare")](Text a, Text b) {
          trap.Pass(a);
          trap.Pass(b);
          return a <=> b;
        })
        .Reduce(Framed{});
  }
  if (job == "framed") return pairs.Reduce(Framed{});
  if (job == "combined") {
    // Joining is associative but not commutative, so it shows any record that moves.
    const auto joined = [](auto& group) {
      std::string all;
      for (const Text value : group.Values()) all += value;
      return all;
    };
    return pairs
        .Combine([=](auto& group, auto& out) {
          const std::string all = joined(group);
          out.Emit(group.Key(), all);
        })
        .Reduce([=](auto& group, auto& out) {
          const std::string all = joined(group);
          out.Write(group.Key(), all);
        });
  }
  return pairs.Reduce([trap = Trap(settings, "reduce")](auto& group, auto& out) {
    for (const auto& [key, value] : group) out.Write(key, value);
    trap.Pass(group.Key());
  });
}
