//! Headless Chromium, driven over its DevTools pipe: JSON messages, each ended by a NUL byte.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --remote-debugging-pipe";

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    last_id: u64,
    session: Option<Value>,
    profile: TempDir,
}

impl Browser {
    /// With an empty tab of 1280 by 800 pixels.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // Chromium reads descriptor 3 and writes descriptor 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >&2"#, "sh"])
            .args(FLAGS.split(' '))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(profile.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let (sender, messages) = channel();
        let pipe = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            pipe.split(0).map_while(Result::ok).try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let mut browser = Self { process, messages, events: Vec::new(), last_id: 0, session: None, profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1280);
        browser
    }

    /// Goes on in the tab, or the other site's frame, whose address has `part`. It returns where it was.
    pub fn switch_to(&mut self, kind: &str, part: &str) -> Option<Value> {
        let (before, mut found) = (self.session.take(), None);
        crate::support::processes::wait_until(part, || {
            let all = self.call("Target.getTargets", json!({}));
            let is_wanted = |it: &&Value| it["type"] == kind && it["url"].as_str().unwrap().contains(part);
            found = all["targetInfos"].as_array().unwrap().iter().find(is_wanted).map(|it| it["targetId"].clone());
            found.is_some()
        });
        let attached = self.call("Target.attachToTarget", json!({"targetId": found, "flatten": true}));
        self.session = Some(attached["sessionId"].clone());
        before
    }

    pub fn switch_back(&mut self, before: Option<Value>) {
        self.session = before;
    }

    fn receive(&mut self) -> Value {
        self.messages.recv_timeout(TIMEOUT).unwrap_or_else(|error| {
            panic!("Chromium is silent ({error}): {:?}", std::fs::read_to_string(self.profile.path().join("log")))
        })
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut reply = self.reply_to(method, parameters.clone());
        assert!(reply["error"].is_null(), "{method} with {parameters} gave {reply}");
        reply["result"].take()
    }

    fn reply_to(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let message = self.receive();
            if message["id"] == self.last_id {
                return message;
            }
            self.events.push(message);
        }
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// At each width from a small phone's to a desktop's, no text lies off the screen or in a box that scrolls.
    #[track_caller]
    pub fn assert_fits(&mut self) {
        for width in [320, 390, 1280] {
            self.resize(width);
            let overflowing = "[...document.querySelectorAll('html, .scroll:not(:has(.matrix)), pre, ul, ol')]
                .filter(it => it.checkVisibility() && it.scrollWidth > it.clientWidth + 1).map(it => it.outerHTML.slice(0, 200))";
            assert_eq!(self.evaluate(overflowing), json!([]), "at {width} pixels");
        }
    }

    /// On a phone, every link and control is high enough for a finger.
    #[track_caller]
    pub fn assert_tappable(&mut self) {
        self.resize(390);
        let small = "[...document.querySelectorAll('a, button, summary, input, select')]
            .filter(it => it.checkVisibility() && it.offsetHeight < 40).map(it => it.outerHTML.slice(0, 200))";
        assert_eq!(self.evaluate(small), json!([]));
    }

    pub fn open(&mut self, page: &Path) {
        self.navigate(&format!("file://{}", page.display()));
    }

    pub fn navigate(&mut self, address: &str) {
        let loader = self.call("Page.navigate", json!({"url": address}))["loaderId"].take();
        let is_loaded = |event: &Value| event["params"]["name"] == "load" && event["params"]["loaderId"] == loader;
        // Enabling these replays the ones that have already happened.
        self.call("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        while !self.events.iter().any(is_loaded) {
            let event = self.receive();
            self.events.push(event);
        }
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression} gave {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that matches and is displayed.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts = self.evaluate(&format!("{all}.filter(it => it.checkVisibility()).map(it => it.innerText)"));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        // A page that is being left gives an error.
        let request = json!({"expression": condition, "returnByValue": true});
        let is_true = || self.reply_to("Runtime.evaluate", request.clone())["result"]["result"]["value"] == true;
        crate::support::processes::wait_until(condition, is_true);
    }

    #[track_caller]
    pub fn focus(&mut self, selector: &str) -> &mut Self {
        let element = format!("document.querySelector({})", json!(selector));
        let has_focus = self.evaluate(&format!("{element}.focus(), document.activeElement === {element}"));
        assert_eq!(has_focus, true, "the keyboard cannot reach {selector}");
        self
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    pub fn press(&mut self, key: Key) {
        let mut letter = [0; 4];
        let (name, code, text) = match key {
            Key::Letter(own) => (&*own.encode_utf8(&mut letter), 0, &*own.to_string()),
            Key::Tab => ("Tab", 9, ""),
            Key::Enter => ("Enter", 13, "\r"),
            Key::Escape => ("Escape", 27, ""),
            Key::Down => ("ArrowDown", 40, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": name, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn press_with_control(&mut self, key: &str, code: u8) {
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "modifiers": 2});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Every console message, exception, policy violation and alert so far, and each request but for a page itself.
    pub fn disturbances(&mut self) -> Vec<String> {
        self.evaluate("0");
        let disturbs = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Network.requestWillBeSent" => {
                let url = event["params"]["request"]["url"].as_str().unwrap();
                !(url == "data:," || url.starts_with("file://") && event["params"]["type"] == "Document")
            }
            "Log.entryAdded" | "Page.javascriptDialogOpening" => true,
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => true,
            _ => false,
        };
        self.events.iter().filter(disturbs).map(Value::to_string).collect()
    }
}

pub enum Key {
    Enter,
    Escape,
    Down,
    Tab,
    Letter(char),
}

impl Key {
    pub fn of(character: char) -> Self {
        match character {
            '\n' => Self::Enter,
            '\t' => Self::Tab,
            letter => Self::Letter(letter),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits, with its children, when its pipe closes.
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
