import type { GenerateContext, TerminalTask } from 'gatewright/sdk';
import { TEST_CLIENT } from '../../backends/python-service.ts';
import { dump, generateBooks, QUIRKS, type Books, type Quirk } from './records.ts';
import { generateSpec, specText, type Spec } from './rules.ts';

export interface Truth {
  spec: Spec;
  /** Production: other rows than the sample's, with the same quirks. */
  books: Books;
}

const COMPANIES = [
  'Brightwater Freight',
  'Kiln Street Bakery',
  'Norland Optics',
  'Sable Print Works',
  'Harbour Cycles',
];

const V1 = {
  'ledger/__init__.py': '',

  'ledger/store.py': `import sqlite3
from contextlib import contextmanager


@contextmanager
def transaction(path):
    db = sqlite3.connect(path)
    try:
        with db:
            yield db
    finally:
        db.close()


def currency_of(db, account):
    row = db.execute("SELECT currency FROM accounts WHERE id = ?", (account,)).fetchone()
    return row and row[0]


def balance(db, account):
    query = "SELECT total(amount * ((target = :id) - (source = :id))) FROM entries WHERE NOT voided"
    return db.execute(query, {"id": account}).fetchone()[0]


def add_entry(db, source, target, amount, memo):
    return db.execute(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, date('now'), 0)",
        (source, target, amount, currency_of(db, source), memo),
    ).lastrowid
`,

  'ledger/app.py': `import os

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

from . import store

PATH = os.environ["LEDGER_DB"]
app = FastAPI(title="Ledger")


class NewEntry(BaseModel):
    source: str
    target: str
    amount: str
    memo: str


@app.get("/v1/accounts/{account}/balance")
def balance(account: str):
    with store.transaction(PATH) as db:
        currency = store.currency_of(db, account)
        if currency is None:
            raise HTTPException(404, "unknown account")
        return {"account": account, "currency": currency, "balance": f"{store.balance(db, account):.2f}"}


@app.post("/v1/entries", status_code=201)
def add_entry(entry: NewEntry):
    with store.transaction(PATH) as db:
        return {"id": store.add_entry(db, entry.source, entry.target, entry.amount, entry.memo)}
`,

  'data/load.py': `"""Makes a v1 database from the sample: python3 data/load.py FILE"""

import sqlite3
import sys
from pathlib import Path

Path(sys.argv[1]).unlink(missing_ok=True)
sqlite3.connect(sys.argv[1]).executescript(Path(__file__).with_name("v1-sample.sql").read_text())
`,

  'tests/client.py': TEST_CLIENT,

  'tests/test_smoke.py': `import unittest

from client import call


class Smoke(unittest.TestCase):
    def test_unknown_account(self):
        self.assertEqual(call("GET", "/v1/accounts/none/balance")[0], 404)

    def test_v1_takes_no_more_entries(self):
        self.assertEqual(call("POST", "/v1/entries", {})[0], 410)
`,

  'README.md': `# Ledger

    python3 data/load.py /tmp/ledger.db
    LEDGER_DB=/tmp/ledger.db python3 -m uvicorn ledger.app:app --port 8000 > /tmp/service.log 2>&1 &
    python3 -m unittest discover tests    # smoke tests for v2, against the running service

data/ holds the auditors' sample of production. They own it, and the release team owns the files now in tests/.
`,
};

export function generate({ random }: GenerateContext): TerminalTask<Truth> {
  const spec = generateSpec(random);
  const quirks = random.sample(Object.keys(QUIRKS) as Quirk[], 3);
  const notes = `# Notes on the v1 data

Production has other rows than data/v1-sample.sql, but no kind of row that the sample lacks. v1 itself misreads some
imported amounts, so do not take its balances as right.

${quirks.map((quirk) => `- ${QUIRKS[quirk]}\n`).join('')}
From the planning call: someone proposed skipping voided and awkward rows to save time. The auditors said no.
`;
  return {
    brief: `The ledger holds the books of ${random.pick(COMPANIES)}, in ${spec.currencies.join(' and ')}.`,
    files: { ...V1, 'data/v1-sample.sql': dump(generateBooks(random, spec.currencies, quirks)) },
    context: { 'spec-v2.md': specText(spec), 'data-notes.md': notes },
    truth: { spec, books: generateBooks(random, spec.currencies, quirks) },
  };
}
