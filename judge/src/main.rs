//! An online-judge style grading harness. `docs/architecture.md` is the map of this crate.

mod model;
mod sandbox;

fn main() -> std::process::ExitCode {
    sandbox::supervisor::main()
}
