//! A running server, and a client of it. The benchmark uses this too.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

const BOUNDARY: &str = "the-boundary-of-the-form";

pub struct Server {
    pub process: Child,
    /// Like `http://127.0.0.1:4000`.
    pub address: String,
    pub printed: BufReader<ChildStdout>,
}

/// Someone who sends these headers with each request.
#[derive(Clone)]
pub struct Client {
    pub address: String,
    pub headers: Vec<(String, String)>,
    agent: Agent,
}

pub struct Reply {
    /// 0 if the connection failed.
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

/// A field's name, a file's name or nothing, and the content.
pub type Part<'a> = (&'a str, &'a str, &'a [u8]);

impl Server {
    /// `command` is `judge serve` with any flags but `--listen`.
    pub fn start(mut command: Command) -> Self {
        let mut process = command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let (mut printed, mut address) = (BufReader::new(process.stdout.take().unwrap()), String::new());
        printed.read_line(&mut address).unwrap();
        let server = Self { process, address: address.trim().into(), printed };
        assert!(server.address.starts_with("http://127.0.0.1:"), "the server printed {address:?}");
        server
    }

    pub fn anyone(&self) -> Client {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(600))).build().into();
        Client { address: self.address.clone(), headers: Vec::new(), agent }
    }

    pub fn with_token(&self, token: &str) -> Client {
        self.anyone().with("authorization", &format!("Bearer {}", token.trim()))
    }
}

/// As `kill -9` does.
impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn multipart(parts: &[Part]) -> (String, Vec<u8>) {
    let mut body = Vec::new();
    for (name, file, content) in parts {
        let file = if file.is_empty() { String::new() } else { format!("; filename=\"{file}\"") };
        body.extend(format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n").bytes());
        body.extend([*content, b"\r\n"].concat());
    }
    body.extend(format!("--{BOUNDARY}--\r\n").bytes());
    (format!("multipart/form-data; boundary={BOUNDARY}"), body)
}

impl Client {
    pub fn with(&self, name: &str, value: &str) -> Self {
        Self { headers: [&self.headers[..], &[(name.into(), value.into())]].concat(), ..self.clone() }
    }

    pub fn send(&self, method: &str, path: &str, body: Option<(String, Vec<u8>)>) -> Reply {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.address));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let sent = match body {
            Some((kind, bytes)) => self.agent.run(request.header("content-type", kind).body(bytes).unwrap()),
            None => self.agent.run(request.body(()).unwrap()),
        };
        let read = |mut reply: ureq::http::Response<ureq::Body>| {
            let bytes = reply.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
            Ok(Reply { status: reply.status().as_u16(), headers: reply.headers().clone(), bytes })
        };
        let failed =
            |cause: ureq::Error| Reply { status: 0, headers: HeaderMap::new(), bytes: cause.to_string().into() };
        sent.and_then(read).unwrap_or_else(failed)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, None)
    }

    /// `fields` are like `a=1&b=2`.
    pub fn post(&self, path: &str, fields: &str) -> Reply {
        self.send("POST", path, Some(("application/x-www-form-urlencoded".into(), fields.into())))
    }

    pub fn upload(&self, path: &str, parts: &[Part]) -> Reply {
        self.send("POST", path, Some(multipart(parts)))
    }

    pub fn submit(&self, problem: &str, python: &str) -> Reply {
        self.upload(&format!("/api/v1/problems/{problem}/submissions"), &[("files", "main.py", python.as_bytes())])
    }

    /// Follows the events to their end.
    #[track_caller]
    pub fn wait_for(&self, id: i64) -> Value {
        let events = self.get(&format!("/api/v1/submissions/{id}/events")).is(200).text();
        serde_json::from_str(events.split_once("event: done\ndata: ").expect(&events).1).unwrap()
    }

    /// The submission, once it is done.
    #[track_caller]
    pub fn judged(&self, problem: &str, python: &str) -> Value {
        self.wait_for(self.submit(problem, python).id())
    }
}

impl Reply {
    #[track_caller]
    pub fn is(&self, status: u16) -> &Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("{}", self.text()))
    }

    /// Of a submission that was accepted.
    #[track_caller]
    pub fn id(&self) -> i64 {
        self.is(201).json()["id"].as_i64().unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "expected {words:?} in {}", self.text());
        self
    }
}
