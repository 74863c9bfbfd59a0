//! The SQLite file in the data folder. Several processes may have it open.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior};

use super::refusal::{Outcome, Refusal};
use crate::base::destination;
use crate::base::files::shown;
use crate::model::{Context, Error, Result};

const FILE: &str = "judge.db";
/// Each is run once, in order. One that has been released is never edited.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

pub struct Database {
    pub folder: PathBuf,
    writer: Mutex<Connection>,
    idle_readers: Mutex<Vec<Connection>>,
}

impl Database {
    /// Makes the folder and the database if they are not there.
    pub fn open(folder: &Path) -> Result<Self> {
        let create = || {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            if folder.read_dir()?.next().is_none() {
                fs::write(folder.join(".gitignore"), "*\n")?;
            }
            File::options().append(true).create(true).mode(0o600).open(folder.join(FILE))?;
            File::open(folder.join(".."))?.sync_all().and_then(|()| folder.canonicalize())
        };
        let folder = create().map_err(|cause| format!("{cause}; name another with --data")).in_file(shown(folder))?;
        let file = folder.join(FILE);
        let writer = connect(&file).map_err(|cause| format!("{cause}; restore a backup")).in_file(shown(&file))?;
        let database = Self { folder, writer: writer.into(), idle_readers: Mutex::default() };
        database.write(|db| migrate(db, &file)).map_err(Refusal::into_error)?;
        Ok(database)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// `work` sees the database as it is at one moment, and waits for no writer.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Outcome<T> {
        let idle = self.idle_readers.lock().pop();
        let mut connection = idle.map_or_else(|| connect(&self.folder.join(FILE)), Ok)?;
        let done = work(&*connection.transaction()?);
        self.idle_readers.lock().push(connection);
        done
    }

    /// All of `work` is on the disk when this returns `Ok`, and otherwise none of it.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Outcome<T> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let done = work(&transaction)?;
        transaction.commit()?;
        Ok(done)
    }

    /// Tells what `work` would do. None of it is kept, and nobody else sees it.
    pub fn try_out<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Outcome<T> {
        work(&*self.writer.lock().transaction_with_behavior(TransactionBehavior::Immediate)?)
    }

    /// Writes the file anew, so that nothing that was deleted is left in it or in its log.
    pub fn wipe_deleted(&self) -> Outcome<()> {
        let writer = self.writer.lock();
        writer.execute_batch("VACUUM")?;
        let is_busy = writer.count("PRAGMA wal_checkpoint(TRUNCATE)", [])? != 0;
        let busy =
            || Refusal::NotReady("the data is deleted, but traces stay in judge.db-wal until the server stops".into());
        if is_busy { Err(busy()) } else { Ok(()) }
    }

    /// Writes a consistent copy, which is itself a database.
    pub fn back_up(&self, out: &Path) -> Result<()> {
        let (out, file) = (destination::real(out), self.folder.join(FILE));
        if out.parent() == Some(&self.folder) || out.exists() && !out.is_file() {
            return Err(Error::in_file(shown(&out), "give --out a file outside the data folder"));
        }
        let above = out.parent().unwrap_or(&out);
        fs::create_dir_all(above).in_file(shown(above))?;
        let draft = tempfile::Builder::new().prefix(".judge-draft-").tempfile_in(above).in_file(shown(above))?;
        let copy = |db: Connection| db.execute("VACUUM INTO ?", [draft.path().to_string_lossy()]);
        connect(&file).and_then(copy).cannot(format_args!("write {}", out.display()))?;
        draft.as_file().sync_all().and_then(|()| Ok(draft.persist(&out).map(drop)?)).in_file(shown(&out))
    }
}

fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(file)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    connection.set_prepared_statement_cache_capacity(128);
    // With less than FULL, a power cut could undo a commit.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
    Ok(connection)
}

fn migrate(db: &Connection, file: &Path) -> Outcome<()> {
    let version: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let newer = || Refusal::from(Error::in_file(shown(file), "written by a newer judge; upgrade this one"));
    for (index, migration) in MIGRATIONS.get(version..).ok_or_else(newer)?.iter().enumerate() {
        db.execute_batch(migration)?;
        db.pragma_update(None, "user_version", version + index + 1)?;
    }
    Ok(())
}

/// Short forms for statements, each of which is prepared once.
pub trait Queries {
    fn run(&self, sql: &str, values: impl Params) -> Outcome<usize>;
    fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Outcome<Vec<T>>;
    fn first<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Outcome<Option<T>>;

    fn count(&self, sql: &str, values: impl Params) -> Outcome<i64> {
        Ok(self.first(sql, values, |row| row.get::<_, Option<i64>>(0))?.flatten().unwrap_or_default())
    }

    fn setting(&self, name: &str) -> Outcome<Option<String>> {
        self.first("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0))
    }

    fn set(&self, name: &str, value: &str) -> Outcome<()> {
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value]).map(drop)
    }
}

impl Queries for Connection {
    fn run(&self, sql: &str, values: impl Params) -> Outcome<usize> {
        Ok(self.prepare_cached(sql)?.execute(values)?)
    }

    fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Outcome<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Outcome<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(values, read).optional()?)
    }
}

/// Each table and column that refers to a row of `table`.
pub(super) fn references_to(db: &Connection, table: &str) -> Outcome<Vec<(String, String)>> {
    let sql = r#"SELECT it.name, key."from" FROM sqlite_schema AS it, pragma_foreign_key_list(it.name) AS key
        WHERE it.type = 'table' AND key."table" = ?"#;
    db.all(sql, [table], |row| row.try_into())
}

/// In seconds since 1970, as the database holds times.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
