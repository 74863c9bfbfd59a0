//! What the judge asks of a platform by itself: a course's members and columns, and taking a score.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::form_urlencoded;

use super::jwt::Key;
use super::launch::Person;
use super::platform::{COLUMNS_SCOPE, Platform, ROSTER_SCOPE, SCORE_SCOPE, text_of};
use super::web::Web;
use crate::model::{Error, Result};

const MAX_PAGES: usize = 2000;
const MAX_ITEMS: usize = 100_000;
const MAX_LISTING_TIME: Duration = Duration::from_secs(600);

pub struct Services {
    web: Arc<Web>,
    key: Arc<Key>,
    /// By platform and scope, with the end of their use.
    tokens: HashMap<(Platform, &'static str), (String, Instant)>,
}

/// A column of the platform's gradebook that belongs to this tool.
pub struct Column {
    pub address: String,
    pub assignment: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub given: f64,
    pub maximum: f64,
    /// In seconds since 1970.
    pub submitted: Option<i64>,
}

impl Services {
    pub fn new(web: Arc<Web>, key: Arc<Key>) -> Self {
        Self { web, key, tokens: HashMap::new() }
    }

    /// Those who are active. It is all of them, or an error.
    pub fn members(&mut self, platform: &Platform, address: &str) -> Result<Vec<Person>> {
        #[derive(Deserialize)]
        struct Page {
            members: Vec<Value>,
        }
        let media_type = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json";
        let all = self.listed(platform, ROSTER_SCOPE, address, media_type, |page: Page| page.members)?;
        let active = all.iter().filter(|it| it["status"].is_null() || it["status"] == "Active");
        let people = active.map(|it| Person::of(it, &it["user_id"], &it["roles"]));
        Ok(people.filter(|person| !person.subject.is_empty() && person.role.is_some()).collect())
    }

    pub fn columns(&mut self, platform: &Platform, address: &str) -> Result<Vec<Column>> {
        let media_type = "application/vnd.ims.lis.v2.lineitemcontainer+json";
        let all = self.listed(platform, COLUMNS_SCOPE, address, media_type, |page: Vec<Value>| page)?;
        let origin = self.web.address(address)?.origin();
        let columns =
            all.iter().map(|it| Column { address: text_of(&it["id"]), assignment: text_of(&it["resourceId"]) });
        // Tokens go to these addresses, and only the list's own was signed.
        Ok(columns.filter(|it| self.web.address(&it.address).is_ok_and(|own| own.origin() == origin)).collect())
    }

    /// With no `score`, it empties the cell. `before` is what the platform was last given.
    pub fn send(
        &mut self,
        platform: &Platform,
        column: &str,
        subject: &str,
        score: Option<Score>,
        before: Option<Score>,
    ) -> Result<()> {
        let mut address = self.web.address(column)?;
        address.set_path(&format!("{}/scores", address.path().trim_end_matches('/')));
        let submitted = score.and_then(|it| it.submitted);
        let is_new = submitted.is_some() && submitted != before.and_then(|it| it.submitted);
        let mut body = json!({
            "userId": subject,
            "activityProgress": "Completed",
            // With any other, Canvas would leave the old score.
            "gradingProgress": if score.is_some() { "FullyGraded" } else { "PendingManual" },
            "https://canvas.instructure.com/lti/submission": {"new_submission": is_new},
        });
        if let Some(Score { given, maximum, .. }) = score {
            (body["scoreGiven"], body["scoreMaximum"]) = (given.into(), maximum.into());
        }
        if let Some(time) = submitted.and_then(|time| Timestamp::from_second(time).ok()) {
            body["submission"] = json!({"submittedAt": format!("{time:.3}")});
        }
        self.with_token(platform, SCORE_SCOPE, |web, token| {
            // Platforms refuse a score that is older than their last change.
            body["timestamp"] = format!("{:.3}", Timestamp::now()).into();
            web.post(address.as_str(), Some(token), "application/vnd.ims.lis.v1.score+json", body.to_string()).map(drop)
        })
    }

    fn listed<P: DeserializeOwned>(
        &mut self,
        platform: &Platform,
        scope: &'static str,
        address: &str,
        media_type: &str,
        items_of: fn(P) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        let (mut all, mut address, started) = (Vec::new(), address.to_owned(), Instant::now());
        for _ in 0..MAX_PAGES {
            let page = self.with_token(platform, scope, |web, token| web.list(&address, token, media_type))?;
            all.extend(items_of(page.json()?));
            match page.next_page()? {
                None => return Ok(all),
                Some(_) if all.len() > MAX_ITEMS || started.elapsed() > MAX_LISTING_TIME => break,
                Some(next) => address = next.into(),
            }
        }
        Err(Error::Input(format!("the platform's list had no end after {} entries", all.len())))
    }

    fn with_token<T>(
        &mut self,
        platform: &Platform,
        scope: &'static str,
        work: impl FnOnce(&Web, &str) -> Result<T>,
    ) -> Result<T> {
        let name = (platform.clone(), scope);
        let kept = self.tokens.remove(&name).filter(|(_, end)| Instant::now() < *end);
        // A refusal here is not about the one score, and ends when an administrator mends the registration.
        let new = || self.new_token(platform, scope).map_err(|cause| Error::Temporary(format!("no token: {cause}")));
        let token = kept.map_or_else(new, Ok)?;
        let done = work(&self.web, &token.0);
        // The platform may have dropped it early.
        if !matches!(done, Err(Error::Temporary(_))) {
            self.tokens.insert(name, token);
        }
        done
    }

    fn new_token(&self, platform: &Platform, scope: &str) -> Result<(String, Instant)> {
        #[derive(Deserialize)]
        struct Granted {
            access_token: String,
            #[serde(default)]
            expires_in: Value,
        }
        let Platform { client_id, token_endpoint, .. } = platform;
        let assertion = self.key.sign(json!({"iss": client_id, "sub": client_id, "aud": token_endpoint}), "jti")?;
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
            .append_pair("client_assertion", &assertion)
            .append_pair("scope", scope)
            .finish();
        let granted: Granted =
            self.web.post(token_endpoint, None, "application/x-www-form-urlencoded", form)?.json()?;
        let lifetime = Duration::from_secs(granted.expires_in.as_u64().unwrap_or(600).min(3600));
        Ok((granted.access_token, Instant::now() + lifetime / 2))
    }
}
