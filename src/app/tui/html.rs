//! The front end for a web page: it writes the top screen as HTML, and turns clicks, edits and keys into actions.
//!
//! `writer` holds the HTML of one frame, and the table of what each of its controls does. `parts` goes through a
//! screen's parts, and hands each to `prose`, `choices`, `data` or `drawings`. `actions` adds the buttons below them.
//! `mentions` and `command` deal with the keys and commands that a text names, and `journal` with reloads.
//! How all of it looks is in `web/page/screen.css`.

mod actions;
mod choices;
mod command;
mod data;
mod drawings;
mod journal;
mod markup;
mod mentions;
mod parts;
#[cfg(target_os = "wasi")]
mod previews;
mod prose;
mod svg;
mod transcript;
mod writer;

use serde::Serialize;

use super::app::history::Trail;
use super::app::{ActiveActions, App, ScreenId};
use super::help::Help;
use super::input::{Input, KeyPress};
use super::keys::{Action, ActionHint};
use super::part::{Part, Role};
use super::screen::Transition;
use journal::Journal;
use writer::{Contents, Target, Writer};

pub struct Page {
    pub app: App,
    journal: Journal,
    /// What each control of the last frame does, by its number.
    targets: Vec<Target>,
    /// What the last frame held.
    contents: Contents,
    /// The lesson that was shown last, as it stands beside another screen.
    lesson: Option<(ScreenId, Writer)>,
}

/// One frame.
#[derive(Default, Serialize)]
pub struct View {
    pub html: String,
    pub title: String,
    /// When it changes, the page moves the focus to the heading, and scrolls to the top.
    pub screen: String,
    pub is_slide: bool,
    /// What the page is to keep for [`Page::restore`], if that has changed.
    pub journal: Option<String>,
}

impl Page {
    pub fn new(app: App) -> Self {
        Self {
            app,
            journal: Journal::default(),
            targets: Vec::new(),
            contents: Contents::default(),
            lesson: None,
        }
    }

    /// Takes the journal from before a reload. One that cannot be read is from another version of the site.
    pub fn restore(&mut self, journal: &str) {
        self.journal = serde_json::from_str(journal).unwrap_or_default();
    }

    /// Goes back, or forward, to the screens of an earlier frame.
    pub fn open_trail(&mut self, trail: &Trail) {
        self.journal.replay_for(trail, &mut self.app);
        self.app.open_trail(trail);
    }

    pub fn draw(&mut self) -> View {
        self.app.refresh();
        self.app.note_fit(true);
        self.journal.follow(&self.app);
        let Some((id, screen)) = self.app.top() else { return View::default() };
        let context = &self.app.context;
        let is_slide = screen.is_slide();
        let parts = screen.parts(context);
        // A lesson is written a second time, to stay in sight beside the screens that it opens.
        if is_article(&parts) {
            let mut writer = Writer::default();
            writer.beside(id, &parts);
            self.lesson = Some((id, writer));
        }
        let mut writer = Writer::new(is_slide);
        writer.html.open("div", if is_slide { "screen slide" } else { "screen" });
        let lesson =
            self.lesson.as_ref().filter(|(it, _)| *it != id && self.app.is_open(*it) && !is_slide);
        if let Some((_, lesson)) = lesson {
            writer.targets.clone_from(&lesson.targets);
        }

        let hints = self.hints();
        writer.hints.clone_from(&hints);
        writer.html.open("div", "sheet");
        writer.screen(&parts, hints.iter().find(|hint| hint.action == Action::Leave));
        writer.action_bar(&hints, screen.is_typing(), context.notice.as_ref());
        writer.html.close();
        if let Some((_, lesson)) = lesson {
            writer.html.append(&lesson.html);
        }
        writer.html.close();

        let Writer { html, targets, contents, .. } = writer;
        let screen = format!("{id:?} {}", contents.place);
        let (title, journal) = (contents.title.clone(), self.journal.take_change());
        let view = View { html: html.finish(), title, screen, is_slide, journal };
        self.targets = targets;
        self.contents = contents;
        view
    }

    /// A click on the control with this number.
    pub fn click(&mut self, number: usize) {
        let Some(Target { actions, beside, .. }) = self.targets.get(number).cloned() else {
            return;
        };
        self.begin_input();
        if let Some(lesson) = beside {
            while self.app.is_open(lesson) && self.app.top().is_some_and(|(id, _)| id != lesson) {
                self.app.follow(Ok(Transition::Leave));
            }
        }
        for action in actions {
            self.perform(action);
        }
    }

    /// The field or editor with this number now holds `text`.
    pub fn edit(&mut self, number: usize, text: String) {
        let Some(&Target { is_secret, .. }) = self.targets.get(number) else { return };
        self.click(number);
        if is_secret && !text.is_empty() {
            self.journal.input_secret(text, &mut self.app);
        } else {
            self.journal.input(&Input::Replace(text), &mut self.app);
        }
    }

    pub fn press(&mut self, key: KeyPress) {
        self.begin_input();
        let is_typing = self.app.is_typing();
        let input = Input::Key(key);
        let mut actions = self.hints().into_iter().map(|hint| hint.action);
        if let Some(action) = actions.find(|action| action.is_bound_to(key, is_typing)) {
            if action != Action::Choose || !self.contents.awaits_pick {
                self.perform(action);
            }
        } else if let Some(digit) =
            input.digit().filter(|it| (1..=self.contents.options).contains(it))
        {
            self.perform(Action::Answer(digit - 1));
        } else if !is_typing {
            // What is typed into a text comes as an edit.
            self.journal.input(&input, &mut self.app);
        }
    }

    pub fn paste(&mut self, text: String) {
        self.begin_input();
        self.journal.input(&Input::Paste(text), &mut self.app);
    }

    fn begin_input(&mut self) {
        self.app.context.notice = None;
        self.app.stop_motion();
    }

    fn perform(&mut self, action: Action) {
        if action == Action::Help && self.app.actions().own.iter().all(|it| it.action != action) {
            self.open_help();
        } else {
            self.journal.perform(action, &mut self.app);
        }
    }

    fn open_help(&mut self) {
        let Some((_, screen)) = self.app.top() else { return };
        let mut keys = Vec::new();
        for hint in self.hints() {
            keys.extend(
                actions::shortcut(hint.action, screen.is_typing())
                    .map(|key| (key, actions::help(&hint))),
            );
        }
        let help = Help { keys, legend: screen.legend() };
        self.app.follow(Ok(Transition::open(help)));
    }

    /// Every action that works now: first those of this screen, and then those of all screens.
    fn hints(&self) -> Vec<ActionHint> {
        let ActiveActions { own, common } = self.app.actions();
        [own, common].concat()
    }
}

fn is_article(parts: &[Part<'_>]) -> bool {
    parts.iter().any(|part| matches!(part, Part::Pane(pane) if pane.role == Role::Article))
}
