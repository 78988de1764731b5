//! How the playground's screens share one session, and wait for it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::question::QuestionScreen;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::Part;
use crate::app::tui::screen::Transition;
use crate::course::playground::{PlaygroundSession, TaskState};
use crate::view::styled::{Line, Tone};

/// How often a busy session is polled. An idle one is not polled at all.
pub const POLL: Duration = Duration::from_millis(25);

/// The one session that all the playground's screens work on.
pub type SharedSession = Rc<RefCell<PlaygroundSession>>;

pub fn wake_in(session: &SharedSession) -> Option<Duration> {
    session.borrow().is_busy().then_some(POLL)
}

/// Polls the session. Until its task has ended, this gives where to go: nowhere, or to a question.
pub fn while_running(session: &SharedSession) -> Option<Transition> {
    let standing = session.borrow_mut().poll();
    match standing {
        TaskState::Running => Some(Transition::Stay),
        TaskState::Asking(open) => {
            Some(Transition::open(QuestionScreen::new(Rc::clone(session), open)))
        }
        TaskState::Ended => None,
    }
}

pub fn waiting(session: &PlaygroundSession) -> Vec<Part<'static>> {
    if let Some(sign_in) = session.open_in_browser() {
        let details = sign_in.details.iter().map(|(_, detail)| Line::plain(detail)).collect();
        let text = Line::of("● Waiting for you to sign in, in your browser:", Tone::Warn);
        return vec![Part::line(text), Part::code(details)];
    }
    vec![waiting_for("the server", session)]
}

pub fn waiting_for(who: &str, session: &PlaygroundSession) -> Part<'static> {
    let text = match session.waited().as_secs() {
        0 => format!("● Waiting for {who}…"),
        seconds => format!("● Waiting for {who}: {seconds} s"),
    };
    Part::line(Line::of(text, Tone::Warn))
}

pub fn while_waiting() -> ActionList {
    ActionList::default().add(Action::Leave, "stop waiting", "Give up on the reply")
}
