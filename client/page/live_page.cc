#include "client/page/live_page.h"

#include <faro/detail/numbers.h>
#include <fmt/format.h>

#include "client/page/document.h"
#include "client/page/http_server.h"
#include "client/report/report.h"
#include "client/session/master_link.h"
#include "common/connections/token.h"
#include "common/protocol/problem.h"

namespace faro {
namespace {

constexpr std::string_view kJobRoute = "/data/job/";
constexpr std::chrono::seconds kPatience{5};

class ClusterPage final : public LivePage {
 public:
  explicit ClusterPage(ClusterFolder folder) : folder_(std::move(folder)) {}

  std::string Address() const override {
    return fmt::format("http://127.0.0.1:{}/{}", server_.Port(), query_);
  }

 private:
  HttpReply Answer(std::string_view target) const try {
    const std::string_view path = target.substr(0, target.find('?'));
    if (!IsSameSecret(target.substr(path.size()), query_)) {
      return {.status = 403,
              .body = "The token is missing or old. `faro cluster status` prints the address.\n"};
    }
    if (path == "/") return {.type = "text/html", .body = PageDocument("null", "null")};
    if (path == "/data/cluster") return {.type = "application/json", .body = Overview()};
    if (JobId job = 0; path.starts_with(kJobRoute) &&
                       detail::ParseText(path.substr(kJobRoute.size()), job).empty()) {
      Channel master = Connect();
      return {.type = "application/json", .body = AsJson(AskForView(master, job))};
    }
    return {.status = 404, .body = "There is no such page.\n"};
  } catch (const std::exception&) {
    const proto::Problem problem = ProblemOf(std::current_exception());
    return {.status = problem.kind() == proto::Problem::USAGE ? 404U : 500U,
            .body = DescribeProblem(problem)};
  }

  Channel Connect() const {
    Channel master = ConnectTo(folder_);
    master.SetTimeout(kPatience);
    return master;
  }

  std::string Overview() const {
    Channel master = Connect();
    proto::Request request;
    request.set_size(0);
    const proto::Reply size = Ask(master, request);
    request.set_list(true);
    return AsJson(size.cluster(), Ask(master, request).jobs());
  }

  ClusterFolder folder_;
  std::string query_ = "?token=" + RandomHex(16);
  HttpServer server_{[this](std::string_view target) { return Answer(target); }};
};

}  // namespace

std::unique_ptr<LivePage> ServeLivePage(const ClusterFolder& folder) {
  return std::make_unique<ClusterPage>(folder);
}

}  // namespace faro
