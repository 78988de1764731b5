//! Takes the place of `terminal` in a web page.
//!
//! A page must never wait, so there is no loop. For each event the page puts a [`PageRequest`] on
//! stdin and calls [`step`], which prints a [`PageFrame`]. Both are JSON.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::app::App;
use super::app::history::Trail;
use super::home::{Home, Tab};
use super::html::{Page, View};
use super::input::KeyPress;
use super::lab::LabScreen;
use super::screen::{Context, PythonState, Transition};
use super::window::Window;
use crate::base::input;
use crate::base::output::{FileKind, OutputFile};
use crate::base::redact::inert_json;
use crate::base::system::job::{self, JobOrder, JobUpdate};
use crate::base::system::not_in_a_web_page;
use crate::course::Course;
use crate::course::progress::{Progress, Store};
use crate::course::student::StudentName;
use crate::course::worker::{self, WorkerEvent};
use crate::setup::find::Found;
use crate::view::look::Look;
use crate::view::styled::{Line, Tone};

/// The page keeps this folder in the browser's storage.
const DATA: &str = "/data";
/// The page offers whatever is saved here as a download.
const DOWNLOADS: &str = "/Downloads";
/// The teacher's course, if one is built in.
const COURSE: &str = "/course";
/// The file that the user has picked, for [`PageEvent::Import`].
const UPLOAD: &str = "/upload/progress.json";

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

