//! Black-box tests: the real binary judges real processes. One test binary keeps link time down.

mod bundled;
mod comparing;
mod configuration;
mod discovery;
mod leftovers;
mod memory;
mod output;
mod run;
mod support;
mod terminal;
mod time;
