//! Requests to a platform. Each is bounded in size and time, and follows no redirect.

use std::time::Duration;

use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, Request, Response};
use ureq::{Agent, AsSendBody, Body};
use url::{Host, Url};

use crate::base::tls;
use crate::model::text::clipped;
use crate::model::{Error, Result};

const MAX_BYTES: u64 = 32 << 20;
const USUAL_TIME: Duration = Duration::from_secs(15);
/// Moodle gives a whole course as one page.
const LISTING_TIME: Duration = Duration::from_secs(60);

pub struct Web {
    agent: Agent,
    allows_loopback: bool,
}

pub(super) struct Reply {
    address: Url,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Web {
    /// `site` is the judge's own address.
    pub fn new(site: &str) -> Self {
        let config = Agent::config_builder().tls_config(tls::config()).http_status_as_error(false).max_redirects(0);
        let agent = config.user_agent(concat!("judge/", env!("CARGO_PKG_VERSION"))).build().into();
        Self { agent, allows_loopback: Url::parse(site).is_ok_and(|site| is_loopback(&site)) }
    }

    /// Refuses one that may not be used.
    pub fn address(&self, written: &str) -> Result<Url> {
        let is_safe = |it: &Url| {
            let is_local = it.scheme() == "http" && self.allows_loopback && is_loopback(it);
            // Its origin may go into a header.
            let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "-._:[]".contains(sign);
            (it.scheme() == "https" || is_local) && it.host_str().is_some_and(|host| host.chars().all(is_plain))
        };
        let cause = || format!("`{}` is no https address; correct it", clipped(written.as_bytes(), 200));
        Url::parse(written.trim()).ok().filter(is_safe).ok_or_else(|| Error::Input(cause()))
    }

    pub(super) fn get(&self, address: &str, token: Option<&str>) -> Result<Reply> {
        self.ask(address, token, ("accept", "application/json"), None, USUAL_TIME)
    }

    pub(super) fn list(&self, address: &str, token: &str, media_type: &str) -> Result<Reply> {
        self.ask(address, Some(token), ("accept", media_type), None, LISTING_TIME)
    }

    pub(super) fn post(&self, address: &str, token: Option<&str>, media_type: &str, body: String) -> Result<Reply> {
        self.ask(address, token, ("content-type", media_type), Some(body), USUAL_TIME)
    }

    fn ask(
        &self,
        address: &str,
        token: Option<&str>,
        (name, value): (&str, &str),
        body: Option<String>,
        time: Duration,
    ) -> Result<Reply> {
        let address = self.address(address)?;
        let request = Request::builder().uri(address.as_str()).header(name, value);
        let request = token.iter().fold(request, |it, token| it.header("authorization", format!("Bearer {token}")));
        let send = || {
            let mut reply = match body {
                Some(body) => self.run(request.method("POST").body(body)?, &address, time),
                None => self.run(request.body(())?, &address, time),
            }?;
            let body = reply.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?;
            Ok((reply.into_parts().0, body))
        };
        let shown = shown(&address);
        let (head, body) =
            send().map_err(|cause: ureq::Error| Error::Temporary(format!("cannot reach {shown}: {cause}")))?;
        if head.status.is_success() {
            return Ok(Reply { address, headers: head.headers, body });
        }
        let words = clipped(body.trim_ascii(), 300);
        let is_throttled_by_canvas = head.status == 403 && words.contains("Rate Limit Exceeded");
        let may_pass = [401, 408, 409, 429].contains(&head.status.as_u16()) || head.status.is_server_error();
        let cause = format!("{shown} answered {}{}{words}", head.status, if words.is_empty() { "" } else { ": " });
        Err(if may_pass || is_throttled_by_canvas { Error::Temporary(cause) } else { Error::Input(cause) })
    }

    fn run(&self, request: Request<impl AsSendBody>, to: &Url, time: Duration) -> Result<Response<Body>, ureq::Error> {
        let config = self.agent.configure_request(request).timeout_global(Some(time));
        self.agent.run(if is_loopback(to) { config.proxy(None) } else { config }.build())
    }
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|cause| {
            let cause = clipped(cause.to_string().as_bytes(), 200);
            Error::Input(format!("the answer of {} is not as LTI has it: {cause}", shown(&self.address)))
        })
    }

    /// The address of the next page. It gets the token too, so it must be of the same origin.
    pub fn next_page(&self) -> Result<Option<Url>> {
        let mut headers = self.headers.get_all("link").into_iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        let Some(next) = headers.find_map(|header| next_in(&header).map(String::from)) else { return Ok(None) };
        let own = self.address.join(&next).ok().filter(|next| next.origin() == self.address.origin());
        let cause = || format!("the next page of {} is on another site, so it was not read", shown(&self.address));
        own.map(Some).ok_or_else(|| Error::Input(cause()))
    }
}

fn next_in(header: &str) -> Option<&str> {
    let is_next = |parameter: &str| {
        let words = parameter.to_lowercase().replace(['"', '='], " ");
        words.split_whitespace().next() == Some("rel") && words.split_whitespace().any(|word| word == "next")
    };
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.split([';', ',']).any(is_next)).map(|(address, _)| address)
}

/// A query may hold a secret.
fn shown(address: &Url) -> String {
    format!("{}{}", address.origin().ascii_serialization(), address.path())
}

fn is_loopback(address: &Url) -> bool {
    match address.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_only_for_loopback_and_only_while_the_judge_is_there_too() {
        let all =
            ["https://lms.example/a", "http://127.0.0.1:9/a", "http://lms.example/a", "https://a;b/", "file:///a"];
        let allowed = |site| all.map(|address| Web::new(site).address(address).is_ok());
        assert_eq!(allowed("http://localhost:8080"), [true, true, false, false, false]);
        assert_eq!(allowed("https://judge.example"), [true, false, false, false, false]);
    }

    #[test]
    fn the_next_page_is_found_among_others_with_or_without_quotes() {
        assert_eq!(next_in(r#"</a?p=1>; rel="current",</a?p=2,3>; rel="next",</a>; rel="last""#), Some("/a?p=2,3"));
        assert_eq!(next_in("</b>; REL=next"), Some("/b"));
        assert_eq!(next_in(r#"</next>; rel="last"; title="next""#), None);
    }
}
