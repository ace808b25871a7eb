//! The `living-memory` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    living_memory::run_command()
}
