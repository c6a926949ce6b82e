#include "web/server/server.h"

// Browsers open many connections at once.
#define CPPHTTPLIB_LISTEN_BACKLOG 256
#include <httplib.h>

#include <chrono>
#include <cstring>
#include <future>
#include <list>

#include "base/host/system.h"
#include "base/report/json.h"
#include "engine/notation/move_tree.h"
#include "engine/play/strength_limit.h"
#include "web/api/rules.h"
#include "web/api/run_view.h"
#include "web/api/searches.h"
#include "web/server/app_files.h"
#include "web/server/own_programs.h"

namespace shahmat::web {
namespace {

using Http = httplib::Request;
using Reply = httplib::Response;
using Handled = httplib::Server::HandlerResponse;

// An open connection holds a thread.
constexpr int kKeepAliveSeconds = 2;

// A thread for each open connection. The library's pool counts a thread that is waking as idle, so
// in a burst it leaves requests waiting behind long searches. Only the listener calls this.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    open_.remove_if([](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (open_.size() >= kMostConnections) return false;
    try {
      open_.push_back(std::async(std::launch::async, std::move(serve)));
    } catch (const std::system_error&) {
      return false;  // The user's limit on threads is reached.
    }
    return true;
  }

  void shutdown() override { open_.clear(); }

 private:
  static constexpr size_t kMostConnections = 256;

  std::list<std::future<void>> open_;
};

void refuse(Reply& reply, int status, const std::string& why) {
  reply.status = status;
  reply.set_content(to_text({{"error", why}}), "application/json");
}

int status_for(const std::exception& error) {
  if (dynamic_cast<const NotFound*>(&error) != nullptr) return 404;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return 400;
  return dynamic_cast<const Busy*>(&error) != nullptr ? 429 : 500;
}

template <typename Answer>
void answer_with(Reply& reply, const Answer& answer) {
  try {
    reply.set_content(to_text(answer()), "application/json");
  } catch (const std::exception& error) {
    refuse(reply, status_for(error), error.what());
  }
}

class Server {
 public:
  explicit Server(const ServerOptions& options)
      : options_(options),
        networks_(options.open_network, options.network, options.run),
        searches_(networks_, options.threads, options.seed) {
    if (options.run) run_view_.emplace(*options.run, options.open_network);
    configure();
    add_routes();
  }

  int bind() {
    errno = 0;
    const int port = options_.port == 0 ? http_.bind_to_any_port(options_.host) : options_.port;
    if (options_.port == 0 ? port > 0 : http_.bind_to_port(options_.host, port)) return port;
    const int cause = errno;
    if (cause == EADDRINUSE)
      throw InputError("port ", port, " is taken: choose another with --port, or 0 for any");
    const bool known = cause == EACCES || cause == EADDRNOTAVAIL;
    throw InputError("cannot listen on ", in_quotes(options_.host), ", port ", options_.port, ": ",
                     known ? std::strerror(cause) : "there is no such address");
  }

  void run() {
    const std::jthread watcher([this](const std::stop_token& ended) {
      for (; !ended.stop_requested(); sleep_for_seconds(0.05)) {
        if (options_.stop.stop_requested()) http_.stop();
      }
    });
    if (!http_.listen_after_bind()) throw Error("the server could no longer accept connections");
  }

 private:
  void configure() {
    http_.new_task_queue = [] { return new ConnectionThreads; };
    // The library's own choice would let a second server share the port.
    http_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_timeout(kKeepAliveSeconds);
    http_.set_payload_max_length(kMaxBodyBytes);
    http_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
          "form-action 'none'; frame-ancestors 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "same-origin"}});
    http_.set_pre_routing_handler([this](const Http& request, Reply& reply) {
      return admit(request, reply) ? Handled::Unhandled : Handled::Handled;
    });
    http_.set_error_handler([](const Http& /*request*/, Reply& reply) {
      if (!reply.body.empty()) return;
      refuse(reply, reply.status,
             reply.status == 413 ? concat("a body may have ", kMaxBodyBytes, " bytes")
                                 : httplib::status_message(reply.status));
    });
  }

  bool admit(const Http& request, Reply& reply) {
    const Access& access = options_.access;
    const std::string host = request.get_header_value("Host");
    if (!access.allows_host(host)) {
      refuse(reply, 403, concat("the host ", in_quotes(host), " is foreign; see --allow-host"));
    } else if (request.has_header("Origin") &&
               !Access::is_own_origin(request.get_header_value("Origin"), host)) {
      refuse(reply, 403, "pages of other origins may not use this server");
    } else if (request.path.starts_with("/api/") && !has_token(request) && !is_trusted(request)) {
      // The app's files are no secret, and it is the app that sends a browser's token.
      refuse(reply, 401, "this needs the token: the server printed an address that carries it");
    } else {
      return true;
    }
    return false;
  }

