//! Drives the program, and prints the tables of `docs/performance.md`, which says how to run it. It
//! reads `/proc`, so it needs Linux.

mod cases;
mod class;
mod headline;
mod inputs;
mod measure;
mod traffic;

use std::process::ExitCode;

fn main() -> ExitCode {
    // cargo adds the option `--bench`.
    let word = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    if word == "server" {
        traffic::serve();
        return ExitCode::SUCCESS;
    }
    let folder = measure::Folder::new();
    inputs::write_all(&folder);
    headline::print_table(&folder, &word);
    if cases::print_table(&folder, &word) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
