"""The server of `play`, as a script uses it. The browser's tests are in web/app/tests."""

import base64
import contextlib
import gzip
import http.client
import io
import json
import random
import socket
import time
from urllib.parse import urlsplit

import chess
import chess.pgn
import pytest
from program import report, shahmat, started, wait_until


class Server:
    def __init__(self, url):
        self.url = url
        self.port = urlsplit(url).port

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection

    def reply(self, *request, **headers):
        with contextlib.closing(self.send(*request, **headers)) as connection:
            reply = connection.getresponse()
            return reply.status, reply.read()

    def api(self, path, body=None, status=200, **headers):
        got, text = self.reply(f"/api/{path}", body, **headers)
        assert got == status, text
        return json.loads(text)


@contextlib.contextmanager
def serving(*flags):
    with started("play", "--port=0", *flags) as process:
        yield Server(process.stdout.readline().strip())
        process.terminate()
        assert process.wait(timeout=30) == 0


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.mark.parametrize("array", [None, 0, 333, 959])
def test_the_rules_and_pgn_agree_with_python_chess(server, array):
    board = chess.Board() if array is None else chess.Board.from_chess960_pos(array)
    rng = random.Random(array or 1)
    fields = {"array": array, "moves": []}
    while not board.is_game_over(claim_draw=True) and board.ply() < 120:
        game = server.api("game", fields)
        expected = {move.uci(): board.san(move) for move in board.legal_moves}
        assert {move["uci"]: move["san"] for move in game["legal"]} == expected
        assert game["ending"] is None
        fields["moves"].append(rng.choice(sorted(expected)))
        board.push_uci(fields["moves"][-1])

    tags = {"White": "Réti, Richard", "Opening": "[x]"}
    pgn = server.api("pgn/write", fields | {"tags": tags})["pgn"]
    read = chess.pgn.read_game(io.StringIO(pgn))
    assert read.end().board().fen() == board.fen() and tags.items() <= dict(read.headers).items()
    (back,) = server.api("pgn/read", {"pgn": str(read)})["games"]
    assert back["moves"] == fields["moves"] and tags.items() <= back["tags"].items()


def described(node):
    branches = [described(child) for child in node.variations]
    return node.move, node.starting_comment, node.comment, node.nags, branches


@pytest.mark.parametrize("seed", range(4))
def test_variations_and_comments_agree_with_python_chess(server, seed):
    rng = random.Random(seed)
    nodes = [game := chess.pgn.Game()]
    game.comment = "Réti (1-0)"
    for count in range(150):
        parent = rng.choice(nodes[-3:] if count % 4 else nodes)
        if moves := [move for move in parent.board().legal_moves if not parent.has_variation(move)]:
            node = parent.add_variation(rng.choice(moves), nags=rng.sample(range(1, 20), count % 3))
            node.comment = rng.choice(["", f"after {count}; [%clk 0:01:00]"])
            node.starting_comment = f"before {count}" if node.starts_variation() else ""
            nodes.append(node)
    (read,) = server.api("pgn/read", {"pgn": str(game)})["games"]
    assert len(read["moves"]) + len(read["variations"]) == len(nodes) - 1
    written = server.api("pgn/write", read)["pgn"]
    assert described(chess.pgn.read_game(io.StringIO(written))) == described(game)


RETI_TRAP = "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Nf6 Qd3 e5 dxe5 Qa5+ Bd2 Qxe5 O-O-O Nxe4"
OPERA_GAME = """e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5
Bxb5+ Nbd7 O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#"""


@pytest.mark.slow
def test_a_review_repeats_and_respects_a_sound_sacrifice(server):
    moves = OPERA_GAME.split()

    def review():
        return [server.api("review", {"moves": moves, "ply": ply}) for ply in range(len(moves))]

    first = review()
    marks = [each["judgement"] for each in first]
    assert marks[18::2] == [None] * 8
    assert marks[moves.index("Nxd7")]
    for each in first:
        assert not each["judgement"] or each["best"]["uci"] != each["played"]["uci"]
    # Neither a kept tree nor a busy machine has a say.
    server.api("search", {"moves": moves[:17], "nodes": 50000})
    with contextlib.closing(server.send("/api/search", {"movetime": 60000})):
        assert review() == first
    wait_until(lambda: server.api("info")["searches"] == 0, seconds=25)
    assert "no move" in server.api("review", {}, status=400)["error"]


