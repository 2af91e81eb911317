from okey_env.formats.records import game_of, read_records


def read_games(path):
    """Each line's number, its record and the game after its moves, with its result checked."""
    for number, record in read_records(path):
        yield number, record, game_of(record, f"{path}, line {number}")
