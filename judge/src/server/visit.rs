//! Who is asking, and the way from a request to the course's blocking work.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::AppendHeaders;
use cookie::{Cookie, SameSite};
use rusqlite::Connection;

use super::app::{App, Costly};
use crate::course::credentials::{self, Kind};
use crate::course::exams::{self, Arrival};
use crate::course::{Account, Catalog, Course, Outcome, Refusal};
use crate::model::Error;

#[derive(Clone)]
pub struct Visit {
    pub app: Arc<App>,
    /// As it was when the request came.
    pub catalog: Arc<Catalog>,
    /// Whose rights apply. If nobody is signed in, it has no id.
    pub account: Account,
    /// The member of staff who is looking at the site as that student.
    pub viewer: Option<Account>,
    /// The secret, if they came by a session and not by a token.
    pub session: Option<String>,
    /// The secret by which its last user's account knows this browser.
    pub browser: Option<String>,
    pub address: IpAddr,
    /// Like `https://judge.example.edu`.
    pub site: String,
}

impl Visit {
    pub fn anonymous(app: Arc<App>, peer: IpAddr, headers: &HeaderMap) -> Self {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        Self {
            catalog: app.course.catalog(),
            account: Account::default(),
            viewer: None,
            session: None,
            browser: None,
            address: client_address(peer.to_canonical(), headers, &app.settings.proxies),
            site: app.settings.url.clone().unwrap_or_else(|| format!("http://{host}")),
            app,
        }
    }

    /// A request with a token is judged by that alone.
    pub async fn identify(&mut self, headers: &HeaderMap) -> Outcome<()> {
        let texts = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let bearer = texts(header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
        let token = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        let cookie = |kind| cookie_called(&self.app.cookie_name(kind), headers);
        let (session, browser) = (cookie(Kind::Session), cookie(Kind::Browser));
        self.browser = browser;
        let secret = token.map(|it| (Kind::Token, it.to_owned())).chain(session.map(|it| (Kind::Session, it))).next();
        let Some((kind, secret)) = secret else { return Ok(()) };
        self.session = (kind == Kind::Session).then(|| secret.clone());
        let find = move |visit: &Self, db: &_| {
            let Some(found) = credentials::find(db, kind, &secret)? else { return Ok(Default::default()) };
            let viewer = found.account.clone().filter(|_| found.views_as.is_some());
            Ok((viewer, visit.catalog.with_exams(db, found.views_as.or(found.account).unwrap_or_default())?))
        };
        (self.viewer, self.account) = self.read(find).await?;
        Ok(())
    }

    pub fn is_signed_in(&self) -> bool {
        !self.account.id.is_empty()
    }

    pub fn course(&self) -> &Course {
        &self.app.course
    }

    pub fn read<T, F>(&self, work: F) -> impl Future<Output = Outcome<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Self, &Connection) -> Outcome<T> + Send + 'static,
    {
        self.clone().blocking(None, |visit| visit.course().database.read(|db| work(visit, db)))
    }

