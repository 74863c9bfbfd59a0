//! Talks to a server's API, for `judge submit`.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use ureq::http::Response;
use ureq::unversioned::multipart::{Form, Part};
use ureq::{Agent, Body};

use crate::base::tls;
use crate::course::{Refusal, credentials, encoded};
use crate::model::{Context, Error, Result, ShowHidden};

/// A server that restarts is back within these.
const TRIES: usize = 6;
const PAUSE: Duration = Duration::from_secs(1);

pub struct Client {
    agent: Agent,
    site: String,
    authorization: String,
}

#[derive(Deserialize)]
pub struct Submission {
    pub id: i64,
    pub show_hidden: ShowHidden,
    pub result: Value,
}

impl Client {
    pub fn new(site: &str, token: &str) -> Self {
        let config = Agent::config_builder().tls_config(tls::config()).http_status_as_error(false).max_redirects(0);
        let config =
            config.timeout_connect(Some(Duration::from_secs(15))).timeout_recv_response(Some(Duration::from_secs(300)));
        Self { agent: config.build().into(), site: site.into(), authorization: format!("Bearer {}", token.trim()) }
    }

    /// `files` are names with their contents. It is sent again if the connection fails, and is stored once.
    pub fn submit(&self, problem: &str, assignment: Option<&str>, files: &[(String, Vec<u8>)]) -> Result<Submission> {
        let (address, key) = (
            format!("{}/api/v1/problems/{}/submissions", self.site, encoded(problem)),
            credentials::new_secret().map_err(Refusal::into_error)?,
        );
        let reply = with_retries(|| {
            let form = assignment.iter().fold(Form::new(), |form, name| form.text("assignment", name));
            let form = files
                .iter()
                .fold(form, |form, (name, content)| form.part("files", Part::bytes(content).file_name(name)));
            let request = self.agent.post(&address).header("authorization", &self.authorization);
            self.checked(request.header("idempotency-key", &key).send(form))
        })?;
        serde_json::from_reader(reply.into_body().into_reader()).cannot(format_args!("read the reply of {}", self.site))
    }

    /// Gives `listener` each event's name and data, and returns the submission once it is done.
    pub fn follow(&self, id: i64, mut listener: impl FnMut(&str, &Value)) -> Result<Submission> {
        let address = format!("{}/api/v1/submissions/{id}/events", self.site);
        with_retries(|| {
            let reply = self.checked(self.agent.get(&address).header("authorization", &self.authorization).call())?;
            let mut name = String::new();
            for line in BufReader::new(reply.into_body().into_reader()).lines().map_while(Result::ok) {
                match line.split_once(':') {
                    Some(("event", value)) => name = value.trim().into(),
                    Some(("data", data)) if name == "done" => {
                        return serde_json::from_str(data).cannot("read the result");
                    }
                    Some(("data", data)) => listener(&name, &serde_json::from_str(data).unwrap_or_default()),
                    _ => {}
                }
            }
            Err(Error::Temporary(format!(
                "the server has your work, but stopped answering; see {}/submissions/{id}",
                self.site
            )))
        })
    }

    fn checked(&self, sent: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>> {
        let site = &self.site;
        let mut reply =
            sent.map_err(|cause| Error::Temporary(format!("cannot reach {site}: {cause}; check --server")))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let details: Value =
            serde_json::from_slice(&reply.body_mut().read_to_vec().unwrap_or_default()).unwrap_or_default();
        let detail = match details["detail"].as_str() {
            _ if status == 401 => "JUDGE_TOKEN is not valid there; make a new one on your account's page".into(),
            Some(detail) => detail.to_owned(),
            None => format!("it answered {status}, and may be no judge; check --server"),
        };
        Err(if status.is_server_error() { Error::Temporary } else { Error::Input }(format!("{site}: {detail}")))
    }
}

fn with_retries<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..TRIES {
        match work() {
            Err(Error::Temporary(_)) => std::thread::sleep(PAUSE),
            done => return done,
        }
    }
    work()
}