@pytest.mark.slow
def test_a_review_learns_from_what_the_players_went_on_to_find(server):
    def review(moves, move):
        return server.api("review", {"moves": moves.split(), "ply": moves.split().index(move)})

    # Edward Lasker against Thomas, 1912: the queen's sacrifice mates.
    opening = "d4 e6 Nf3 f5 Nc3 Nf6 Bg5 Be7 Bxf6 Bxf6 e4 fxe4 Nxe4 b6 Ne5 O-O Bd3 Bb7 Qh5 Qe7"
    punished = review(f"{opening} Qxh7+ Kxh7", "Qe7")
    assert punished["judgement"] == "blunder"
    assert punished["played"]["line_san"][:4] == ["Qe7", "Qxh7+", "Kxh7", "Nxf6+"]
    assert punished["played"]["chances"] < 0.05
    # Reti against Tartakower, 1910: the capture is the search's own first choice.
    reti = server.api("review", {"moves": f"{RETI_TRAP} Qd8+ Kxd8".split(), "ply": 15})
    assert (reti["judgement"], reti["played"]["mate"]) == ("blunder", -3)
    assert reti["best"]["san"] != "Nxe4"
    # A blunder stays one when the opponent overlooks it.
    overlooked = review("e4 e5 Bc4 Nc6 Qh5 Nf6 Qe2 Bc5", "Nf6")
    assert (overlooked["judgement"], overlooked["played"]["mate"]) == ("blunder", -1)
    # Rotlewi against Rubinstein, 1907: the queen's move is right because of the rook's.
    attack = """d4 d5 Nf3 e6 e3 c5 c4 Nc6 Nc3 Nf6 dxc5 Bxc5 a3 a6 b4 Bd6 Bb2 O-O Qd2 Qe7 Bd3 dxc4
    Bxc4 b5 Bd3 Rd8 Qe2 Bb7 O-O Ne5 Nxe5 Bxe5 f4 Bc7 e4 Rac8 e5 Bb6+ Kh1 Ng4 Be4 Qh4 g3 Rxc3"""
    assert review(attack, "Qh4")["judgement"] is None
    assert "ply" in server.api("review", {"moves": ["e4"], "ply": 1}, status=400)["error"]


def test_a_long_analysis_finds_a_short_mate_that_the_network_overlooks(server):
    # The page asks in slices, and each must keep the mate.
    for nodes in [200_000, 1000]:
        found = server.api("search", {"moves": RETI_TRAP.split(), "nodes": nodes, "lines": 3})
        assert (found["moves"][0]["san"], found["moves"][0]["mate"]) == ("Qd8+", 3)


def test_a_review_marks_a_short_mate_in_a_game_that_is_decided_anyway(server):
    def mark(fen, move):
        return server.api("review", {"fen": fen, "moves": [move]})["judgement"]

    can_mate = "6k1/pp3ppp/2n5/8/8/8/PPP2PPP/1NB1R1K1 w - - 0 1"
    assert mark(can_mate, "Re8#") is None
    assert mark(can_mate, "Nc3") == "inaccuracy"
    far_behind = "6k1/pp3ppp/2n5/8/8/2N5/PPP2PPP/2B1R1K1 b - - 0 1"
    assert mark(far_behind, "f6") is None
    assert mark(far_behind, "a6") == "inaccuracy"


def test_a_packed_file_is_read_within_a_limit(server):
    def read(text, status=200):
        file = base64.encodebytes(gzip.compress(text)).decode()
        return server.api("pgn/read", {"file": file}, status)

    found = read(b"1. e4 e4 *\n1. d4 *")
    assert found["games"][0]["moves"] == ["d2d4"] and "line 1" in found["skipped"][0]
    assert "8 MB" in read(b" " * (9 << 20), 400)["error"]
    assert "100000 games" in read(b"a *" * 100_001, 400)["error"]


def test_positions_are_read_as_games(server):
    fen = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
    text = f'FEN: {fen}\r\n8/8/8/8/8/8/8/8 w\r\n7k/8/6K1/8/8/8/8/R7 w - - bm Ra8#; id "a";\r\n'
    found = server.api("pgn/read", {"file": base64.b64encode(text.encode("utf-16")).decode()})
    assert [game["fen"] for game in found["games"]] == [fen, fen]
    assert [note[:7] for note in found["skipped"]] == ["line 2:"]


def test_a_search_as_curl_would_send_it(server):
    body = json.dumps({"fen": "7k/8/6K1/8/8/8/8/R7 w - -", "nodes": 500}) + " " * 10000
    found = server.api("search", body, **{"Content-Type": "application/x-www-form-urlencoded"})
    assert (found["best"], found["proven"], found["moves"][0]["mate"]) == ("a1a8", True, 1)
    assert sum(move["prior"] for move in found["moves"]) == pytest.approx(1, abs=0.01)


def test_each_line_is_searched_beside_a_mate(server):
    fen = "6k1/5ppp/8/8/8/1q6/r4PPP/3R2K1 w - - 0 1"
    found = server.api("search", {"fen": fen, "nodes": 30000, "lines": 4})
    assert (found["best"], found["proven"], found["wdl"]) == ("d1d8", False, [1, 0, 0])
    assert all(move["visits"] > 1000 and move["line"] for move in found["moves"][1:4])
    assert all(move["wdl"] is None or move["wdl"][2] > 0.5 for move in found["moves"][1:])


