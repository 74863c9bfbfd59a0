//! Keeps `javac` running between builds, which makes a small one ten times faster.
//!
//! Only a success counts. After anything else the build is made by its own command.

mod call;
mod server;

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use parking_lot::{Condvar, Mutex};

use self::call::Call;
pub use self::server::Compiled;
use self::server::{LIMITS, MAX_IDLE, Server};
use super::environment::Environment;
use super::manifest::Recipe;
use crate::identity::Digest;
use crate::sandbox::Sandbox;

/// Starting a server costs more than one build, so it waits for this many in quick succession.
const COLD_BUILDS: usize = 3;
/// A warm build is so short that several workers can take turns at one server.
const CORES_FOR_EACH: usize = 4;
const MAX_SERVERS: usize = 8;
/// A build's own limits must be this many times the server's, so that its own command would have met them too.
const MARGIN: u32 = 3;
const MAX_SAID_BYTES: usize = 4 << 10;
const MAX_SAID_LINES: usize = 30;
const CANCEL_CHECK: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct WarmCompilers {
    state: Mutex<State>,
    freed: Condvar,
}

/// A server's key stands for its command and its environment.
#[derive(Default)]
struct State {
    idle: Vec<(Digest, Server)>,
    busy: Vec<Digest>,
    /// Those that did not start.
    broken: HashSet<Digest>,
    /// When the last few builds came.
    recent: VecDeque<Instant>,
}

impl WarmCompilers {
    /// `None` if the build's own command, `argv`, has to run. `is_one_of_many` starts a server at once.
    pub fn compile(
        &self,
        recipe: &Recipe,
        argv: &[String],
        environment: &Environment,
        sandbox: &Sandbox,
        is_one_of_many: bool,
    ) -> Option<Compiled> {
        let limits = recipe.limits;
        let has_room = limits.time >= LIMITS.time * MARGIN
            && limits.memory.0 >= LIMITS.memory.0 * u64::from(MARGIN)
            && limits.output.0 >= LIMITS.output.0 * u64::from(MARGIN);
        let call = Call::of(recipe, argv, environment).filter(|_| has_room)?;
        let key = Digest::of(&(&call.jvm, environment));
        let mut turn = self.wait_for_turn(key, sandbox, is_one_of_many)?;
        let Ok(mut server) = turn.server.take().map_or_else(|| Server::start(&call, environment, sandbox), Ok) else {
            self.state.lock().broken.extend((!sandbox.cancel.is_cancelled()).then_some(key));
            return None;
        };
        let compiled = server.compile(&call, &sandbox.cancel).ok()?;
        turn.server = Some(server);
        let Compiled { said, classes } = compiled?;
        let said = if call.is_quiet { Vec::new() } else { said.trim_ascii_end().to_vec() };
        // The command's own output is encoded by the locale, and cut if it is long.
        let is_plain = said.is_ascii() && said.len() <= MAX_SAID_BYTES && said.lines().count() <= MAX_SAID_LINES;
        is_plain.then_some(Compiled { said, classes })
    }

    fn wait_for_turn(&self, key: Digest, sandbox: &Sandbox, is_one_of_many: bool) -> Option<Turn<'_>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut state = self.state.lock();
        state.recent.retain(|time| time.elapsed() < MAX_IDLE);
        let may_start = state.recent.len() >= COLD_BUILDS || is_one_of_many;
        state.recent.push_front(Instant::now());
        state.recent.truncate(COLD_BUILDS);
        while !state.broken.contains(&key) && !sandbox.cancel.is_cancelled() {
            state.idle.retain(|(_, server)| server.is_usable());
            let found = state.idle.iter().rposition(|(other, _)| *other == key);
            let server = found.map(|at| state.idle.remove(at).1);
            let busy = state.busy.iter().filter(|other| **other == key).count();
            if server.is_some() || (may_start && busy < cores.div_ceil(CORES_FOR_EACH).min(MAX_SERVERS)) {
                state.busy.push(key);
                return Some(Turn { owner: self, key, server });
            }
            if busy == 0 {
                break;
            }
            self.freed.wait_for(&mut state, CANCEL_CHECK);
        }
        None
    }
}

/// Leave to use a server, or to start one. Dropping it hands the server back.
struct Turn<'a> {
    owner: &'a WarmCompilers,
    key: Digest,
    server: Option<Server>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.owner.state.lock();
        if let Some(at) = state.busy.iter().position(|key| *key == self.key) {
            state.busy.swap_remove(at);
        }
        state.idle.extend(self.server.take().map(|server| (self.key, server)));
        if state.idle.len() > MAX_SERVERS {
            state.idle.remove(0);
        }
        self.owner.freed.notify_all();
    }
}
