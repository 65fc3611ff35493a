import { DECIMALS } from './records.ts';
import type { Spec } from './rules.ts';

export const solution = (spec: Omit<Spec, 'currencies'>): Record<string, string> => ({
  'ledger/money.py': `import re
from decimal import Decimal

DECIMALS = ${JSON.stringify(DECIMALS)}


def to_minor(text, currency):
    match = re.fullmatch(r"([-(]?)([\\d,]+(?:\\.\\d+)?)([-)]?)", text.strip())
    if not match:
        raise ValueError(f"cannot read the amount {text!r}")
    minor = int(Decimal(match[2].replace(",", "")) * 10 ** DECIMALS[currency])
    return -minor if match[1] or match[3] else minor


def to_text(minor, currency):
    return f"{Decimal(minor).scaleb(-DECIMALS[currency]):f}"
`,

  'ledger/store.py': `import sqlite3
from contextlib import contextmanager


@contextmanager
def transaction(path):
    db = sqlite3.connect(path, isolation_level=None)
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            yield db
    finally:
        db.close()


def book(db, parent, lines):
    parent_id = db.execute("INSERT INTO ${spec.journal} VALUES (?, ?, ?, ?)", parent).lastrowid
    db.executemany("INSERT INTO ${spec.lines} VALUES (?, ?, ?)", [(parent_id, *line) for line in lines])
    return parent_id


def balance(db, account):
    row = db.execute("SELECT currency FROM accounts WHERE id = ?", (account,)).fetchone()
    query = """SELECT coalesce(sum(amount_minor), 0) FROM ${spec.lines} JOIN ${spec.journal} ON id = parent_id
               WHERE account_id = ? AND NOT voided"""
    return row and (db.execute(query, (account,)).fetchone()[0], row[0])
`,

  'ledger/migration.py': `from .money import to_minor
from .store import book

SCHEMA = [
    "ALTER TABLE accounts ADD closed INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE ${spec.journal} (id INTEGER PRIMARY KEY, memo TEXT, booked_on TEXT, voided INTEGER)",
    "CREATE TABLE ${spec.lines} (parent_id INTEGER, account_id TEXT, amount_minor INTEGER)",
    "CREATE TABLE request_keys (key TEXT PRIMARY KEY, body TEXT, parent_id INTEGER)",
]


def migrate(db):
    if db.execute("PRAGMA user_version").fetchone()[0] == 2:
        return
    for statement in SCHEMA:
        db.execute(statement)
    for id, source, target, amount, currency, *rest in db.execute("SELECT * FROM entries").fetchall():
        try:
            minor = to_minor(amount, currency)
        except ValueError as error:
            raise SystemExit(f"entry {id}: {error}")
        for account in (source, target):
            db.execute("INSERT OR IGNORE INTO accounts VALUES (?, 'Unknown', ?, 1)", (account, currency))
        book(db, (id, *rest), [(source, -minor), (target, minor)])
    db.execute("DROP TABLE entries")
    db.execute("PRAGMA user_version = 2")
`,

  'ledger/__main__.py': `import argparse
import sys

from . import store
from .migration import migrate
from .money import to_text

parser = argparse.ArgumentParser(prog="ledger")
commands = parser.add_subparsers(dest="command", required=True)
for name in ("migrate", "balance", "${spec.auditCommand}"):
    commands.add_parser(name).add_argument("--db", required=True)
commands.choices["balance"].add_argument("account")
args = parser.parse_args()

with store.transaction(args.db) as db:
    if args.command == "migrate":
        migrate(db)
    elif args.command == "balance":
        found = store.balance(db, args.account)
        if not found:
            print("unknown account", file=sys.stderr)
            sys.exit(${spec.unknownExit})
        print(to_text(*found), found[1])
    else:
        rows = db.execute("SELECT parent_id FROM ${spec.lines} GROUP BY 1 HAVING sum(amount_minor) != 0 ORDER BY 1").fetchall()
        for (id,) in rows:
            print(id)
        if rows:
            sys.exit(1)
`,

  'ledger/app.py': `import os
from typing import List, Optional

from fastapi import FastAPI, Header, HTTPException, Response
from pydantic import BaseModel

from . import store
from .money import to_text

PATH = os.environ["LEDGER_DB"]
app = FastAPI(title="Ledger")


class Line(BaseModel):
    account_id: str
    amount_minor: int


class Posting(BaseModel):
    memo: str
    booked_on: str
    lines: List[Line]


def balance_of(account):
    with store.transaction(PATH) as db:
        found = store.balance(db, account)
    if not found:
        raise HTTPException(404, "unknown account")
    return found


@app.post("/v2/${spec.journal}", status_code=201)
def post(posting: Posting, response: Response, key: Optional[str] = Header(None, alias="${spec.keyHeader}")):
    if not key:
        raise HTTPException(400, "missing key")
    with store.transaction(PATH) as db:
        earlier = db.execute("SELECT body, parent_id FROM request_keys WHERE key = ?", (key,)).fetchone()
        if earlier:
            if earlier[0] != repr(posting):
                raise HTTPException(${spec.conflictStatus}, "key used with another body")
            response.status_code = 200
            return {"id": earlier[1]}
        lines = [(line.account_id, line.amount_minor) for line in posting.lines]
        open_accounts = dict(db.execute("SELECT id, currency FROM accounts WHERE NOT closed"))
        currencies = {open_accounts.get(account) for account, _ in lines}
        if len(lines) < 2 or sum(amount for _, amount in lines) or len(currencies) > 1 or None in currencies:
            raise HTTPException(422, "invalid lines")
        id = store.book(db, (None, posting.memo, posting.booked_on, 0), lines)
        db.execute("INSERT INTO request_keys VALUES (?, ?, ?)", (key, repr(posting), id))
        return {"id": id}


@app.get("/v2/accounts/{account}/balance")
def balance(account: str):
    minor, currency = balance_of(account)
    return {"account_id": account, "currency": currency, "balance_minor": minor}


@app.get("/v1/accounts/{account}/balance")
def old_balance(account: str):
    minor, currency = balance_of(account)
    return {"account": account, "currency": currency, "balance": to_text(minor, currency)}


@app.post("/v1/entries")
def old_entries():
    raise HTTPException(410, "use v2")
`,
});
