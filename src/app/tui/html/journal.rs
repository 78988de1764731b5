//! What the user has done in the playground, and in other screens whose links cannot say all that they hold.
//!
//! The page keeps the journal for one tab. After a reload, or after Back, all of it is done again.

use serde::{Deserialize, Serialize};

use crate::app::tui::app::history::Trail;
use crate::app::tui::app::{App, ScreenId};
use crate::app::tui::input::Input;
use crate::app::tui::keys::Action;
use crate::base::redact::{MASK, mask_named_strings};
use crate::diagnosis::causes::masked_end;

#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    /// The links up to the screen at which the journal begins.
    start: Trail,
    entries: Vec<Entry>,
    /// That screen, if it has been opened since the page was loaded.
    #[serde(skip)]
    screen: Option<ScreenId>,
    /// The trail at the last frame.
    #[serde(skip)]
    trail: Trail,
    #[serde(skip)]
    is_changed: bool,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    Arrive(Trail),
    Perform(Action),
    Input(Input),
}

impl Journal {
    /// Notes where the user is. Called for each frame.
    pub fn follow(&mut self, app: &App) {
        let Some((depth, screen)) = app.first_replayable() else { return };
        let trail = app.trail();
        if self.screen != Some(screen) {
            let start = trail[..=depth].to_vec();
            *self = Self { start, screen: Some(screen), ..Self::default() };
        }
        if trail != self.trail && is_replayable(app) {
            self.push(Entry::Arrive(trail.clone()));
        }
        self.trail = trail;
    }

    /// Carries out the action, and notes it.
    pub fn perform(&mut self, action: Action, app: &mut App) {
        let is_offered =
            action.is_on_a_part() || app.actions().own.iter().any(|hint| hint.action == action);
        // A replay waits for each reply, so it has no wait to stop.
        let stops_waiting = action == Action::Leave && app.is_busy();
        // Each edit of a field gives it the focus again.
        let keeps_focus = matches!(
            self.entries[..],
            [.., Entry::Perform(last @ Action::Focus(_)), Entry::Input(Input::Replace(_))] if last == action
        );
        let is_noted = is_replayable(app) && is_offered && !stops_waiting && !keeps_focus;
        let writes_file = app.top().is_some_and(|(_, screen)| screen.writes_file(action));
        app.perform(action);
        if is_noted {
            if !writes_file {
                self.push(Entry::Perform(action));
            }
            // A screen that has finished its job is not brought back.
            if !self.is_open(app) {
                self.entries.clear();
                self.is_changed = true;
            }
        }
    }

    /// Passes the input on, and notes it with its secrets masked.
    pub fn input(&mut self, input: &Input, app: &mut App) {
        app.input(input);
        self.note_input(input, app);
    }

    /// Gives a field its new text, and notes only that it has one.
    pub fn input_secret(&mut self, text: String, app: &mut App) {
        app.input(&Input::Replace(text));
        self.note_input(&Input::Replace(MASK.to_owned()), app);
    }

    fn note_input(&mut self, input: &Input, app: &App) {
        if !is_replayable(app) {
            return;
        }
        let masked = match input {
            Input::Paste(text) => Input::Paste(masked_end(text)),
            Input::Replace(text) => {
                self.entries.pop_if(|last| matches!(last, Entry::Input(Input::Replace(_))));
                Input::Replace(masked_end(&mask_named_strings(text)))
            }
            Input::Key(_) | Input::Cursor(_) => input.clone(),
        };
        self.push(Entry::Input(masked));
    }

    fn is_open(&self, app: &App) -> bool {
        self.screen.is_some_and(|screen| app.is_open(screen))
    }

    fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.is_changed = true;
    }

    /// Does all of it again, if this trail leads through its screen and that is not open.
    pub fn replay_for(&mut self, trail: &Trail, app: &mut App) {
        if self.is_open(app) || self.entries.is_empty() || !trail.starts_with(&self.start) {
            return;
        }
        for entry in &self.entries {
            match entry {
                Entry::Arrive(trail) => app.open_trail(trail),
                Entry::Perform(action) if is_replayable(app) => app.perform(*action),
                Entry::Input(input) if is_replayable(app) => app.input(input),
                Entry::Perform(_) | Entry::Input(_) => {}
            }
            app.finish_waiting();
        }
        self.screen = app.first_replayable().map(|(_, screen)| screen);
        self.trail = app.trail();
        self.is_changed = true;
    }

    /// The journal as JSON, if it has changed since the last call.
    pub fn take_change(&mut self) -> Option<String> {
        std::mem::take(&mut self.is_changed).then(|| serde_json::to_string(self).ok())?
    }
}

fn is_replayable(app: &App) -> bool {
    app.top().is_some_and(|(_, screen)| screen.is_replayable())
}