def test_priors_are_those_of_eval_however_long_the_search(server):
    moves = ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5c6"]
    policy = json.loads(shahmat("eval", stdin="startpos moves " + " ".join(moves)).stdout)["policy"]
    server.api("search", {"moves": moves[:-1], "nodes": 5000})
    shown = []
    for fields in ({"nodes": 1}, {"nodes": 20000}, {"nodes": 5000, "lines": 3}, {"elo": 1900}):
        found = server.api("search", {"moves": moves} | fields)
        shown.append({move["uci"]: move["prior"] for move in found["moves"]})
    assert all(priors == shown[0] for priors in shown)
    assert shown[0] == pytest.approx(policy, abs=0.005)


def test_foreign_hosts_and_origins_are_refused(server):
    own = f"localhost:{server.port}"
    for host in (own, "localhost:9", "[::1]:9", "127.0.0.1"):
        server.api("game", {}, Host=host, Origin=f"http://{host}")
    for host in (
        "example.test",
        "localhost.example.test",
        "127.0.0.1.example.test:9",
        "192.0.2.1",
        "",
    ):
        assert "foreign" in server.api("info", status=403, Host=host)["error"]
    for origin in (
        "http://example.test",
        "null",
        "http://localhost:9",
        f"http://{own}.example.test",
    ):
        server.api("game", {}, status=403, Host=own, Origin=origin)


def test_a_refused_body_is_not_taken_for_a_request(server):
    inner = "GET /api/info HTTP/1.1\r\nHost: localhost\r\n\r\n"
    outer = f"POST /api/game HTTP/1.1\r\nHost: example.test\r\nContent-Length: {len(inner)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(outer.encode())
        time.sleep(0.2)
        received = b""
        with contextlib.suppress(ConnectionError):
            connection.sendall(inner.encode())
            while part := connection.recv(65536):
                received += part
    assert b" 403 " in received and b" 200 " not in received


def test_beyond_loopback_it_needs_a_token():
    with serving("--host=0.0.0.0", "--allow-host=chess.test") as server:
        token = urlsplit(server.url).query.removeprefix("token=")
        assert len(token) == 32
        for wrong in ("", "Bearer ", f"Bearer {token[:-1]}", f"Bearer {token}0"):
            server.api("info", status=401, Authorization=wrong)
        server.api("info", status=401, Cookie=f"shahmat-{server.port}={token}")
        server.api("info", Authorization=f"Bearer {token}", Host="Chess.test:80")
        server.api("info", status=403, Authorization=f"Bearer {token}", Host="example.test")
    assert "8 or more" in shahmat("play", "--token", "", status=2).stderr


def test_limits(server):
    limits = server.api("info")["limits"]
    too_long = " " * (limits["body_bytes"] + 1)
    assert "a body may have" in server.api("game", too_long, status=413)["error"]
    server.api("game", iter([too_long.encode()]), status=413)
    server.api("search", {"movetime": limits["movetime"] + 1}, status=400)

    endless = {"movetime": limits["movetime"]}
    connections = [server.send("/api/search", endless) for _ in range(limits["searches"])]
    wait_until(lambda: server.api("info")["searches"] == limits["searches"], seconds=30)
    server.api("search", {"nodes": 1}, status=429)
    assert len(server.api("game", {})["legal"]) == 20
    for connection in connections:
        connection.close()
    wait_until(lambda: server.api("info")["searches"] == 0, seconds=25)


def test_a_run_is_shown_and_nothing_outside_it(trained):
    run, _ = trained
    with serving("--run", run) as server:
        overview = server.api("run")
        status = report("status", "--run", run)
        assert overview["metrics"]["step"][-1] == overview["status"]["steps"] == status["steps"]
        newest = overview["networks"][0]["name"]
        assert server.api("search", {"nodes": 1})["network"] == newest
        assert server.api("run/openings")["networks"][-1]["name"] == newest
        game = server.api("run/games")["games"][0]
        assert len(server.api("game", {"moves": game["moves"]})["played"]) == len(game["moves"]) > 0
        for name in (status["network"], f"../nets/{newest}"):
            server.api("search", {"network": name}, status=404)
        for path in (f"/nets/{newest}", "/../README.md", "/assets/%2e%2e/%2e%2e/README.md"):
            assert server.reply(path)[0] == 404


def test_what_cannot_start_says_why(server, tmp_path):
    assert "is taken" in shahmat("play", "--port", server.port, status=2).stderr
    assert "no run in" in shahmat("play", "--run", tmp_path, status=2).stderr
    assert "is not a file" in shahmat("play", "--net", tmp_path / "none", status=2).stderr
