#include <faro/job.h>

struct Reading {
  int year;
  int temp;
};

FARO_JOB("weather") {
  return faro::Job<Reading>()
      .Map([](faro::Line line, auto& out) { out.Emit(line.Parse<Reading>()); })
      .GroupBy(&Reading::year)
      .ThenSortBy(faro::Descending(&Reading::temp))
      .Reduce([](auto& group, auto& out) {
        for (const auto& [key, _] : group) out.Write(key.year, key.temp);
      });
}
