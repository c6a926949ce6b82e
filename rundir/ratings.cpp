#include "rundir/ratings.h"

#include <cmath>
#include <set>

#include "base/host/writing.h"
#include "rundir/rating/scale.h"

namespace shahmat {
namespace {

uint64_t nodes_of_newest(std::span<const RatingResult> results) {
  const RatingResult* newest = nullptr;
  for (const RatingResult& result : results) {
    if (parse_network_name(result.first) && (newest == nullptr || result.first >= newest->first))
      newest = &result;
  }
  return newest != nullptr ? newest->nodes : 0;
}

FittedRating with_scale_error(FittedRating rating) {
  const auto margin = [&](double bound) {
    return std::hypot(bound - rating.elo, kNormal95 * kScaleDeviation);
  };
  if (rating.low) rating.low = rating.elo - margin(*rating.low);
  if (rating.high) rating.high = rating.elo + margin(*rating.high);
  return rating;
}

}  // namespace

Json row_with(Json row, const FittedRating& rating) {
  row.update({{"elo", rating.elo},
              {"elo_low", rating.low ? Json(*rating.low) : Json()},
              {"elo_high", rating.high ? Json(*rating.high) : Json()},
              {"games", rating.games}});
  return row;
}

Ratings::Ratings(std::span<const RatingResult> results, std::optional<uint64_t> nodes)
    : nodes_(nodes.value_or(nodes_of_newest(results))) {
  std::set<std::string> settled;
  for (const RatingResult& result : results) {
    if (result.nodes != nodes_) continue;
    encounters_.push_back(result);
    if (result.is_earlier) continue;
    settled.insert(result.first);
    if (!result.second_elo) between_networks_.push_back(result);
  }
  // Names sort as their networks were published.
  for (const auto& [name, rating] : fit_ratings(encounters_)) {
    if (const auto published = parse_network_name(name)) {
      networks_.push_back(
          {with_scale_error(rating), name, published->step, !settled.contains(name)});
    } else {
      outside_engines_[name] = rating;
    }
  }
}

std::optional<NetworkRating> Ratings::newest() const {
  return networks_.empty() ? std::nullopt : std::optional(networks_.back());
}

std::optional<FittedRating> Ratings::of_outside_engine(const std::string& name) const {
  const auto found = outside_engines_.find(name);
  return found == outside_engines_.end() ? std::nullopt : std::optional(found->second);
}

// By their own games alone.
Json Ratings::gain_of_newest() const {
  std::vector<Encounter> direct;
  for (Encounter encounter : between_networks_) {
    if (encounter.first != networks_.back().network) continue;
    if (!direct.empty() && encounter.second > direct[0].second) direct.clear();
    encounter.second_elo = 0;
    if (direct.empty() || encounter.second == direct[0].second) direct.push_back(encounter);
  }
  const auto gains = fit_ratings(direct);
  if (gains.empty()) return {};
  const std::string& parent = direct[0].second;
  return row_with(
      {{"over", parent}, {"step", parse_network_name(parent).value_or(Publication()).step}},
      gains.begin()->second);
}

Json Ratings::table(const RunDirectory& run) const {
  const std::vector<std::string> kept = list_names(run.nets());
  Json networks = Json::array();
  for (const NetworkRating& rating : networks_) {
    if (&rating != &networks_.back() && !std::ranges::binary_search(kept, rating.network)) continue;
    networks.push_back(row_with(
        {{"network", rating.network}, {"step", rating.step}, {"provisional", rating.provisional}},
        rating));
  }

  // By rating, since stored results may have another name for a reference.
  std::map<std::optional<double>, int> games;
  for (const Encounter& encounter : encounters_) games[encounter.second_elo] += encounter.games();
  std::vector<Json> others;
  for (const Reference& reference : references()) {
    const double elo = reference.elo;
    others.push_back(
        row_with({{"name", reference.name()}, {"fixed", true}}, {elo, elo, elo, games[elo]}));
  }
  for (const auto& [name, rating] : outside_engines_)
    others.push_back(row_with({{"name", name}, {"fixed", false}}, rating));
  std::ranges::stable_sort(others, {}, [](const Json& row) { return row["elo"].get<double>(); });

  return {{"anchored", true},     {"anchor", kScaleAnchor}, {"nodes", nodes_},
          {"networks", networks}, {"references", others},   {"gain", gain_of_newest()}};
}

void store_rating_table(const RunDirectory& run, const Json& table) {
  if (!table["networks"].empty()) write_atomically(run.rating_table(), to_text(table, 2) + '\n');
}

}  // namespace shahmat
