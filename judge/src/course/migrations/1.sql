-- Times are seconds since 1970. An assignment is named as in judge.toml, and practice has the empty name.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE accounts (
    id TEXT PRIMARY KEY COLLATE NOCASE,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('student', 'assistant', 'teacher')),
    section TEXT NOT NULL DEFAULT '',
    -- A JSON list of the other ids by which a gradebook may know them.
    aliases TEXT NOT NULL DEFAULT '[]',
    password_hash TEXT,
    is_disabled INTEGER NOT NULL DEFAULT 0,
    -- The triggers below raise it whenever one of their scores may have changed.
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('session', 'token', 'link', 'browser')),
    -- The link that makes the first teacher has none.
    account TEXT REFERENCES accounts,
    expires INTEGER NOT NULL,
    -- The student as whom a member of staff sees the site.
    views_as TEXT REFERENCES accounts
) STRICT;
CREATE INDEX credentials_by_account ON credentials (account);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    -- Another account, if staff uploaded it.
    uploader TEXT NOT NULL REFERENCES accounts,
    idempotency_key TEXT,
    content_digest TEXT NOT NULL,
    is_from_draft INTEGER NOT NULL DEFAULT 0,
    -- It came after the end of its contest. Time that is added later does not change that.
    is_practice INTEGER NOT NULL DEFAULT 0,
    needs_judging INTEGER NOT NULL DEFAULT 1,
    -- Why the judge failed the last time that it tried. It will try again.
    fault TEXT,
    -- The result without its cases and sources, and the digest of the problem as it then was.
    summary TEXT,
    problem_digest TEXT,
    UNIQUE (uploader, idempotency_key)
) STRICT;
CREATE INDEX submissions_by_account ON submissions (account, assignment, problem);
CREATE INDEX submissions_by_problem ON submissions (problem, problem_digest);
CREATE INDEX submissions_by_assignment ON submissions (assignment, problem);
CREATE INDEX submissions_by_time ON submissions (assignment, submitted);
CREATE INDEX submissions_to_judge ON submissions (account) WHERE needs_judging;

CREATE TABLE files (
    submission INTEGER NOT NULL REFERENCES submissions,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (submission, name)
) STRICT;

CREATE TABLE results (
    submission INTEGER PRIMARY KEY REFERENCES submissions,
    -- As in the results file, before lateness and marks.
    judgement TEXT NOT NULL,
    -- The build and each case by the digest of its manifest, so that a rejudge runs only what has changed.
    runs TEXT NOT NULL
) STRICT;

-- The same, for the teacher's own solutions.
CREATE TABLE solution_runs (problem TEXT PRIMARY KEY, runs TEXT NOT NULL) STRICT;

-- What is in a student's editor.
CREATE TABLE drafts (
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    -- A JSON list of names with their texts.
    files TEXT NOT NULL,
    saved INTEGER NOT NULL,
    -- It is of an exam, and has not been looked at since the student's time ended.
    is_to_collect INTEGER NOT NULL,
    PRIMARY KEY (account, assignment, problem)
) STRICT;
CREATE INDEX drafts_to_collect ON drafts (account, assignment) WHERE is_to_collect;

CREATE TABLE decisions (
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    score REAL,
    is_excused INTEGER NOT NULL,
    chosen INTEGER REFERENCES submissions,
    comment TEXT NOT NULL,
    PRIMARY KEY (account, assignment, problem)
) STRICT;

CREATE TABLE marks (
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    -- As in the results file.
    marks TEXT NOT NULL,
    PRIMARY KEY (assignment, problem, account)
) STRICT;

-- The deductions that markers have added or repriced, as a JSON list.
CREATE TABLE prices (
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    prices TEXT NOT NULL,
    PRIMARY KEY (assignment, problem)
) STRICT;

CREATE TABLE extensions (
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    deadline INTEGER NOT NULL,
    PRIMARY KEY (account, assignment)
) STRICT;

-- The assignments whose marks and hidden results students may now see.
CREATE TABLE releases (assignment TEXT PRIMARY KEY) STRICT;

-- As `judge grade --confirm` takes them.
CREATE TABLE confirmations (code TEXT PRIMARY KEY) STRICT;

CREATE TABLE rejudges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    problem TEXT NOT NULL,
    actor TEXT NOT NULL,
    is_forced INTEGER NOT NULL,
    is_preview INTEGER NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1,
    -- JSON, once it has been applied.
    effect TEXT
) STRICT;

