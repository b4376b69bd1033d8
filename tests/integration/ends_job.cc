// Jobs that use the engine's two ends. -D job=NAME chooses one.
#include <faro/job.h>

namespace {

using std::optional;
using std::string;

struct Typed {
  string name;
  int32_t count;
  optional<double> price;
  optional<faro::Time> time;
  optional<bool> paid;
};

auto EchoTyped() {
  return faro::Job<>()
      .Map(faro::Columns<Typed>("name", "count", "price", "time", "paid"),
           [](const Typed& row, auto& out) { out.Write(row); })
      .Headings("name", "count", "price", "time", "paid");
}

// Lines of "KEY NUMBER". It sets the others aside, and writes each number less its key's mean.
auto Deviations() {
  return faro::Job<string, int64_t>()
      .Map([](faro::Line line, auto& out) {
        if (line.Text().starts_with('#')) return out.To("comments").Write(line.Text());
        const auto [key, number] = line.Parse<std::tuple<string, int64_t>>();
        out.Emit(key, number);
      })
      .Reduce([](auto& group, auto& out) {
        const auto rows = group.Keep();
        int64_t total = 0;
        for (const auto& row : rows) total += row.value;
        const int64_t mean = total / static_cast<int64_t>(rows.size());
        for (const auto& [key, number] : rows) out.Write(key, number - mean);
      });
}

// How many words occur each number of times. With -D faulty=1 the second step splits its groups.
auto Histogram(bool faulty) {
  const auto second = faro::Job<int64_t, string>()
                          .PartitionBy([faulty](int64_t times, const string& word, int reducers) {
                            return (faulty ? word.back() : static_cast<int>(times)) % reducers;
                          })
                          .Reduce([](auto& group, auto& out) {
                            out.Count("histogram rows");
                            out.Write(group.Key(), group.Keep().size());
                          });
  return faro::Job<string>()
      .Map([](faro::Line line, auto& out) { out.Emit(string(line.Text())); })
      .Reduce([](auto& group, auto& out) {
        const string word = group.Key();
        out.Count("words");
        out.To("words").Write(word);
        out.Emit(static_cast<int64_t>(group.Keep().size()), word);
      })
      .Then(second);
}

// Where each line or record starts, and its size. -D length=0 is for whole files.
faro::raw::Steps Places(int length) {
  const auto write = [](faro::Line line, auto& out) {
    out.Write(out.InputName(), line.Offset(), line.Text().size());
  };
  if (length < 0) return faro::Job<>().Map(write);
  if (length == 0) return faro::Job<>().Map(faro::WholeFiles(), write);
  return faro::Job<>().Map(faro::FixedLength{static_cast<uint32_t>(length)}, write);
}

// Counts the lines of words*, and then keeps the counts of those that are in wanted* too.
auto CountWanted() {
  using Step = faro::Job<string, uint64_t>;
  const auto emit = [](faro::Line line, auto& out) { out.Emit(string(line.Text()), 0); };
  return Step()
      .Map("words*", emit)
      .Reduce([](auto& group, auto& out) {
        const string word = group.Key();
        out.Emit(word, group.Keep().size());
      })
      .Then(Step().Map("wanted*", emit).Reduce([](auto& group, auto& out) {
        const string word = group.Key();
        const auto rows = group.Keep();
        uint64_t count = 0;
        for (const auto& row : rows) count += row.value;
        if (rows.size() == 2) out.Write(word, count);
      }));
}

}  // namespace

FARO_JOB("ends") {
  const string job =
      settings.Choose("job", {"typed", "deviations", "histogram", "places", "wanted"});
  if (job == "places") return Places(settings.Get("length", -1));
  if (job == "wanted") return CountWanted();
  if (job == "typed") return EchoTyped();
  if (job == "deviations") return Deviations();
  return Histogram(settings.Get("faulty", false));
}
