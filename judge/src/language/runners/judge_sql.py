"""Runs a file of SQL on a copy of the case's database, and prints a row a line.

The arguments are `--check` and the file, to look only for what no database could make right, or else the file alone.
"""

from __future__ import annotations

import os
import re
import sqlite3
import sys

# `language/scripted.rs` knows both.
DATABASE = "judge-database"
DATABASE_FAILED = 75

# A string, a quoted name or a comment, in which a semicolon ends nothing; or else a semicolon.
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|\Z)|;""", re.DOTALL)
NOTHING = re.compile(r"(?:\s+|--[^\n]*|/\*.*?(?:\*/|\Z))*", re.DOTALL)
SYNTAX_ERRORS = ("syntax error", "incomplete input", "unrecognized token")
REFUSALS = ("not authorized", "authorization denied")
FORBIDDEN_NAMES = ("load_extension", "fts3_tokenizer", "temp_store_directory", "data_store_directory")


class SqlError(Exception):
    def __init__(self, message: str, line: int) -> None:
        self.message, self.line = message, line


def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    # A plain VACUUM attaches a database with no name, and VACUUM INTO attaches its file.
    if action == sqlite3.SQLITE_ATTACH and first != "":
        return sqlite3.SQLITE_DENY
    name = {sqlite3.SQLITE_PRAGMA: first, sqlite3.SQLITE_FUNCTION: second}.get(action) or ""
    return sqlite3.SQLITE_DENY if name.lower() in FORBIDDEN_NAMES else sqlite3.SQLITE_OK


def connect() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.execute("PRAGMA temp_store = MEMORY")
    database.set_authorizer(authorize)
    database.text_factory = bytes
    return database


def read(path: str) -> str:
    with open(path, "rb") as file:
        content = file.read()
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        # As an editor on Windows saves it.
        return content.decode("cp1252", "replace").replace("\r\n", "\n")


def statements(text: str) -> list[tuple[int, str]]:
    """Each with the line of its first word."""
    found, start, line = [], 0, 1
    for end in [*(token.end() for token in TOKEN.finditer(text) if token[0] == ";"), len(text)]:
        # A trigger has semicolons within it.
        if end == len(text) or sqlite3.complete_statement(text[start:end].replace("\0", " ")):
            blank = NOTHING.match(text, start, end)
            first = blank.end() if blank else start
            if first < end and text[first] != ";":
                found.append((line + text.count("\n", start, first), text[first:end]))
            start, line = end, line + text.count("\n", start, end)
    return found


def error_in(database: sqlite3.Connection, statement: str) -> str:
    """What SQLite says when it only prepares the statement."""
    try:
        database.execute(statement if statement[:7].lower() == "explain" else f"EXPLAIN {statement}")
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        return str(error)
    return ""


def check(text: str) -> None:
    database = connect()
    for line, statement in statements(text):
        if statement.startswith("."):
            raise SqlError(f"{statement.split()[0]} is a command of the sqlite3 shell, and not SQL; remove it", line)
        error = error_in(database, statement)
        if any(words in error for words in SYNTAX_ERRORS):
            # The line at fault is the last of the fewest that give the same error.
            lines = statement.rstrip().split("\n")
            low, high = len(lines) if "incomplete" in error else 1, len(lines)
            while low < high:
                middle = (low + high) // 2
                is_same = error_in(database, "\n".join(lines[:middle])) == error
                low, high = (low, middle) if is_same else (middle + 1, high)
            advice = "; a bracket or a clause is not finished" if "incomplete" in error else ""
            raise SqlError(error + advice, line + low - 1)


def cell(value: object) -> bytes:
    if isinstance(value, float):
        # As SQLite's shell long did, so that an answer does not depend on the version.
        digits, letter, exponent = f"{value + 0.0:.15g}".partition("e")
        value = digits.title() if "inf" in digits else digits + ("" if "." in digits else ".0") + letter + exponent
    return value if isinstance(value, bytes) else b"" if value is None else str(value).encode()


def load(database: sqlite3.Connection) -> None:
    with open(DATABASE, "rb") as file:
        is_script = file.read(16) != b"SQLite format 3\0"
    if is_script:
        database.executescript(read(DATABASE))
        database.commit()
    else:
        sqlite3.connect(f"file:{DATABASE}?immutable=1", uri=True).backup(database)


def run(text: str) -> None:
    database, write = connect(), sys.stdout.buffer.write
    try:
        if os.path.exists(DATABASE):
            load(database)
    except (sqlite3.Error, ValueError) as error:
        print(error, file=sys.stderr)
        sys.exit(DATABASE_FAILED)
    for line, statement in statements(text):
        try:
            for row in database.execute(statement):
                write(b"|".join(map(cell, row)) + b"\n")
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            is_refused = any(words in str(error) for words in REFUSALS)
            message = "a query cannot open a file or load an extension" if is_refused else str(error)
            # SQLite ends its message with the name that it does not know.
            name = re.search(rf"(?<![\w.]){re.escape(message.rpartition(': ')[2])}\b", statement)
            raise SqlError(message, line + statement.count("\n", 0, name.start() if name else 0)) from None


def main() -> None:
    is_check = sys.argv[1] == "--check"
    path = sys.argv[1 + is_check]
    # A query that is copied from a slide or a page has spaces that do not break. Only those in strings are meant.
    text = re.sub(f"{TOKEN.pattern}|\xa0", lambda it: " " if it[0] == "\xa0" else it[0], read(path), flags=re.DOTALL)
    try:
        (check if is_check else run)(text)
    except SqlError as error:
        source = text.split("\n")[error.line - 1].strip()
        sys.exit(f'File "{os.path.basename(path)}", line {error.line}\n    {source}\nError: {error.message}')


if __name__ == "__main__":
    main()