-- The results of an open rejudge, as `submissions` and `results` will hold them.
CREATE TABLE new_results (
    submission INTEGER PRIMARY KEY REFERENCES submissions,
    rejudge INTEGER NOT NULL REFERENCES rejudges,
    is_done INTEGER NOT NULL DEFAULT 0,
    fault TEXT,
    problem_digest TEXT,
    summary TEXT,
    judgement TEXT,
    runs TEXT
) STRICT;
CREATE INDEX new_results_by_rejudge ON new_results (rejudge, is_done);
CREATE INDEX new_results_waiting ON new_results (rejudge) WHERE NOT is_done;

-- An empty team is none.
CREATE TABLE team_changes (
    account TEXT NOT NULL COLLATE NOCASE REFERENCES accounts,
    team TEXT NOT NULL COLLATE NOCASE,
    since INTEGER NOT NULL,
    PRIMARY KEY (account, since)
) STRICT;
CREATE INDEX team_changes_by_team ON team_changes (team);

-- All who may ever have shared work with an account, and the account itself.
CREATE VIEW teammates (account, mate) AS
    SELECT id, id FROM accounts
    UNION ALL SELECT own.account, other.account FROM team_changes AS own JOIN team_changes AS other USING (team)
    WHERE own.team != '';

CREATE TABLE sittings (
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    started INTEGER NOT NULL,
    -- By how many seconds outages had moved `closes` by then.
    for_outages INTEGER NOT NULL,
    -- Their last second, if they ended the exam themselves or have seen its marks.
    finished INTEGER,
    -- After an outage, their time lasts at least until this, before any that is added or extra.
    restored_end INTEGER,
    PRIMARY KEY (assignment, account)
) STRICT;

CREATE TABLE exam_browsers (
    assignment TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    -- Its hash. It is empty for an attempt from outside the exam's networks.
    session TEXT NOT NULL,
    address TEXT NOT NULL,
    since INTEGER NOT NULL,
    -- How often they had changed their browser or address by then.
    changes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (assignment, account, session, address)
) STRICT;

CREATE TABLE extra_time (
    account TEXT NOT NULL REFERENCES accounts,
    assignment TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    PRIMARY KEY (account, assignment)
) STRICT;

-- In seconds. Both move `closes`, and the first also makes every clock longer.
CREATE TABLE added_time (assignment TEXT PRIMARY KEY, for_all INTEGER NOT NULL, for_outages INTEGER NOT NULL) STRICT;

CREATE TABLE outages (down INTEGER PRIMARY KEY, up INTEGER NOT NULL) STRICT;
CREATE TABLE outages_given_back (outage INTEGER NOT NULL, assignment TEXT NOT NULL, PRIMARY KEY (outage, assignment)) STRICT;

-- Those that have begun, each with its length in seconds.
CREATE TABLE freezes (assignment TEXT PRIMARY KEY, since INTEGER NOT NULL, length INTEGER NOT NULL) STRICT;
CREATE TABLE thaws (assignment TEXT PRIMARY KEY, time INTEGER NOT NULL) STRICT;

-- An announcement has no asker.
CREATE TABLE questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    problem TEXT NOT NULL,
    is_public INTEGER NOT NULL,
    asker TEXT REFERENCES accounts,
    asked INTEGER,
    question TEXT,
    answerer TEXT REFERENCES accounts,
    answered INTEGER,
    answer TEXT
) STRICT;
CREATE INDEX questions_by_assignment ON questions (assignment);

-- `platform` is the whole registration, as JSON.
CREATE TABLE lti_platforms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    platform TEXT NOT NULL,
    UNIQUE (issuer, client_id)
) STRICT;

-- Each lets a teacher allow one registration.
CREATE TABLE lti_secrets (
    account TEXT PRIMARY KEY REFERENCES accounts,
    hash TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- The platforms' courses that are connected.
CREATE TABLE lti_contexts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    roster_address TEXT NOT NULL DEFAULT '',
    columns_address TEXT NOT NULL DEFAULT '',
    last_reading INTEGER,
    -- When a reading last brought the roster.
    last_roster INTEGER,
    next_reading INTEGER NOT NULL DEFAULT 0,
    fault TEXT,
    UNIQUE (platform, deployment, context)
) STRICT;

CREATE TABLE lti_identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    -- As the platform last gave it. It proves nothing.
    email TEXT NOT NULL DEFAULT '',
    -- To an account that was there before, and not one that was made for it.
    is_linked INTEGER NOT NULL,
    -- By a launch, and not only on a roster.
    has_entered INTEGER NOT NULL DEFAULT 0,
    -- That is why the account is disabled, so coming back enables it.
    has_left INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (issuer, subject)
) STRICT;
CREATE INDEX lti_identities_by_account ON lti_identities (account);

