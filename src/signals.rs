//! Tidying up when the program is told to end.

use std::io;

/// Runs `tidy` on SIGINT, SIGTERM or SIGHUP, and then ends the program as that signal would have.
#[cfg(unix)]
pub fn on_termination(tidy: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            tidy();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn on_termination(_tidy: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Ok(())
}