#[derive(Deserialize)]
struct PageRequest {
    event: PageEvent,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PageEvent {
    /// Asks for [`Page::previews`] in place of a frame. Only the build of the site does.
    Previews,
    /// Asks for the result of [`Course::warm_up`] in place of a frame.
    WarmUp,
    /// The time from [`PageFrame::wake_ms`] has passed.
    Tick,
    Key(KeyPress),
    Paste(String),
    /// A click on the element with this `data-act`.
    Act(usize),
    /// The whole text of the field or editor with this number.
    Edit {
        target: usize,
        text: String,
    },
    /// What follows the `#` in the page's address.
    Link(String),
    /// The [`PageFrame::trail`] that the browser has kept with this entry of its history.
    Trail(Trail),
    /// The last [`View::journal`] from before the page was reloaded.
    Restore(String),
    /// Another tab has saved progress.
    Refresh,
    Import,
    Export,
    /// Exports under this name.
    HandIn(String),
    /// Opens the next of the labs that are drawn from this name.
    OwnLabs(String),
    Python(PythonState),
    /// News of [`PageFrame::job`].
    Job(JobUpdate),
    /// This instance is the one in the Worker, and prints its turn in place of a frame.
    Worker(WorkerEvent),
}

#[derive(Serialize)]
struct PageFrame {
    #[serde(flatten)]
    view: View,
    is_typing: bool,
    link: String,
    trail: Trail,
    /// When it changes, the browser's history gets a new entry.
    entry: String,
    name: Option<StudentName>,
    wake_ms: Option<u128>,
    /// What the Worker should be doing.
    job: Option<JobOrder>,
}

/// Handles the one event on stdin, and prints the frame that follows it.
pub fn step() -> Result<()> {
    let mut text = String::new();
    io::stdin().read_to_string(&mut text)?;
    let PageRequest { event } = serde_json::from_str(&text)?;
    if let PageEvent::Worker(event) = event {
        println!("{}", serde_json::to_string(&worker::step(event)?)?);
        return Ok(());
    }
    let mut page = match PAGE.take() {
        Some(page) if page.app.is_running() => page,
        _ => Page::new(start()?),
    };
    if matches!(event, PageEvent::Previews) {
        println!("{}", serde_json::to_string(&page.previews())?);
        return Ok(());
    }
    if matches!(event, PageEvent::WarmUp) {
        println!("{}", page.app.context.course.warm_up());
        PAGE.set(Some(page));
        return Ok(());
    }
    if let Err(error) = handle(&mut page, event) {
        page.app.follow(Err(error));
    }
    let frame = draw(&mut page);
    PAGE.set(Some(page));
    println!("{}", serde_json::to_string(&frame)?);
    Ok(())
}

fn start() -> Result<App> {
    let course = Course::load(Some(Path::new(COURSE)).filter(|folder| folder.exists()))?;
    let look = Look { color: true, ascii: false };
    let store = Store::open(DATA.into());
    let context = Context::new(course, store, look, Found::default(), DOWNLOADS.into());
    Ok(App::new(Box::new(Home::new(Tab::Route)), context))
}

fn handle(page: &mut Page, event: PageEvent) -> Result<()> {
    let app = &mut page.app;
    match event {
        PageEvent::Previews | PageEvent::WarmUp | PageEvent::Worker(_) => {}
        PageEvent::Python(state) => app.context.python = state,
        PageEvent::Job(update) => {
            job::take_update(update);
            app.tick();
        }
        PageEvent::Tick => app.tick(),
        PageEvent::Key(press) => page.press(press),
        PageEvent::Paste(text) => page.paste(text),
        PageEvent::Act(target) => page.click(target),
        PageEvent::Edit { target, text } => page.edit(target, text),
        PageEvent::Link(link) => app.open_link(&link),
        PageEvent::Trail(trail) => page.open_trail(&trail),
        PageEvent::Restore(journal) => page.restore(&journal),
        PageEvent::Refresh => app.context.store.change(|_| {}),
        PageEvent::Import => import(&mut app.context)?,
        PageEvent::Export => export(None, &mut app.context)?,
        PageEvent::HandIn(name) => export(Some(student(&name)?), &mut app.context)?,
        PageEvent::OwnLabs(name) => {
            let name = student(&name)?;
            let store = &mut app.context.store;
            store.change(|progress| progress.set_name(name.clone()));
            let own = store.get().next_own_lab().unwrap_or_else(|| name.lab(1));
            app.follow(LabScreen::own(&own).map(Transition::open));
        }
    }
    Ok(())
}

fn student(name: &str) -> Result<StudentName> {
    name.parse().map_err(anyhow::Error::msg)
}

fn import(context: &mut Context) -> Result<()> {
    let text = input::read_text(Path::new(UPLOAD), crate::course::progress::MAX_BYTES)?;
    let imported = Progress::parse(&text).context("cannot import that file")?;
    context.store.import(&imported)?;
    let percent = context.store.get().percent(&context.course);
    let mut notice = Line::of(format!("Imported. The course is {percent}% done."), Tone::Good);
    for warning in context.store.take_warnings() {
        notice.push(format!(" Warning: {warning}."), Tone::Warn);
    }
    context.notice = Some(notice);
    Ok(())
}

/// Saves the file that `mcplings progress export` would print.
fn export(name: Option<StudentName>, context: &mut Context) -> Result<()> {
    let mut progress = Store::saved_in(context.store.folder())?;
    let file = if name.is_some() { "hand-in.json" } else { "progress.json" };
    let mut notice = Line::of(format!("Downloaded {file}."), Tone::Good);
    if let Some(name) = name {
        if let Some(earlier) = &progress.name
            && !earlier.is_spelling_of(&name)
            && !progress.own_labs.is_empty()
        {
            let earlier = earlier.as_str();
            let warning = format!(" Your own labs count only under the name \"{earlier}\".");
            notice.push(warning, Tone::Warn);
        }
        progress = progress.for_handing_in(name);
    }
    let json = format!("{}\n", inert_json(&serde_json::to_string_pretty(&progress)?));
    OutputFile::new(&context.folder.join(file), FileKind::Stored).write(json.as_bytes())?;
    context.notice = Some(notice);
    Ok(())
}

fn draw(page: &mut Page) -> PageFrame {
    let view = page.draw();
    let app = &page.app;
    PageFrame {
        view,
        is_typing: app.is_typing(),
        link: app.address().map(|address| address.to_string()).unwrap_or_default(),
        trail: app.trail(),
        entry: app.history_entry(),
        name: app.context.store.get().name.clone(),
        wake_ms: app.wake_in().map(|wait| wait.as_millis()),
        job: job::current_order(),
    }
}

/// A page has no terminal to restore.
pub fn prepare() -> Result<()> {
    Ok(())
}

pub fn run(_: Window) -> Result<()> {
    Err(not_in_a_web_page().into())
}

pub fn suspend<T>(_: impl FnOnce() -> T) -> Result<T> {
    Err(not_in_a_web_page().into())
}
