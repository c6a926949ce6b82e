#include "web/api/request.h"

#include <algorithm>
#include <cmath>

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat::web {
namespace {

constexpr int kMaxDepth = 4;
constexpr int kMaxFields = 1000;

Json parse_object(std::string_view text) {
  int fields = 0;
  const auto check_size = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    if (depth > kMaxDepth) throw InputError("the body is nested more than ", kMaxDepth, " deep");
    if (event == Json::parse_event_t::key && ++fields > kMaxFields)
      throw InputError("the body has more than ", kMaxFields, " fields");
    return true;
  };
  try {
    Json body = trim(text).empty() ? Json::object() : Json::parse(text, check_size);
    if (!body.is_object()) throw InputError("the body is not a JSON object");
    return body;
  } catch (const Json::exception& error) {
    throw InputError("the body is not JSON: ", std::string_view(error.what()).substr(0, 200));
  }
}

}  // namespace

Request::Request(std::string_view body, std::initializer_list<std::string_view> fields)
    : body_(parse_object(body)) {
  for (const auto& [name, value] : body_.items()) {
    if (std::ranges::count(fields, name) == 0)
      throw InputError("unknown field ", in_quotes(name), "; there are ", join(fields, ", "));
  }
}

const Json* Request::find(const char* name, bool (Json::*is_right)() const noexcept,
                          std::string_view kind) const {
  const auto found = body_.find(name);
  if (found == body_.end() || found->is_null()) return nullptr;
  if (!(*found.*is_right)()) throw InputError(name, " must be ", kind);
  return &*found;
}

std::optional<std::string> Request::text(const char* name) const {
  const Json* value = find(name, &Json::is_string, "text");
  return value != nullptr ? std::optional(value->get<std::string>()) : std::nullopt;
}

std::string Request::required_text(const char* name) const {
  if (auto value = text(name)) return *value;
  throw InputError(name, " is missing");
}

std::optional<double> Request::number(const char* name, double least, double most) const {
  const Json* found = find(name, &Json::is_number, "a number");
  if (found == nullptr) return std::nullopt;
  const auto value = found->get<double>();
  if (value < least || value > most)
    throw InputError(name, " must be from ", std::llround(least), " to ", std::llround(most));
  return value;
}

std::optional<int> Request::whole_number(const char* name, int least, int most) const {
  const std::optional<double> value = number(name, least, most);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) throw InputError(name, " must be a whole number");
  return static_cast<int>(*value);
}

std::vector<std::pair<std::string, std::string>> Request::texts_by_name(const char* name) const {
  std::vector<std::pair<std::string, std::string>> texts;
  if (const Json* object = find(name, &Json::is_object, "an object")) {
    for (const auto& [key, value] : object->items()) {
      if (!value.is_string()) throw InputError(name, ": ", in_quotes(key), " must be text");
      texts.emplace_back(key, value.get<std::string>());
    }
  }
  return texts;
}

Game Request::game() const {
  const std::optional<std::string> fen = text("fen");
  const std::optional<int> array = whole_number("array", 0, 959);
  if (fen && array) throw InputError("give fen or array, not both");
  Game game(fen ? parse_epd(*fen) : Position::chess960(array.value_or(518)));
  const Json* moves = find("moves", &Json::is_array, "a list");
  if (moves == nullptr) return game;
  if (moves->size() > kMaxPlies) throw InputError("a game may have ", kMaxPlies, " plies");
  for (const Json& entry : *moves) {
    if (!entry.is_string()) throw InputError("moves must be a list of texts");
    const auto& word = entry.get_ref<const std::string&>();
    const Move move = find_uci_move(game.position(), word);
    game.play(move ? move : parse_san(game.position(), word));
  }
  return game;
}

bool Request::is_chess960(const Game& game) const {
  const Json* flag = find("chess960", &Json::is_boolean, "true or false");
  return (flag != nullptr && flag->get<bool>()) || whole_number("array", 0, 959) ||
         game.start().needs_chess960();
}

}  // namespace shahmat::web
