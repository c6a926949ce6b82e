#include "web/api/request.h"

#include <algorithm>
#include <cmath>

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat::web {
namespace {

constexpr int kMaxDepth = 4;
constexpr int kMaxFields = 1000;  // of one object
constexpr int kMaxObjects = 25000;

Json parse_object(std::string_view text) {
  std::array<int, kMaxDepth + 2> fields{};
  int objects = 0;
  const auto check_size = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    if (depth > kMaxDepth) throw InputError("the body is nested more than ", kMaxDepth, " deep");
    if (event == Json::parse_event_t::key && ++fields[depth] > kMaxFields)
      throw InputError("the body has an object of more than ", kMaxFields, " fields");
    if (event != Json::parse_event_t::object_start) return true;
    fields[depth + 1] = 0;
    if (++objects > kMaxObjects)
      throw InputError("the body has more than ", kMaxObjects, " objects");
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

Move parse_move(const Position& position, std::string_view text) {
  const Move move = find_uci_move(position, text);
  return move ? move : parse_san(position, text);
}

Request::Request(std::string_view body, std::initializer_list<std::string_view> fields)
    : body_(parse_object(body)) {
  check_fields(fields);
}

Request Request::part(const Json& value, std::initializer_list<std::string_view> fields) {
  if (!value.is_object()) throw InputError("each must be an object");
  Request request;
  request.body_ = value;
  request.check_fields(fields);
  return request;
}

void Request::check_fields(std::initializer_list<std::string_view> fields) const {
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

std::span<const Json> Request::list(const char* name) const {
  const Json* found = find(name, &Json::is_array, "a list");
  if (found == nullptr) return {};
  return found->get_ref<const Json::array_t&>();
}

Game Request::game() const {
  const std::optional<std::string> fen = text("fen");
  const std::optional<int> array = whole_number("array", 0, 959);
  if (fen && array) throw InputError("give fen or array, not both");
  Game game(fen ? parse_epd(*fen) : Position::chess960(array.value_or(518)));
  const std::span<const Json> moves = list("moves");
  if (moves.size() > kMaxPlies) throw InputError("a game may have ", kMaxPlies, " plies");
  for (const Json& entry : moves) {
    if (!entry.is_string()) throw InputError("moves must be a list of texts");
    game.play(parse_move(game.position(), entry.get_ref<const std::string&>()));
  }
  return game;
}

bool Request::is_chess960(const Game& game) const {
  const Json* flag = find("chess960", &Json::is_boolean, "true or false");
  return (flag != nullptr && flag->get<bool>()) || whole_number("array", 0, 959) ||
         game.start().needs_chess960();
}

}  // namespace shahmat::web
