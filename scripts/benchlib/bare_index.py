"""The least that any reindex must do: parse each row, hash it, and insert its text into FTS5."""

import glob
import hashlib
import sqlite3
import sys

import orjson


def texts(home):
    for path in sorted(glob.glob(f"{home}/log/*/*.jsonl")):
        with open(path, "rb") as file:
            for line in file:
                hashlib.sha256(line[41:-1]).hexdigest()
                yield (orjson.loads(line)["payload"]["text"],)


db = sqlite3.connect(sys.argv[2])
db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61')")
db.executemany("INSERT INTO words VALUES (?)", texts(sys.argv[1]))
db.commit()
