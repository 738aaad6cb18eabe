import sqlite3
import sys

from affray.hosting import Host, Result

game = sqlite3.connect("game.db", isolation_level=None)
game.executescript("""
    CREATE TABLE IF NOT EXISTS purses (account TEXT PRIMARY KEY, gold INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS paid (cursor INTEGER PRIMARY KEY);
""")
PAY = "INSERT INTO purses VALUES (?, 100) ON CONFLICT (account) DO UPDATE SET gold = gold + 100"

with Host(sys.argv[1], timer=False) as host:
    [(cursor,)] = game.execute("SELECT coalesce(max(cursor), 0) FROM paid")
    while results := host.results(after=cursor):
        for result in results:
            with game:  # the gold and the cursor are committed together, or neither is
                game.execute("BEGIN IMMEDIATE")
                is_new = game.execute("INSERT OR IGNORE INTO paid VALUES (?)", [result.cursor])
                account = isinstance(result, Result) and result.labels.get("account")
                if is_new.rowcount and account and result.winner == "party":
                    game.execute(PAY, [account])
            cursor = result.cursor
            print(cursor, flush=True)
game.close()
