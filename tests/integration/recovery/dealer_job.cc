// Deals its lines round the reducers from a random start, so no two runs of a map are alike. With
// -D steps=2 the dealing comes between two steps.
#include <faro/job.h>

#include <random>

namespace {

int Deal(std::string_view /*line*/, int reducers) {
  static int64_t turn = std::random_device()();
  return faro::Mod(++turn, reducers);
}

}  // namespace

FARO_JOB("dealer") {
  const auto lines =
      faro::Job<std::string_view>().Map([](faro::Line line, auto& out) { out.Emit(line.Text()); });
  if (settings.Get("steps", 1) == 1) return lines.PartitionBy(Deal);
  return lines.Then(faro::Job<std::string_view>().PartitionBy(Deal));
}
