//! The `judge` command.

fn main() -> std::process::ExitCode {
    judge::run_supervisor_if_asked();
    judge::cli::main(std::env::args_os().collect())
}
