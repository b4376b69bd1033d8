// PageRank, until no more than a ten-thousandth of the rank moves in a round. Each line of the
// input is a page and then the pages that it links to.
//
//   faro run examples/page_rank.cc --input examples/links.txt --output ranks
#include <faro/job.h>

#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr double kDamping = 0.85;
constexpr double kUnitsOfRank = 1e6;  // Counters are whole numbers.

// What a page hears in a round: from itself its links and its last rank, and from others a share.
struct Message {
  std::vector<std::string> links;
  double rank;
  double share;
};

struct Page {
  std::vector<std::string> links;
  double last_rank = 0;
  double inflow = 0;
};

Page Gather(auto& group) {
  Page page;
  for (const Message& message : group.Values()) {
    page.links.insert(page.links.end(), message.links.begin(), message.links.end());
    page.last_rank += message.rank;
    page.inflow += message.share;
  }
  return page;
}

// Ranks here add up to the number of pages. That of a page with no links goes to all alike.
void Spread(const std::string& name, const Page& page, double rank, auto& out) {
  out.Emit(name, Message{page.links, rank, 0});
  for (const std::string& link : page.links)
    out.Emit(link, Message{{}, 0, rank / static_cast<double>(page.links.size())});
  out.Count("pages");
  out.Count("moved", std::llround(std::abs(rank - page.last_rank) * kUnitsOfRank));
  if (page.links.empty()) out.Count("stranded", std::llround(rank * kUnitsOfRank));
}

}  // namespace

FARO_JOB("page-rank") {
  using Step = faro::Job<std::string, Message>;
  const faro::Previous before = settings.Previous();
  const auto pages = static_cast<double>(before.Counter("pages"));
  const double stranded = static_cast<double>(before.Counter("stranded")) / kUnitsOfRank;

  const auto start =
      Step()
          .Map([](faro::Line line, auto& out) {
            std::vector<std::string> words;
            line.ForEachWord([&](std::string_view word) { words.emplace_back(word); });
            if (words.empty()) return;
            out.Emit(words[0], Message{{words.begin() + 1, words.end()}, 0, 0});
            for (const std::string& link : std::span(words).subspan(1)) out.Emit(link, Message{});
          })
          .Reduce([](auto& group, auto& out) {
            const Page page = Gather(group);
            Spread(group.Key(), page, 1, out);
          });
  const auto round = Step().Reduce([=](auto& group, auto& out) {
    const Page page = Gather(group);
    Spread(group.Key(), page, 1 - kDamping + kDamping * (page.inflow + stranded / pages), out);
  });
  const auto has_settled = [](const faro::Previous& last) {
    return static_cast<double>(last.Counter("moved")) <=
           1e-4 * kUnitsOfRank * static_cast<double>(last.Counter("pages"));
  };
  const auto write = Step().Reduce([=](auto& group, auto& out) {
    const double rank = Gather(group).last_rank;
    out.Write(group.Key(), rank / pages);
  });
  return start.Repeat(round, has_settled, settings.Get("rounds", 100U)).Then(write);
}
