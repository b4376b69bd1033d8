// The typed API's additions: columns, times, steps, kept groups, headings and named outputs.
#include <faro/job.h>

namespace {

struct Sale {
  std::string town;
  faro::Time time;
  std::optional<double> amount;
};

}  // namespace

FARO_JOB("steps") {
  const auto by_day = faro::Job<faro::Date, std::string>()
                          .Headings("town", "towns")
                          .Reduce([](auto& group, auto& out) {
                            const auto day = out.To("day", group.Key());
                            const auto towns = group.Keep();
                            for (const auto& row : towns) day.Write(row.value, towns.size());
                          });
  return faro::Job<Sale>()
      .Map(faro::Columns<Sale>("town", "time", "amount"),
           [](const Sale& sale, auto& out) {
             if (sale.amount) return out.Emit(sale);
             out.To("unpriced").Write(sale.town, 0);
           })
      .GroupBy(&Sale::town)
      .ThenSortBy(&Sale::time)
      .Reduce([](auto& sales, auto& out) {
        out.Emit(floor<std::chrono::days>(sales.Key().time), sales.Key().town);
      })
      .Then(by_day);
}
