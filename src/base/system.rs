//! All access to the operating system. Everything that differs between Unix, Windows and a browser
//! is in here.
//!
//! | File | Job |
//! |---|---|
//! | [`process`] | Starts a child, and ends it together with whatever it has started |
//! | [`signals`] | Hears that this program is to end, or to pause |
//! | [`streams`] | Closes our own stdin or stdout |
//! | [`network`] | Sends HTTP requests, and listens on loopback |
//! | [`threads`] | Threads, and runtimes for the real clock |
//! | [`locks`] | Locks on shared values and on files |
//! | [`temporary`] | Temporary folders that a signal does not leave behind |
//! | [`watch`] | Hears when a file changes |
//! | [`terminal`] | The terminal by its own name, and the user's editor |
//! | [`shell`] | Quotes commands for the user's shell |
//! | [`own_command`] | The command that starts this program again |
//! | [`browser`] | Opens an address in the user's browser |
//! | [`background`] | Async work that goes on beside the screen, also in a web page |
//! | [`job`] | Work with real servers that sends its results one by one |
//!
//! In a web page the program runs on WASI, which has no processes, sockets or threads. There each
//! file in `system/web` takes the place of its namesake, and most fail with `not_in_a_web_page`.
//! Only the page's Worker has a process, which is Python: see `system/web/worker.rs`.

#[cfg_attr(target_os = "wasi", path = "system/web/background.rs")]
pub mod background;
#[cfg_attr(target_os = "wasi", path = "system/web/browser.rs")]
pub mod browser;
#[cfg_attr(target_os = "wasi", path = "system/web/job.rs")]
pub mod job;
pub mod locks;
pub mod network;
pub mod own_command;
pub mod process;
pub mod shell;
pub mod signals;
pub mod streams;
pub mod temporary;
pub mod terminal;
#[cfg_attr(target_os = "wasi", path = "system/web/threads.rs")]
pub mod threads;
#[cfg_attr(target_os = "wasi", path = "system/web/watch.rs")]
pub mod watch;
#[cfg(target_os = "wasi")]
#[path = "system/web/worker.rs"]
pub mod worker;

use anyhow::Context;
use etcetera::BaseStrategy;

pub use locks::Shared;

/// Whether this is the build that runs in a web page.
pub const IS_WEB_PAGE: bool = cfg!(target_os = "wasi");

/// Where progress and recordings are kept.
pub fn data_folder() -> anyhow::Result<std::path::PathBuf> {
    if let Some(folder) = std::env::var_os("MCPLINGS_HOME").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let platform = etcetera::base_strategy::choose_native_strategy()
        .context("cannot find your home folder; set MCPLINGS_HOME")?;
    Ok(platform.data_dir().join("mcplings"))
}

/// The error for whatever a web page cannot do.
#[cfg(target_os = "wasi")]
pub fn not_in_a_web_page() -> std::io::Error {
    std::io::Error::new(
        std::io::ErrorKind::Unsupported,
        "this needs the installed program, since a web page cannot start or reach a real server. \
         See Install in this page's menu",
    )
}
