#include "arena/contest/description.h"

#include "base/report/json.h"
#include "base/text.h"

namespace shahmat {
namespace {

// A journal's header has lost the bytes that are not UTF-8.
std::string as_stored(const std::string& text) { return Json::parse(to_text(Json(text))); }

}  // namespace

std::string MatchDescription::text() const {
  return concat(players[0], " (", identities[0], ") ", players[1], " (", identities[1], ") ",
                conditions);
}

std::optional<MatchDescription> MatchDescription::between_the_same(std::string_view other) const {
  MatchDescription found = *this;
  for (size_t i = 0; i < players.size(); ++i) {
    const std::string start = as_stored(players[i]) + " (";
    const size_t end = other.find(") ", start.size());
    if (!other.starts_with(start) || end == std::string_view::npos) return std::nullopt;
    found.identities[i] = other.substr(start.size(), end - start.size());
    other.remove_prefix(end + 2);
  }
  if (other != as_stored(conditions)) found.conditions = other;
  return found;
}

std::string MatchDescription::change_since(const MatchDescription& earlier) const {
  for (size_t i = 0; i < players.size(); ++i) {
    if (identities[i] != earlier.identities[i]) return concat(players[i], " has changed");
  }
  return "the book or a flag has changed";
}

}  // namespace shahmat
