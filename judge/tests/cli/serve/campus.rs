//! A judge and the LTI platform in `lti_platform.py`, both on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Site;
use super::http::{Client, Reply};
use crate::support::processes::wait_until;
use crate::support::{repository, skip};

/// A judge that is registered with a platform.
pub struct Campus {
    pub site: Site,
    /// The account `t1`, in a browser.
    pub teacher: Client,
    pub platform: Client,
    _process: Platform,
}

struct Platform(Child);

impl Drop for Platform {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A launch as the platform's page would post it, and the cookie of its login.
pub struct Launch {
    pub form: String,
    pub cookie: String,
}

#[track_caller]
pub fn between(reply: &Reply, start: &str, end: &str) -> String {
    reply.says(start).text().split_once(start).unwrap().1.split_once(end).unwrap().0.into()
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Campus {
    pub fn registered(settings: &str) -> Option<Self> {
        let site = Site::new(settings)?;
        let python = || {
            let mut python = Command::new("python3");
            python.env("PYTHONPATH", std::env::var("JUDGE_TEST_PACKAGES").unwrap_or_default()).env("no_proxy", "*");
            python
        };
        if !python().args(["-c", "import lti1p3platform"]).output().unwrap().status.success() {
            skip("lti1p3platform is not installed");
            return None;
        }
        let script = repository().join("judge/tests/cli/serve/lti_platform.py");
        let mut process = Platform(python().arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut platform = site.server.anyone();
        platform.address = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let campus = Self { teacher: site.browser_of("t1", "teacher"), site, platform, _process: process };
        campus.set(json!({"members": {"prof": "Instructor", "s1": "Learner", "s2": "Learner"}}));

        let address = between(&campus.teacher.post("/staff/lms", "action=address"), "\"command\"><code>", "<");
        let query = format!("?openid_configuration={}/configuration&registration_token=", campus.platform.address);
        campus.at(&format!("{address}{query}wrong")).is(400).says("401");
        campus.at(&format!("{address}{query}for-registering")).is(200).says("is registered");
        campus.at(&format!("{address}{query}for-registering")).is(404).says("used or too old");
        Some(campus)
    }

    /// With a column for each of `titles`.
    pub fn connected(settings: &str, titles: &[&str]) -> Option<Self> {
        let campus = Self::registered(settings)?;
        let ticket = campus.ticket("user=prof&choose=1");
        campus.confirm(&campus.teacher, "connect-and-link", &ticket).is(303);
        let page = campus.resume(&ticket);
        for title in titles {
            let answer = between(&page, &format!("<b>{title}</b>"), "\" aria-label");
            let form = format!("JWT={}", answer.rsplit('"').next().unwrap());
            campus.platform.post("/chosen?session=kept", &form).is(200);
        }
        campus.update().shows("3 members");
        Some(campus)
    }

    /// Of a launch from a course that is not connected.
    pub fn ticket(&self, wish: &str) -> String {
        between(&self.post(&self.launch(wish)), "/staff/lms?launch=", "\"")
    }

    pub fn confirm(&self, who: &Client, action: &str, ticket: &str) -> Reply {
        who.post("/staff/lms", &format!("action={action}&ticket={ticket}"))
    }

    pub fn resume(&self, ticket: &str) -> Reply {
        self.site.server.anyone().post(&format!("/lti/connect/{ticket}"), "")
    }

    /// How often the platform was asked for a path that ends so.
    pub fn asked(&self, end: &str) -> usize {
        self.set(json!({}))["asked"].as_array().unwrap().iter().filter(|it| it.as_str().unwrap().ends_with(end)).count()
    }

    pub fn decide(&self, id: &str, assignment: &str, fields: &str) {
        let path = format!("/staff/students/{id}/mark?assignment={assignment}");
        self.teacher.post(&path, &format!("problem=demo&{fields}")).is(303);
    }

    /// Asks for a whole address.
    pub fn at(&self, address: &str) -> Reply {
        let mut anyone = self.site.server.anyone();
        anyone.address.clear();
        anyone.get(address)
    }

    pub fn set(&self, state: Value) -> Value {
        self.platform.send("POST", "/state", Some(("application/json".into(), state.to_string().into()))).json()
    }

    pub fn launch(&self, wish: &str) -> Launch {
        let login = self.platform.get(&format!("/open?{wish}"));
        let fields = login.is(302).header("location").split_once('?').unwrap().1;
        let login = self.site.server.anyone().with("sec-fetch-site", "cross-site").post("/lti/login", fields);
        let page = self.at(login.is(303).header("location"));
        let field = |name| format!("{name}={}", between(&page, &format!("{name}\" value=\""), "\""));
        let cookie = login.header("set-cookie").split(';').next().unwrap().into();
        Launch { form: ["state", "id_token"].map(field).join("&"), cookie }
    }

    pub fn post(&self, launch: &Launch) -> Reply {
        self.site.server.anyone().with("sec-fetch-site", "cross-site").post("/lti/launch", &launch.form)
    }

    /// The browser that began the launch, and the path of its last step.
    pub fn arrive(&self, wish: &str) -> (Client, String) {
        let launch = self.launch(wish);
        let path = self.post(&launch).is(303).header("location").into();
        (self.site.server.anyone().with("cookie", &launch.cookie), path)
    }

    pub fn enter(&self, wish: &str) -> Client {
        let (browser, path) = self.arrive(wish);
        self.site.with_cookie_of(&browser.get(&path))
    }

    pub fn update(&self) -> &Self {
        self.teacher.post("/staff/lms", "action=update&id=1").is(303);
        self
    }

    #[track_caller]
    pub fn shows(&self, words: &str) -> &Self {
        wait_until(words, || self.teacher.get("/staff/lms").is(200).text().contains(words));
        self
    }

    #[track_caller]
    pub fn gets(&self, scores: Value) -> &Self {
        wait_until(&format!("the scores are {scores}"), || self.set(json!({}))["scores"] == scores);
        self
    }

    /// Each as its id and role, and whether it is disabled.
    pub fn accounts(&self) -> String {
        let sql =
            "SELECT group_concat(replace(id, '@lms.example', '@') || ' ' || role || iif(is_disabled, ' off', ''), ', ')
            FROM (SELECT * FROM accounts ORDER BY id)";
        self.site.database().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[track_caller]
    pub fn has_accounts(&self, accounts: &str) {
        wait_until(accounts, || self.accounts() == accounts);
    }
}
