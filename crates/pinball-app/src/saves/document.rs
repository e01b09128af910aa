//! Versioned JSON files, and what happens to one that cannot be used.

use std::fmt;
use std::io::Read;

use anyhow::{Error, Result, bail, ensure};
use parity16_support::text::as_utf8;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Notice, SIZE_LIMIT, Store};

pub const VERSION: u64 = 1;

pub trait Document: Serialize + DeserializeOwned {
    const NAME: &str;
}

enum Found<T> {
    Nothing,
    Good(T),
    Damaged(String),
}

/// A browser's reason for refusing its storage as a whole. One card tells of it, not one a file.
#[derive(Debug)]
pub struct Blocked(pub String);

impl fmt::Display for Blocked {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub struct Shelf {
    store: Box<dyn Store>,
    pub notices: Vec<Notice>,
    /// A file that stays unreadable is reported once.
    reported: Vec<Notice>,
    was_blocked: bool,
}

impl Shelf {
    pub fn new(store: Box<dyn Store>) -> Self {
        Self { store, notices: Vec::new(), reported: Vec::new(), was_blocked: false }
    }

    pub fn load<T: Document>(&mut self) -> Option<T> {
        self.try_load().unwrap_or_else(|error| {
            let name = T::NAME;
            let notice = Notice::new(
                format!("{name} cannot be used, and is left as it is: {error:#}"),
                format!("{name} ist nicht verwendbar und bleibt unverändert: {error:#}"),
            );
            if !self.reported.contains(&notice) {
                self.reported.push(notice.clone());
                self.report(&error, notice);
            }
            None
        })
    }

    /// Replaces the file by what `change` makes of it, and gives that if it was saved.
    pub fn update<T: Document>(&mut self, change: impl FnOnce(Option<T>) -> T) -> Option<T> {
        let name = T::NAME;
        let notice = |error: &Error| {
            Notice::new(
                format!("{name} was not saved, so the change lasts only until you quit: {error:#}"),
                format!(
                    "{name} wurde nicht gespeichert; die Änderung gilt nur bis zum Beenden: {error:#}"
                ),
            )
        };
        self.try_update(change).map_err(|error| self.report(&error, notice(&error))).ok()
    }

    fn report(&mut self, error: &Error, notice: Notice) {
        let Some(Blocked(cause)) = error.downcast_ref() else { return self.notices.push(notice) };
        if !std::mem::replace(&mut self.was_blocked, true) {
            self.notices.push(Notice::new(
                format!(
                    "This browser's storage is blocked or full. What it cannot save lasts only \
                     until you leave the page.\n{cause}"
                ),
                format!(
                    "Der Speicher dieses Browsers ist gesperrt oder voll. Was er nicht aufnimmt, \
                     gilt nur, bis du die Seite verlässt.\n{cause}"
                ),
            ));
        }
    }

    fn try_load<T: Document>(&mut self) -> Result<Option<T>> {
        match self.find()? {
            Found::Nothing => Ok(None),
            Found::Good(document) => Ok(Some(document)),
            // Look again under the lock: another program may just have replaced it.
            Found::Damaged(_) => {
                let _lock = self.store.lock()?;
                self.find_or_set_aside()
            }
        }
    }

    fn try_update<T: Document>(&mut self, change: impl FnOnce(Option<T>) -> T) -> Result<T> {
        let _lock = self.store.lock()?;
        let document = change(self.find_or_set_aside()?);
        let text = serde_json::to_string_pretty(&document)? + "\n";
        ensure!(text.len() <= SIZE_LIMIT, "it would have more than {SIZE_LIMIT} bytes");
        self.store.write(T::NAME, &text)?;
        Ok(document)
    }

    fn find_or_set_aside<T: Document>(&mut self) -> Result<Option<T>> {
        let cause = match self.find()? {
            Found::Nothing => return Ok(None),
            Found::Good(document) => return Ok(Some(document)),
            Found::Damaged(cause) => cause,
        };
        let name = T::NAME;
        let place = self.store.set_aside(name).map_err(|error| error.context(cause.clone()))?;
        self.notices.push(Notice::new(
            format!("{name} is damaged: {cause}. It has been kept as {place}"),
            format!("{name} ist beschädigt: {cause}. Die Datei heißt jetzt {place}"),
        ));
        Ok(None)
    }

    /// An error means that the file must be left alone.
    fn find<T: Document>(&self) -> Result<Found<T>> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }

        let Some(bytes) = self.store.read(T::NAME)? else { return Ok(Found::Nothing) };
        ensure!(bytes.len() <= SIZE_LIMIT, "it has more than {SIZE_LIMIT} bytes");
        let mut utf8 = Vec::new();
        as_utf8(&bytes[..]).read_to_end(&mut utf8)?;
        let text = String::from_utf8_lossy(&utf8);
        let document = match serde_json::from_str(&text) {
            Ok(Header { version }) if version > VERSION => {
                bail!("it has version {version}, and this program knows only version {VERSION}")
            }
            _ if text.as_bytes() != utf8 => return Ok(Found::Damaged("not UTF-8 text".into())),
            Ok(Header { version: VERSION }) => serde_json::from_str(&text),
            Ok(Header { version }) => return Ok(Found::Damaged(format!("version {version}"))),
            Err(error) => Err(error),
        };
        Ok(document.map_or_else(|error| Found::Damaged(error.to_string()), Found::Good))
    }
}
