//! A real `nats-server` on loopback, and workers on it. The benchmark uses this too.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Debian puts it in `/usr/sbin`.
pub fn program() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join("nats-server")).find(|file| file.is_file())
}

/// It is killed when it is dropped.
pub struct Process(pub Child);

pub struct Nats {
    pub port: u16,
    _process: Process,
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Nats {
    /// With no port, it picks one.
    pub fn start(folder: &Path, port: Option<u16>, flags: &[&str]) -> Self {
        let mut command = Command::new(program().expect("nats-server is installed"));
        command.args(["--jetstream", "--addr", "127.0.0.1", "--port", &port.map_or(-1, i32::from).to_string()]);
        let mut process =
            Process(command.arg("--store_dir").arg(folder).args(flags).stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let port = log.find_map(|line| line.split_once("client connections on 127.0.0.1:")?.1.parse().ok());
        log.find(|line| line.contains("Server is ready")).expect("nats-server starts");
        std::thread::spawn(move || log.count());
        Self { port: port.unwrap(), _process: process }
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }
}

/// The value of one of the server's metrics.
pub fn metric(staff: &super::http::Client, name: &str) -> u64 {
    let text = staff.get("/metrics").is(200).text();
    text.lines().find_map(|line| line.strip_prefix(&format!("judge_{name} "))?.parse().ok()).expect(&text)
}