    pub fn write<T, F>(&self, work: F) -> impl Future<Output = Outcome<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Self, &Connection) -> Outcome<T> + Send + 'static,
    {
        self.costly(Costly::Writing, |visit| visit.course().database.write(|db| work(visit, db)))
    }

    pub fn costly<T, F>(&self, kind: Costly, work: F) -> impl Future<Output = Outcome<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Self) -> Outcome<T> + Send + 'static,
    {
        self.clone().blocking(Some(kind), work)
    }

    /// Once `work` has started, it is finished even if the client goes.
    async fn blocking<T: Send + 'static>(
        self,
        kind: Option<Costly>,
        work: impl FnOnce(&Self) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let permit = match kind {
            Some(kind) => self.app.queue_for(kind).acquire_owned().await.ok(),
            None => None,
        };
        on_blocking_thread(move || (work(&self), drop(permit)).0).await
    }

    /// The value of `Set-Cookie`. With no secret, it removes the cookie.
    pub fn cookie(&self, kind: Kind, secret: Option<String>) -> (header::HeaderName, String) {
        let lifetime = if secret.is_some() { kind.lifetime_seconds() } else { 0 };
        self.named_cookie(self.app.cookie_name(kind), secret.unwrap_or_default(), lifetime)
    }

    /// `lifetime` is in seconds.
    pub fn named_cookie(&self, name: String, value: String, lifetime: i64) -> (header::HeaderName, String) {
        let cookie = Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.app.is_https())
            .max_age(cookie::time::Duration::seconds(lifetime));
        (header::SET_COOKIE, cookie.to_string())
    }

    /// Signs `account` in. During an exam, that signs their other browser out.
    pub fn start_session(
        &self,
        db: &Connection,
        account: &Account,
    ) -> Outcome<AppendHeaders<[(header::HeaderName, String); 2]>> {
        let issue = |kind| credentials::issue(db, kind, Some(account));
        let (session, browser) = (issue(Kind::Session)?, issue(Kind::Browser)?);
        if let Some(exam) = self.catalog.running_exam(&self.catalog.with_exams(db, account.clone())?) {
            exam.require_network(self.address)?;
            exams::take_over(db, exam, account, Arrival { address: self.address, session: Some(&session) })?;
        }
        Ok(AppendHeaders([self.cookie(Kind::Session, Some(session)), self.cookie(Kind::Browser, Some(browser))]))
    }

    /// A page names its `owner`, since someone else may have signed in from another tab.
    pub fn require_owner(&self, owner: Option<&str>) -> Outcome<()> {
        let cause =
            || format!("this browser is now signed in as {}; copy your code, and sign in again", self.account.label());
        if owner.is_none_or(|owner| owner == self.account.id) { Ok(()) } else { Err(Refusal::Forbidden(cause())) }
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Outcome<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Error::Judge("a request has not been identified".into()).into())
    }
}

/// A panic in `work` becomes an error.
pub async fn on_blocking_thread<T: Send + 'static>(work: impl FnOnce() -> Outcome<T> + Send + 'static) -> Outcome<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|cause| Err(Error::Judge(format!("the judge has a bug; please report it: {cause}")).into()))
}

pub fn cookie_called(name: &str, headers: &HeaderMap) -> Option<String> {
    let texts = headers.get_all(header::COOKIE).into_iter().filter_map(|value| value.to_str().ok());
    texts.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == name).map(|it| it.value().to_owned())
}

/// Each proxy adds the address that it heard from. So the last one that is no named proxy is the client's.
fn client_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpAddr]) -> IpAddr {
    let lists = headers.get_all("x-forwarded-for").into_iter().map(|value| value.to_str().unwrap_or_default());
    let mut forwarded = lists.flat_map(|list| list.split(',')).rev().map_while(|address| address.trim().parse().ok());
    let mut client = peer;
    while let Some(before) = forwarded.next().filter(|_| proxies.contains(&client)) {
        client = before;
    }
    client
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_believed_only_from_a_named_proxy() {
        let client = |peer: &str, forwarded: &'static str, proxies: &[&str]| {
            let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())]);
            let proxies: Vec<_> = proxies.iter().map(|proxy| proxy.parse().unwrap()).collect();
            client_address(peer.parse().unwrap(), &headers, &proxies).to_string()
        };
        assert_eq!(client("127.0.0.1", "10.0.0.1", &[]), "127.0.0.1");
        assert_eq!(client("10.9.9.9", "10.0.0.1", &["127.0.0.1"]), "10.9.9.9");
        assert_eq!(client("127.0.0.1", "10.6.6.6, 10.0.0.1", &["127.0.0.1"]), "10.0.0.1");
        assert_eq!(client("127.0.0.1", "10.6.6.6, 10.0.0.1, ::1", &["127.0.0.1", "::1"]), "10.0.0.1");
        assert_eq!(client("127.0.0.1", "10.6.6.6, unknown", &["127.0.0.1"]), "127.0.0.1");
    }
}
