//! Black-box tests: the real binary judges real processes. One test binary keeps link time down.

mod bundled;
mod cache;
mod checkers;
mod comparing;
mod compiling;
mod configuration;
mod containment;
mod discovery;
mod doctor;
mod interactive;
mod languages;
mod leftovers;
mod load;
mod memory;
mod named_files;
mod ordinary;
mod output;
mod packages;
mod run;
mod scoring;
mod support;
mod terminal;
mod tiers;
mod time;
mod verify;
