"""Encodings and targets, against python-chess and the games' own records."""

from collections import Counter

import chess
import pytest
import torch
from package import random_boards, shahmat
from program import shahmat as program
from torch.utils.data import DataLoader

ALL = {"window.held_out_share": 0}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games") / "it's here"
    for seed in (1, 2, 3):
        added = shahmat.selfplay("builtin", folder, games=8, seed=seed, threads=1)
    assert added.games == 8
    return added


def as_mover_sees(board):
    return board.copy(stack=False) if board.turn else board.mirror()


def codes_of(board):
    seen, codes = as_mover_sees(board), [0] * 64
    for square, piece in seen.piece_map().items():
        may_castle = seen.clean_castling_rights() >> square & 1
        codes[square] = (
            13 + (not piece.color) if may_castle else piece.piece_type + 6 * (not piece.color)
        )
    if seen.has_legal_en_passant():
        codes[seen.ep_square] = 15
    return codes


def numbered(board, text):
    move = board.parse_uci(text)
    if board.is_castling(move):
        move = board._to_chess960(move)
    flip = 0 if board.turn else 56
    promotion = None if move.promotion == chess.KNIGHT else move.promotion
    seen = chess.Move(move.from_square ^ flip, move.to_square ^ flip, promotion)
    return shahmat.POLICY_MOVES.index(seen.uci())


def test_the_encodings_say_what_the_docs_do():
    boards = random_boards(40)
    squares, planes = shahmat.encode(boards, "squares"), shahmat.encode(boards)
    for row, board in enumerate(boards):
        assert squares.squares[row].tolist() == codes_of(board)
        assert squares.counters[row, 0] == pytest.approx(min(board.halfmove_clock, 100) / 100)
        own_pawns = planes.planes[row, 0].flatten().nonzero().flatten().tolist()
        assert own_pawns == list(as_mover_sees(board).pieces(chess.PAWN, chess.WHITE))
        texts = list(shahmat.Network().evaluate(board).policy)
        for batch in (squares, planes):
            assert batch.moves[row][batch.legal[row]].tolist() == [
                numbered(board, x) for x in texts
            ]
        for column in range(len(texts)):
            move = chess.Move.from_uci(shahmat.POLICY_MOVES[squares.moves[row, column]])
            parts = squares.origins, squares.destinations, squares.promotions
            expected = [move.from_square, move.to_square, (move.promotion or 1) - 1]
            assert [int(part[row, column]) for part in parts] == expected


def targets_from_records(folder, share):
    """As docs/training.md gives them."""
    for game in shahmat.games(folder):
        board = chess.Board(game.fen)
        rows = []
        for move, target in zip(game.moves, game.targets, strict=True):
            policy = {numbered(board, text): chance for text, chance in target.policy.items()}
            rows.append((codes_of(board), policy, target, board.turn))
            board.push_uci(move)
        white = {"1-0": [1, 0, 0], "0-1": [0, 0, 1], "1/2-1/2": [0, 1, 0]}[game.result]
        wdl = torch.tensor(white if rows[-1][3] else white[::-1], dtype=torch.float)
        if game.ending == "length limit":
            wdl = torch.tensor(rows[-1][2].wdl)
        for left, (codes, policy, target, _) in enumerate(reversed(rows), 1):
            if target.simulations:
                wdl = torch.tensor(target.wdl).lerp(wdl, share)
            if target.train:
                yield tuple(codes), policy, wdl, left
            wdl = wdl.flip(0)


def test_a_pass_has_each_position_once_with_the_learners_targets(played):
    expected = {}
    for codes, *targets in targets_from_records(played, 0.85):
        expected.setdefault(codes, []).append(targets)
    dataset = shahmat.Dataset(played, 100, encoding="squares", augment=False, settings=ALL)
    batches = list(dataset)
    assert len(batches) == len(dataset) > 10
    for batch in batches:
        for row in range(len(batch)):
            legal = batch.legal[row]
            policy = dict(
                zip(batch.moves[row][legal].tolist(), batch.policy[row].tolist(), strict=False)
            )
            candidates = expected[tuple(batch.squares[row].tolist())]
            agrees = [
                policy == pytest.approx(wanted, abs=1e-3)
                and batch.wdl[row].allclose(wdl, atol=1e-3)
                and batch.moves_left[row] in (-1, left)
                for wanted, wdl, left in candidates
            ]
            candidates.pop(agrees.index(True))
            assert not batch.policy[row][~legal].any()
    assert not any(expected.values())


def rows_of(batches):
    return [
        (*x.tolist(), *y.tolist()) for b in batches for x, y in zip(b.squares, b.wdl, strict=True)
    ]


def dataset_of(played, **options):
    options = {"encoding": "squares", "augment": False, "settings": ALL} | options
    return shahmat.Dataset(played, 97, **options)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_share_a_pass_and_each_pass_has_another_order(played, start):
    dataset = dataset_of(played)
    everything = rows_of(dataset)
    loader = DataLoader(dataset, batch_size=None, num_workers=2, multiprocessing_context=start)
    first, second = rows_of(loader), rows_of(loader)
    assert first != second and Counter(first) == Counter(second) == Counter(everything)
    dataset.set_epoch(0)
    assert rows_of(loader) == everything


@pytest.mark.parametrize("most", [10**6, 500])
def test_ranks_share_a_pass_in_as_many_batches_each(played, most):
    everything = Counter(rows_of(dataset_of(played)))
    settings = ALL | {"window.max": most}
    shares = [
        list(dataset_of(played, rank=rank, world_size=3, settings=settings)) for rank in range(3)
    ]
    assert len({tuple(map(len, share)) for share in shares}) == 1
    seen = Counter(row for share in shares for row in rows_of(share))
    assert not seen - everything and (everything - seen).total() <= 6


def test_held_out_games_are_apart_and_boards_are_turned(played):
    half = {"window.held_out_share": 0.5}
    parts = [rows_of(dataset_of(played, settings=half, held_out=held)) for held in (False, True)]
    plain = rows_of(dataset_of(played))
    assert all(parts) and Counter(parts[0] + parts[1]) == Counter(plain)
    turned = rows_of(dataset_of(played, augment=True))
    assert 0.1 < sum(a != b for a, b in zip(plain, turned, strict=True)) / len(plain) < 0.9
    assert [Counter(row) for row in plain] == [Counter(row) for row in turned]


@pytest.mark.parametrize("encoding", ["planes", "squares", "sparse", "pieces"])
def test_every_tensor_of_every_encoding_has_a_row_for_each_position(played, encoding):
    batch = next(iter(shahmat.Dataset(played, 7, encoding=encoding)))
    assert {len(getattr(batch, name)) for name in batch.names} == {7}
    assert batch.policy.sum(1).allclose(torch.ones(7))
    with pytest.raises(AttributeError, match="legal.*but no plane"):
        _ = batch.plane


def test_a_run_gives_its_learners_window_and_a_damaged_shard_is_skipped(tmp_path):
    run = tmp_path / "run"
    program("train", "--run", run, "--positions", 50000, "--set", "rating.time_share=0")
    window = shahmat.Run(run).metrics()[-1]["run/window"]
    assert sum(map(len, shahmat.Dataset(run))) == window
    assert sum(map(len, shahmat.Dataset(run, whole=True))) > window + 10000
    (shard, *_) = sorted(run.glob("games/**/*.games"))
    shard.write_bytes(shard.read_bytes()[:-5])
    with pytest.warns(UserWarning, match="skipped a shard"):
        assert len(shahmat.Dataset(run, whole=True)) > 0
