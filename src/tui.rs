//! The full-screen app: a stack of screens, each of which turns its state into lines and acts on keys.

mod app;
mod help;
mod home;
mod keys;
mod menu;
mod page;
mod screen;
mod scroll;
mod terminal;
#[cfg(test)]
mod tests;
mod viewer;

use anyhow::Result;

use crate::course::Course;
use crate::render::look::Look;
use app::App;
use screen::Context;
pub use viewer::Viewer;

pub fn home(course: Course, look: Look) -> Result<()> {
    let context = Context::new(course, look);
    terminal::run(App::new(Box::new(home::Home::new(&context)), context))
}

pub fn view(viewer: Viewer, course: Course, look: Look) -> Result<()> {
    terminal::run(App::new(Box::new(viewer), Context::new(course, look)))
}
