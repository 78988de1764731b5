//! The screens, and the ways to show them.
//!
//! A `screen::Screen` turns its state into `part::Part`s, and acts on the actions of `keys`. `app` keeps
//! the stack of open screens. A front end shows the top one: `window` lays it out in cells, for
//! `terminal`, `html` writes it for the web page (`web.rs`), and `plain` prints it as lines of words.
//! Every other file here is one screen, or a piece that several share.

mod activity;
mod address;
mod app;
mod burst;
mod code;
mod compare;
mod data_lines;
mod editor;
mod evidence;
mod exercise;
mod explain;
mod export;
mod flowchart;
mod help;
mod home;
#[cfg(any(target_os = "wasi", test))]
mod html;
mod input;
mod keys;
mod lab;
mod lesson;
#[cfg(any(target_os = "wasi", test))]
mod link;
mod part;
mod picker;
mod plain;
mod playground;
mod project;
mod reload;
mod review;
mod saver;
mod screen;
mod search;
mod suite;
pub mod task;
#[cfg_attr(target_os = "wasi", path = "tui/web.rs")]
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod viewer;
mod window;
mod workshop;
mod workshop_start;

use anyhow::Result;

use app::App;
pub use compare::Compare;
pub use home::{Home, Tab};
pub use lab::LabScreen;
pub use lesson::LessonScreen;
pub use playground::Playground;
pub use screen::Context;
pub use suite::SuiteScreen;
pub use terminal::prepare;
#[cfg(target_os = "wasi")]
pub use terminal::step;
pub use timeline::TimelineScreen;
pub use viewer::Viewer;
use window::Window;
pub use workshop::WorkshopScreen;

/// Runs the app, from `first` until the user quits.
pub fn run(first: impl screen::Screen + 'static, context: Context) -> Result<()> {
    let is_plain = context.is_plain;
    let app = App::new(Box::new(first), context);
    if is_plain { plain::run(app) } else { terminal::run(Window::new(app)) }
}
