//! The judge as platforms know it: its addresses and its key.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::course::database::{Database, Queries};
use crate::course::refusal::Outcome;
use crate::lti::{Addresses, Key, Web};

/// Each part is made when it is first needed.
#[derive(Default)]
pub struct Tool {
    site: OnceLock<(Addresses, Arc<Web>)>,
    key: Mutex<Option<Arc<Key>>>,
    /// By assignment, how many grades are not sent for each reason.
    pub withheld: Mutex<HashMap<String, BTreeMap<&'static str, usize>>>,
}

impl Tool {
    /// By the address that the server announced, and never by one that a request names.
    pub fn site(&self, database: &Database) -> Outcome<&(Addresses, Arc<Web>)> {
        let site = database.read(|db| db.setting("url"))?.unwrap_or_default();
        Ok(self.site.get_or_init(|| (Addresses::of(&site), Web::new(&site).into())))
    }

    pub fn key(&self, database: &Database) -> Outcome<Arc<Key>> {
        let mut kept = self.key.lock();
        if let Some(key) = &*kept {
            return Ok(Arc::clone(key));
        }
        let text = match database.read(|db| db.setting("lti_key"))? {
            Some(text) => text,
            None => {
                let text = Key::generate()?;
                database.write(|db| db.set("lti_key", &text)).map(|()| text)?
            }
        };
        Ok(Arc::clone(kept.insert(Key::read(&text)?.into())))
    }
}
