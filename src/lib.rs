mod cli;
mod input;
mod redact;
mod render;

pub use cli::run;
