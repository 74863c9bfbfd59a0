//! The judge's speed and memory targets. `cargo bench -- NAME` runs the kinds whose name holds NAME.
//!
//! A time is only ever reported against a baseline measured in the same run.

mod large_output;
mod measure;
mod overload;
mod tiny_cases;
mod workshop;

use measure::Row;

type Kind = (&'static str, fn() -> Vec<Row>);

const KINDS: &[Kind] =
    &[("tiny_cases", tiny_cases::rows), ("large_output", large_output::rows), ("overload", overload::rows)];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let filter = arguments.iter().find(|argument| !argument.starts_with('-')).map_or("", String::as_str);
    let chosen: Vec<_> = KINDS.iter().filter(|(name, _)| name.contains(filter)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = KINDS.iter().map(|(name, _)| *name).collect();
        eprintln!("no benchmark's name holds `{filter}`; there are {}", names.join(", "));
        std::process::exit(2);
    }
    Row::print_header();
    for (_, rows) in chosen {
        rows().iter().for_each(Row::print);
    }
}
