#include "training/status/status.h"

#include "base/error.h"
#include "rundir/ladder_record.h"
#include "rundir/learner_claim.h"
#include "rundir/ratings.h"
#include "rundir/worker_status.h"
#include "training/config/settings.h"

namespace shahmat {
namespace {

Json role_state(const Sighting& role, const char* waiting_field) {
  const bool alive = role.shows_life();
  return {{"alive", alive},
          {"host", role.state.value("host", Json())},
          {"waiting_for", alive ? role.state.value(waiting_field, Json()) : Json()}};
}

}  // namespace

Json read_status(const RunDirectory& run) {
  if (!run.list_checkpoints().empty()) run.check_usable();
  if (!run.exists()) throw InputError("there is no run in ", run.root().string());
  Settings::stored_in(run.newest_config().value_or(""));  // refuses damaged or later settings
  const FileClock clock(run.root());
  const Sighting seen(read_learner_state(run), clock.age_of(newest_learner_heartbeat(run)));
  const Json& learner = seen.state;
  const bool learning = seen.shows_life();
  const WorkerStatus workers = read_worker_status(run, learner, clock);
  double rate = 0;
  for (const Json& worker : workers.live) {
    if (worker["positions_per_second"].is_number())
      rate += worker["positions_per_second"].get<double>();
  }

  Json learner_row = role_state(seen, "waiting_for");
  learner_row.update({{"ranks", learner.value("ranks", 1)},
                      {"unread_shards", learner.value("unread_shards", uint64_t{0})},
                      {"holds_workers_back", learning && learner.value("behind", false)}});
  const Json rater_row = learning && learner.contains("rater_waiting_for")
                             ? role_state(seen, "rater_waiting_for")
                             : role_state({run.rater_heartbeat(), clock}, "waiting_for");
  const auto networks = run.list_networks();
  Json warnings = learner.value("warnings", Json::array());
  const Ratings ratings(
      read_rating_results(run, [&](const std::string& damage) { warnings.push_back(damage); }));
  const std::optional<NetworkRating> rating = ratings.newest();
  Json ladder = Json::array();
  for (const Attempt& attempt : Attempt::all_of(run)) ladder.push_back(attempt.report());
  if (!ladder.empty() && ladder.back()["state"] == "learning" && learning)
    ladder.back()["lesson_share"] = learner.value("lesson_share", Json());
  // A learner's counts are the larger when its games came from outside the run.
  return {{"run", run.root().string()},
          {"games", std::max(workers.games, learner.value("games", uint64_t{0}))},
          {"positions", std::max(workers.positions, learner.value("positions", uint64_t{0}))},
          {"learned_games", learner.value("games", uint64_t{0})},
          {"steps", learner.value("steps", uint64_t{0})},
          {"nets", networks.size()},
          {"network", networks.empty() ? Json() : Json(networks.front().path.string())},
          {"shape", learner.value("shape", Json())},
          {"ladder", ladder},
          {"elo", rating ? Json(rating->elo) : Json()},
          {"elo_margin", rating ? Json(rating->margin()) : Json()},
          {"ratings", rating ? ratings.table(run) : Json()},
          {"minutes", learner.value("minutes", 0.0)},
          {"finished", is_finished(run, learner)},
          {"positions_per_second", rate},
          {"samples_per_second", learning ? learner.value("samples_per_second", 0.0) : 0.0},
          {"damaged_shards", learner.value("damaged_shards", uint64_t{0})},
          {"repeated_games", learner.value("repeated_games", uint64_t{0})},
          {"skipped_steps", learner.value("skipped_steps", uint64_t{0})},
          {"warnings", warnings},
          {"learner", learner_row},
          {"rater", rater_row},
          {"workers", workers.live},
          {"lost_workers", workers.lost},
          {"excluded_workers", list_names(run.excluded())}};
}

}  // namespace shahmat
