// Jobs that break a contract, chosen with -D fault. examples/broken_weather.cc has the others.
// A line is two numbers.
#include <faro/job.h>

#include <cmath>
#include <random>

namespace {

struct Point {
  int x;
  double y;
};

using Less = bool (*)(const Point&, const Point&);

bool LessOrEqual(const Point& a, const Point& b) { return a.x <= b.x; }
bool LessY(const Point& a, const Point& b) { return a.y < b.y; }
bool LessInEither(const Point& a, const Point& b) { return a.x < b.x || a.y < b.y; }
bool ClearlyLess(const Point& a, const Point& b) { return a.x + 1 < b.x; }
bool Always(const Point& /*a*/, const Point& /*b*/) { return true; }

bool ByChance(const Point& /*a*/, const Point& /*b*/) {
  static std::minstd_rand random;
  return random() % 2 == 0;
}

Point TotalOf(auto& group) {
  Point total{group.Key().x, 0};
  for (const auto& [key, _] : group) total.y += key.y;
  return total;
}

}  // namespace

FARO_JOB("gallery") {
  const auto job = faro::Job<Point>().Map([](faro::Line line, auto& out) {
    const auto [x, y] = line.Parse<int, int>();
    out.Emit(Point{x, y < 0 ? std::nan("") : y});
  });
  const auto fault = settings.Require<std::string>("fault");
  if (fault == "default-partitioner") {
    return job.GroupWith([](const Point& a, const Point& b) { return a.x <=> b.x; });
  }
  if (fault == "combiner") {
    return job.Combine([](auto& group, auto& out) { out.Emit(Point{group.Key().x + 1, 0}); });
  }
  if (fault == "near-keys") {
    return job.GroupWith(
        [](const Point& a, const Point& b) { return std::abs(a.x - b.x) > 1 ? 1 : 0; });
  }
  if (fault == "count-in-key" || fault == "count-in-key-fixed") {
    const auto totals = faro::Job<Point>()
                            .Map([](faro::Line line, auto& out) {
                              out.Emit({std::get<0>(line.Parse<int, int>()), 1});
                            })
                            .GroupBy(&Point::x)
                            .ThenSortBy(&Point::y)
                            .Reduce([](auto& group, auto& out) { out.Write(TotalOf(group)); });
    const auto add_up = [](auto& group, auto& out) { out.Emit(TotalOf(group)); };
    if (fault == "count-in-key") return totals.Combine(add_up);
    return totals.CombineGroups(add_up);
  }
  const auto values = faro::Job<int, double>().Map([](faro::Line line, auto& out) {
    const auto [x, y] = line.Parse<int, int>();
    out.Emit(x, y / 7.0);
  });
  if (fault == "folded-mean") return values.Fold([](double a, double b) { return (a + b) / 2; });
  if (fault == "mean" || fault == "none") {
    return values.Combine([divides = fault == "mean"](auto& group, auto& out) {
      double sum = 0;
      int count = 0;
      for (const double value : group.Values()) {
        sum += value;
        ++count;
      }
      out.Count("passes");
      out.Emit(group.Key(), divides ? sum / count : sum);
    });
  }
  const std::map<std::string, Less> comparators = {
      {"less-or-equal", LessOrEqual}, {"nan", LessY},     {"either-field", LessInEither},
      {"tolerance", ClearlyLess},     {"always", Always}, {"chance", ByChance}};
  return job.SortWith(comparators.at(fault));
}
