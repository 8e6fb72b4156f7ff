-- The log, which only grows. Revision 0 has an empty patch.
CREATE TABLE revisions (
    number INTEGER PRIMARY KEY,
    -- Random, so that a process can tell its own history from a replaced file's.
    token INTEGER NOT NULL,
    unix_seconds INTEGER NOT NULL,
    author TEXT NOT NULL,
    turn INTEGER NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    summary TEXT NOT NULL,
    patch BLOB NOT NULL
);
CREATE INDEX revisions_by_turn ON revisions (turn);

-- The turns that can be undone or redone.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL,
    undone INTEGER NOT NULL,
    -- The turn's revisions from the first to the last of these are what an undo or a redo would invert.
    first_revision INTEGER NOT NULL,
    last_revision INTEGER NOT NULL
);
CREATE INDEX turns_by_age ON turns (undone, last_revision);

-- One row: the whole song at a recent revision.
CREATE TABLE checkpoint (revision INTEGER PRIMARY KEY, song BLOB NOT NULL);

-- `chunks` is its chunks' hashes, end to end.
CREATE TABLE media (hash BLOB NOT NULL UNIQUE, chunks BLOB NOT NULL);
CREATE TABLE chunks (hash BLOB NOT NULL UNIQUE, deflated INTEGER NOT NULL, bytes BLOB NOT NULL);

CREATE TABLE messages (number INTEGER PRIMARY KEY, chat INTEGER NOT NULL, json TEXT NOT NULL);
CREATE INDEX messages_by_chat ON messages (chat);

CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
