#include "web/api/tree_fields.h"

#include "engine/notation/move_text.h"

namespace shahmat::web {
namespace {

size_t node_named(const Request& entry, const char* field, const MoveTree& tree) {
  if (const auto node = entry.whole_number(field, 0, static_cast<int>(tree.size()) - 1))
    return *node;
  throw InputError(field, " is missing");
}

void add_variation(const Request& entry, MoveTree& tree) {
  const size_t parent = node_named(entry, "parent", tree);
  if (tree.is_full())
    throw InputError("a game may have ", MoveTree::kMaxVariationMoves, " moves in them");
  if (tree[parent].ply == kMaxPlies) throw InputError("a line may have ", kMaxPlies, " plies");
  tree.add(parent, parse_move(tree[parent].after, entry.required_text("move")));
}

void add_notes(const Request& entry, MoveTree& tree) {
  const size_t node = node_named(entry, "at", tree);
  MoveTree::Notes& notes = tree.notes(node);
  notes = {entry.text("before").value_or(""), entry.text("comment").value_or("")};
  for (const Json& glyph : entry.list("glyphs")) {
    if (!glyph.is_number_unsigned() || glyph > 255)
      throw InputError("glyphs must be numbers from 0 to 255");
    notes.glyphs.push_back(glyph);
  }
  if (node == 0 && !(notes.before.empty() && notes.glyphs.empty()))
    throw InputError("the start can have only a comment");
}

}  // namespace

MoveTree tree_of(const Request& request, const Game& game) {
  MoveTree tree(game);
  for (const Json& entry : request.list("variations"))
    naming("variations", [&] { add_variation(Request::part(entry, {"parent", "move"}), tree); });
  for (const Json& entry : request.list("notes")) {
    naming("notes",
           [&] { add_notes(Request::part(entry, {"at", "before", "comment", "glyphs"}), tree); });
  }
  return tree;
}

Json tree_fields(const MoveTree& tree, bool chess960) {
  Json variations = Json::array();
  Json all_notes = Json::array();
  for (size_t at = 0; at < tree.size(); ++at) {
    const MoveTree::Node& node = tree[at];
    if (at > tree.end())
      variations.push_back({{"parent", node.parent}, {"move", to_uci(node.move, chess960)}});
    if (node.notes.empty()) continue;
    Json& notes = all_notes.emplace_back(Json{{"at", at}});
    if (!node.notes.before.empty()) notes["before"] = node.notes.before;
    if (!node.notes.comment.empty()) notes["comment"] = node.notes.comment;
    if (!node.notes.glyphs.empty()) notes["glyphs"] = node.notes.glyphs;
  }
  return {{"variations", variations}, {"notes", all_notes}};
}

}  // namespace shahmat::web
