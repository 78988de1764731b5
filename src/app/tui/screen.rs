//! What every screen can do, and what all screens share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
#[cfg(any(target_os = "wasi", test))]
use std::{cell::RefCell, rc::Rc};

use anyhow::Result;

use super::address::Address;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::Part;
use crate::course::Course;
use crate::course::lesson::Activity;
use crate::course::progress::Store;
#[cfg(any(target_os = "wasi", test))]
use crate::course::what_if::WhatIf;
use crate::setup::find::Found;
use crate::view::look::Look;
use crate::view::styled::Line;

/// What all screens share.
pub struct Context {
    pub course: Course,
    pub store: Store,
    pub look: Look,
    /// The working folder, where files are saved.
    pub folder: PathBuf,
    /// The hosts' config files that were found on this machine.
    pub configs: Found,
    /// There is a screen below the current one.
    pub is_nested: bool,
    /// Another program has used the terminal, so all of it must be drawn again.
    pub needs_repaint: bool,
    /// Shown in place of the footer until the next key.
    pub notice: Option<Line>,
    /// The screens are shown as plain text.
    pub is_plain: bool,
    /// A message may be seen to move.
    pub has_motion: bool,
    pub python: PythonState,
    /// The scenario files that were named on the command line.
    pub played_files: Vec<PathBuf>,
    /// Saves of those files, and of the course's.
    pub saves: Saves,
}

/// A web page loads Python when the first editor of Python is shown.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PythonState {
    Loading,
    Ready,
    Failed,
}

/// Says whether a watched file has been saved.
#[derive(Clone, Default)]
pub struct Saves(Arc<AtomicBool>);

impl Saves {
    pub fn note(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether there was a save since the last call.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::SeqCst)
    }
}

/// Where an action leads.
#[must_use]
pub enum Transition {
    Stay,
    Open(Box<dyn Screen>),
    /// Opens this screen in place of the current one.
    Replace(Box<dyn Screen>),
    /// Opens the screen for this activity. The app knows which that is.
    Visit(Activity),
    Leave,
}

/// One screen of the app. Only the top screen of the stack is drawn and gets input.
pub trait Screen {
    /// What the screen shows, in reading order.
    fn parts(&self, context: &Context) -> Vec<Part<'_>>;

    /// Called before [`Screen::parts`], for a screen that follows the learner's progress.
    fn refresh(&mut self, _context: &Context) {}

    /// Called when the course has been read again. The screen stays at its place, if that is still there.
    fn reload(&mut self, _context: &Context) -> Result<()> {
        Ok(())
    }

    /// Called at each key and click, before it is carried out.
    fn stop_motion(&mut self) {}

    /// Told whether the front end had room for the whole task or flow. Returns whether its parts have changed.
    fn note_fit(&mut self, _is_whole: bool) -> bool {
        false
    }

    /// Whether it is meant for a projector.
    fn is_slide(&self) -> bool {
        false
    }

    /// Called when it is opened from a slide.
    fn become_slide(&mut self) {}

    /// Whether it is waiting for a server or a check, and will soon show something else.
    fn is_busy(&self) -> bool {
        false
    }

    /// The actions that would do something now, most important first. A front end adds those that
    /// move a pointer or scroll.
    fn actions(&self, context: &Context) -> ActionList;

    /// An error becomes a notice, and the screen stays.
    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition>;

    /// Whether the user is typing, so that letters are text and not commands.
    fn is_typing(&self) -> bool {
        false
    }

    /// Gets the input that is not bound to any of the offered actions.
    fn input(&mut self, _input: &Input, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Called when the screen is left, or the user quits.
    fn close(&mut self, _context: &mut Context) {}

    /// Without a footer, the screen may fill the footer's row too.
    fn has_footer(&self) -> bool {
        true
    }

    /// Lines for the help, below the keys.
    fn legend(&self) -> Vec<Line> {
        Vec::new()
    }

    /// What a link to this screen says, if one can lead here.
    fn address(&self) -> Option<Address> {
        None
    }

    /// Whether a web page may bring it back after a reload, by repeating what the user did in it. Its actions must
    /// then change no progress, and no file but as [`Screen::writes_file`] says.
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        false
    }

    /// Whether this action writes a file, so that it must not be repeated.
    #[cfg(any(target_os = "wasi", test))]
    fn writes_file(&self, _action: Action) -> bool {
        false
    }

    /// Where a viewer of this scenario is to keep its changes, if they are an answer on this screen.
    #[cfg(any(target_os = "wasi", test))]
    fn what_ifs_for(&self, _scenario: &str) -> Option<Rc<RefCell<Vec<WhatIf>>>> {
        None
    }

    /// The position of the selected item, if this is a menu whose items a link may open.
    fn linkable_item(&self) -> Option<usize> {
        None
    }

    /// How soon [`Screen::tick`] is wanted. While this is `None` the app sleeps until a key comes.
    fn wake_in(&self) -> Option<Duration> {
        None
    }

    /// Called when the time from [`Screen::wake_in`] has passed with no input.
    fn tick(&mut self, _context: &mut Context) -> Result<Transition> {
        Ok(Transition::Stay)
    }
}

impl Context {
    pub fn new(course: Course, store: Store, look: Look, configs: Found, folder: PathBuf) -> Self {
        Self {
            course,
            store,
            look,
            folder,
            configs,
            is_nested: false,
            needs_repaint: false,
            notice: None,
            is_plain: false,
            has_motion: false,
            python: PythonState::Loading,
            played_files: Vec::new(),
            saves: Saves::default(),
        }
    }
}

impl Transition {
    pub fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }
}
