#pragma once

#include <optional>

#include "base/error.h"
#include "base/report/json.h"
#include "engine/board/game.h"

namespace shahmat::web {

constexpr size_t kMaxBodyBytes = 1 << 20;
constexpr size_t kMaxPlies = 2000;

// A stated limit is in use; the same request may succeed later.
class Busy : public Error {
 public:
  using Error::Error;
};

class NotFound : public InputError {
 public:
  using InputError::InputError;
};

// In UCI's notation or SAN. Throws InputError.
Move parse_move(const Position& position, std::string_view text);

// A request's JSON object. All of this throws InputError, naming the field. Null counts as absent.
class Request {
 public:
  // Refuses fields other than those listed, since a misspelt one would silently do nothing.
  Request(std::string_view body, std::initializer_list<std::string_view> fields);

  // An object within a request.
  static Request part(const Json& value, std::initializer_list<std::string_view> fields);

  std::optional<std::string> text(const char* name) const;
  std::string required_text(const char* name) const;
  std::optional<double> number(const char* name, double least, double most) const;
  std::optional<int> whole_number(const char* name, int least, int most) const;
  std::vector<std::pair<std::string, std::string>> texts_by_name(const char* name) const;
  std::span<const Json> list(const char* name) const;

  // From `fen` or `array`, and `moves`.
  Game game() const;
  bool is_chess960(const Game& game) const;

 private:
  Request() = default;

  void check_fields(std::initializer_list<std::string_view> fields) const;
  const Json* find(const char* name, bool (Json::*is_right)() const noexcept,
                   std::string_view kind) const;

  Json body_;
};

}  // namespace shahmat::web