-- The links that were ended. That person's work may still be in the account.
CREATE TABLE lti_ended_links (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts
) STRICT;

CREATE TABLE lti_members (
    context INTEGER NOT NULL REFERENCES lti_contexts ON DELETE CASCADE,
    subject TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    -- As the platform has it: 0 is a student, 1 an assistant and 2 a teacher.
    role INTEGER NOT NULL,
    PRIMARY KEY (context, subject)
) STRICT;
CREATE INDEX lti_members_by_account ON lti_members (account);

-- Of the platforms' gradebooks.
CREATE TABLE lti_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    context INTEGER NOT NULL REFERENCES lti_contexts ON DELETE CASCADE,
    address TEXT NOT NULL,
    assignment TEXT NOT NULL,
    -- Its assignment by the platform's list of columns, once it has been seen there.
    listed_as TEXT,
    UNIQUE (context, address)
) STRICT;

-- The outbox. A score is JSON, and `null` for an empty cell.
CREATE TABLE lti_scores (
    lti_column INTEGER NOT NULL REFERENCES lti_columns ON DELETE CASCADE,
    subject TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts,
    wanted TEXT NOT NULL,
    sent TEXT NOT NULL DEFAULT 'null',
    -- There is none once the platform has taken it.
    next_try INTEGER,
    tries INTEGER NOT NULL DEFAULT 0,
    is_refused INTEGER NOT NULL DEFAULT 0,
    fault TEXT,
    PRIMARY KEY (lti_column, subject)
) STRICT;
CREATE INDEX lti_scores_by_account ON lti_scores (account);
CREATE INDEX lti_scores_to_send ON lti_scores (next_try) WHERE next_try IS NOT NULL;

CREATE TABLE log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    actor TEXT NOT NULL,
    change TEXT NOT NULL,
    -- The one that it is about, if any.
    account TEXT REFERENCES accounts
) STRICT;

CREATE TRIGGER submission_added AFTER INSERT ON submissions
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.account); END;
CREATE TRIGGER submission_changed AFTER UPDATE OF summary, fault ON submissions
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.account); END;
-- The tables below are changed only by INSERT OR REPLACE, and by DELETE.
CREATE TRIGGER decided AFTER INSERT ON decisions
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.account); END;
CREATE TRIGGER marked AFTER INSERT ON marks
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.account); END;
CREATE TRIGGER repriced AFTER INSERT ON prices
BEGIN UPDATE accounts SET revision = revision + 1; END;
CREATE TRIGGER extension_set AFTER INSERT ON extensions
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.account); END;
CREATE TRIGGER extension_removed AFTER DELETE ON extensions
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = old.account); END;
CREATE TRIGGER confirmed AFTER INSERT ON confirmations
BEGIN UPDATE accounts SET revision = revision + 1; END;
CREATE TRIGGER role_changed AFTER UPDATE OF role ON accounts
BEGIN UPDATE accounts SET revision = revision + 1
    WHERE id IN (SELECT mate FROM teammates WHERE account = new.id); END;
CREATE TRIGGER time_added AFTER INSERT ON added_time
BEGIN UPDATE accounts SET revision = revision + 1; END;
CREATE TRIGGER thawed AFTER INSERT ON thaws
BEGIN UPDATE accounts SET revision = revision + 1; END;

-- It is raised whenever any account is, so one look tells whether a scoreboard may have changed.
CREATE TABLE revision (count INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);
CREATE TRIGGER account_added AFTER INSERT ON accounts BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER account_changed AFTER UPDATE ON accounts BEGIN UPDATE revision SET count = count + 1; END;

-- These change who gets which grade in a platform.
CREATE TRIGGER exam_finished AFTER UPDATE OF finished ON sittings BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER lti_member_added AFTER INSERT ON lti_members BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER lti_member_changed AFTER UPDATE ON lti_members BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER lti_identity_changed AFTER UPDATE ON lti_identities BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER lti_column_added AFTER INSERT ON lti_columns BEGIN UPDATE revision SET count = count + 1; END;
CREATE TRIGGER lti_column_reused AFTER UPDATE OF assignment ON lti_columns WHEN old.assignment != new.assignment
BEGIN
    UPDATE lti_scores SET wanted = 'null', next_try = unixepoch() WHERE lti_column = new.id;
    UPDATE revision SET count = count + 1;
END;
