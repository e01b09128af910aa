//! The scores in SQLite. A score is on the disk before `insert` returns.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, TransactionBehavior, params};

use crate::messages::{Row, Submission};
use crate::verify::Verified;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Moon");
/// Each takes the schema from the version of its index to the next. None may ever change.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE scores (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        score INTEGER NOT NULL,
        crazy INTEGER NOT NULL,
        player INTEGER NOT NULL,
        seed INTEGER NOT NULL,
        speed INTEGER NOT NULL,
        version INTEGER NOT NULL,
        received TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        inputs TEXT NOT NULL,
        UNIQUE (seed, player)
    ) STRICT;
    CREATE INDEX ranking ON scores (score DESC, id);
"];

pub struct Database(Mutex<Connection>);

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            // Otherwise SQLite would take a name such as `:memory:` for no file at all.
            let mut connection = Connection::open(std::path::absolute(path)?)?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            migrate(&mut connection)?;
            connection.pragma_update(None, "journal_mode", "WAL")?;
            anyhow::Ok(Self(Mutex::new(connection)))
        };
        open().with_context(|| format!("cannot use {}", path.display()))
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A statement that was cut short has been rolled back.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A seed stands for its game, so inputs that were padded or altered do not count again.
    pub fn has_game(&self, submission: &Submission) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM scores WHERE seed = ? AND player = ?)";
        let game = params![submission.seed, submission.player];
        Ok(self.connection().query_row(query, game, |row| row.get(0))?)
    }

    /// Gives its rank, or nothing if the game has been counted.
    pub fn insert(&self, verified: &Verified) -> Result<Option<u32>> {
        let Submission { version, name, score, crazy, player, seed, speed, inputs } =
            verified.submission();
        let connection = self.connection();
        let added = connection.execute(
            "INSERT INTO scores (name, score, crazy, player, seed, speed, version, inputs)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (seed, player) DO NOTHING",
            params![name, score, crazy, player, seed, speed, version, inputs],
        )?;
        let query = "SELECT count(*) FROM scores WHERE score >= ?";
        let rank = (added > 0).then(|| connection.query_row(query, [score], |row| row.get(0)));
        Ok(rank.transpose()?)
    }

    /// Of equal scores, the older comes first.
    pub fn best(&self, count: u32, with_crazy: bool) -> Result<Vec<Row>> {
        let connection = self.connection();
        let mut query = connection
            .prepare("SELECT name, score, crazy FROM scores WHERE crazy <= ? ORDER BY score DESC, id LIMIT ?")?;
        let rows = query.query_map(params![with_crazy, count], |row| {
            Ok(Row { name: row.get(0)?, score: row.get(1)?, crazy: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let number = |query| transaction.query_row(query, [], |row| row.get::<_, i32>(0));
    let (owner, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    let is_empty = (owner, version, number("SELECT count(*) FROM sqlite_schema")?) == (0, 0, 0);
    ensure!(is_empty || owner == APPLICATION_ID, "it is the database of another program");
    let latest = MIGRATIONS.len();
    let pending = MIGRATIONS.get(version as usize..).with_context(|| {
        format!("its schema has version {version}, and this server knows only up to {latest}")
    })?;
    for migration in pending {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", latest as i32)?;
    Ok(transaction.commit()?)
}
