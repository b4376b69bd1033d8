// k-means, until no centre moves. Each line of the input is a point, as two numbers. Every round
// reads the points again, and gets the centres from the round before.
//
//   faro run examples/k_means.cc --input examples/points.txt --output centres -D k=3
#include <faro/job.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

struct Point {
  double x;
  double y;
};

struct Cluster {
  Point centre;
  int64_t size;
};

// The rounds emit no records, so the last step's reducer gets no group. It writes what they shared.
struct WriteClusters {
  void operator()(auto& /*group*/, auto& /*out*/) const {}

  static void Cleanup(faro::Output& out) {
    for (const Cluster& cluster : out.Settings().Previous().Shared<Cluster>()) out.Write(cluster);
  }
};

}  // namespace

FARO_JOB("k-means") {
  const auto k = settings.Get<size_t>("k", 3);
  const std::vector<Cluster> clusters = settings.Previous().Shared<Cluster>();

  // The first centres are the k points with the least hashes, which is as good as a random choice.
  // Like any choice, it may lead to a local optimum.
  const auto seed = faro::Job<uint64_t, Point>()
                        .Map([](faro::Line line, auto& out) {
                          const auto point = line.Parse<Point>();
                          out.Emit(faro::Hash(point), point);
                        })
                        .Reduce([k, taken = size_t{0}](auto& group, auto& out) mutable {
                          if (taken++ < k) out.Share(Cluster{group.Value(), 0});
                        })
                        .Reducers(1);

  // Until the reducer divides it, a Cluster here holds the sum of its points.
  const auto assign =
      faro::Job<size_t, Cluster>()
          .Map([clusters](faro::Line line, auto& out) {
            const auto point = line.Parse<Point>();
            const auto nearest =
                std::ranges::min_element(clusters, {}, [&](const Cluster& cluster) {
                  return std::hypot(cluster.centre.x - point.x, cluster.centre.y - point.y);
                });
            out.Emit(static_cast<size_t>(nearest - clusters.begin()), Cluster{point, 1});
          })
          .Fold([](const Cluster& a, const Cluster& b) {
            return Cluster{{a.centre.x + b.centre.x, a.centre.y + b.centre.y}, a.size + b.size};
          })
          .Reduce([clusters](auto& group, auto& out) {
            const auto [sum, size] = group.Value();
            const Point centre{sum.x / static_cast<double>(size),
                               sum.y / static_cast<double>(size)};
            const Point before = clusters[group.Key()].centre;
            out.Count("moved", std::hypot(centre.x - before.x, centre.y - before.y) > 1e-9 ? 1 : 0);
            out.Share(Cluster{centre, size});
          })
          .Reducers(1);
  const auto has_settled = [](const faro::Previous& round) { return round.Counter("moved") == 0; };

  return seed.Repeat(assign, has_settled, settings.Get("rounds", 100U))
      .Then(faro::Job<size_t, Cluster>().Reduce(WriteClusters()).Reducers(1));
}