  // The app has a header of its own, which leaves Authorization to a proxy's password.
  bool has_token(const Http& request) const {
    constexpr std::string_view kScheme = "Bearer ";
    const std::string given = request.get_header_value("Authorization");
    return (given.starts_with(kScheme) && options_.access.is_token(given.substr(kScheme.size()))) ||
           options_.access.is_token(request.get_header_value("Shahmat-Token"));
  }

  bool is_trusted(const Http& request) {
    return options_.access.trusts_own_programs &&
           own_programs_.have_opened({request.remote_addr, request.remote_port},
                                     {request.local_addr, request.local_port});
  }

  void get(const std::string& path, const std::function<Json()>& answer) {
    http_.Get(path, [answer](const Http& /*request*/, Reply& reply) {
      reply.set_header("Cache-Control", "no-store");
      answer_with(reply, answer);
    });
  }

  // The body is read here, so that its Content-Type does not matter: curl's is a form's.
  void post(const std::string& path,
            const std::function<Json(const Http&, std::string_view)>& answer) {
    http_.Post(path,
               [answer](const Http& request, Reply& reply, const httplib::ContentReader& read) {
                 std::string body;
                 const auto add = [&](const char* data, size_t size) {
                   return body.append(data, size).size() <= kMaxBodyBytes;
                 };
                 if (!request.is_multipart_form_data() && read(add)) {
                   answer_with(reply, [&] { return answer(request, body); });
                   return;
                 }
                 reply.status = reply.status == 413 || body.size() > kMaxBodyBytes ? 413 : 400;
               });
  }

  void add_routes() {
    const auto post_rule = [this](const std::string& path, Json (*answer)(std::string_view)) {
      post(path, [answer](const Http& /*request*/, std::string_view body) { return answer(body); });
    };
    post_rule("/api/game", describe_game);
    post_rule("/api/move", check_move);
    post_rule("/api/pgn/read", read_pgn);
    post_rule("/api/pgn/write", write_pgn);
    const auto post_search = [this](const std::string& path, auto answer) {
      post(path, [this, answer](const Http& request, std::string_view body) {
        return (searches_.*answer)(
            body, [&] { return options_.stop.stop_requested() || request.is_connection_closed(); });
      });
    };
    post_search("/api/search", &Searches::answer);
    post_search("/api/review", &Searches::review);
    get("/api/info", [this] { return info(); });
    get("/api/run", [this] { return run_view().overview(); });
    get("/api/run/games", [this] { return run_view().recent_games(); });
    get("/api/run/openings", [this] { return run_view().openings(); });
    http_.set_exception_handler([](const Http& /*request*/, Reply& reply, const auto& /*error*/) {
      refuse(reply, 500, "the request could not be answered");
    });

    for (auto& [path, file] : app_files()) {
      // Their names change with their content.
      const char* caching =
          path.starts_with("/assets/") ? "max-age=31536000, immutable" : "no-cache";
      http_.Get(path, [served = file, caching](const Http& /*request*/, Reply& reply) {
        reply.set_header("Cache-Control", caching);
        reply.set_content(served.content, served.type);
      });
    }
    http_.Get("/", [](const Http& /*request*/, Reply& reply) {
      refuse(reply, 404, "this build has the API, but no browser app: see docs/building.md");
    });
  }

  RunView& run_view() {
    if (!run_view_) throw NotFound("the server was started without --run");
    return *run_view_;
  }

  Json info() const {
    return {{"version", SHAHMAT_VERSION},
            {"run", options_.run ? Json(options_.run->root().string()) : Json()},
            {"networks", networks_.names()},
            {"given_network", options_.network ? Json(*options_.network) : Json()},
            {"searches", searches_.under_way()},
            {"elo", {{"least", StrengthLimit::kLeastElo}, {"most", StrengthLimit::kMostElo}}},
            {"limits",
             {{"body_bytes", kMaxBodyBytes},
              {"plies", kMaxPlies},
              {"variation_moves", MoveTree::kMaxVariationMoves},
              {"searches", Searches::kMostAtOnce},
              {"movetime", Searches::kMostMilliseconds},
              {"kept_trees", Searches::kKeptTrees}}}};
  }

  const ServerOptions& options_;
  Networks networks_;
  Searches searches_;
  std::optional<RunView> run_view_;
  OwnPrograms own_programs_;
  httplib::Server http_;
};

}  // namespace

void serve(const ServerOptions& options, const std::function<void(int port)>& listening) {
  Server server(options);
  listening(server.bind());
  server.run();
}

}  // namespace shahmat::web
