//! A screen's actions as buttons: the main one, a few others beside it, and the rest in a menu.

use super::writer::Writer;
use crate::app::tui::keys::{Action, ActionHint};
use crate::view::styled::Line;

/// The first of these that a screen names is its main action.
const MAIN: [Action; 5] =
    [Action::Choose, Action::Submit, Action::Next, Action::Agree, Action::NextLab];
/// So many other actions stand beside it, if the page is wide enough.
const IN_SIGHT: usize = 4;
/// A browser has its own use for these keys.
const BROWSER_KEYS: [&str; 12] = [
    "↑",
    "↓",
    "PageUp",
    "PageDown",
    "F5",
    "Enter",
    "Tab",
    "Back Tab",
    "Space",
    "Home",
    "End",
    "Backspace",
];

impl Writer {
    pub fn leave_button(&mut self, hint: &ActionHint) {
        self.button("leave", &[Action::Leave]).attribute("aria-keyshortcuts", "Escape");
        self.html.open("span", "").attribute("aria-hidden", true).text("‹ ").close();
        self.html.text(name(hint)).close();
    }

    pub fn action_bar(&mut self, hints: &[ActionHint], is_typing: bool, notice: Option<&Line>) {
        let mut rest: Vec<ActionHint> = Vec::new();
        for hint in hints {
            let is_repeated = rest.iter().any(|earlier| earlier.help == hint.help);
            if self.contents.needs_button(hint.action)
                && hint.action != Action::Leave
                && !is_repeated
            {
                // A label that several share, such as "speed", does not tell them apart.
                let is_shared = hints.iter().filter(|other| other.label == hint.label).count() > 1;
                rest.push(ActionHint {
                    label: if is_shared && !hint.label.is_empty() {
                        hint.action.word()
                    } else {
                        hint.label
                    },
                    ..*hint
                });
            }
        }
        let main = take(&mut rest, |hint| MAIN.contains(&hint.action) && !hint.label.is_empty());
        let back = take(&mut rest, |hint| hint.action == Action::Back);

        self.html.open("div", "dock").open("p", "notice").attribute("role", "status");
        for span in notice.iter().flat_map(|notice| notice.spans()) {
            // An error marks code with backticks.
            self.html.prose(&Line::prose(span.text, span.tone));
        }
        self.html.close().open("div", "actions");
        let is_named = |hint: &&ActionHint| !hint.label.is_empty() && hint.action != Action::Help;
        self.menu(&rest, is_typing);
        self.html.open("div", "others");
        for hint in rest.iter().filter(is_named).take(IN_SIGHT) {
            self.action_button("", hint, is_typing);
        }
        self.html.close();
        if let Some(back) = back {
            self.action_button("", &ActionHint { label: "back", ..back }, is_typing);
        }
        if let Some(main) = main {
            self.action_button("primary", &main, is_typing);
        }
        self.html.close().close();
    }

    /// A button that stands in a sentence.
    pub fn named_button(&mut self, class: &str, hint: &ActionHint) {
        self.button(class, &[hint.action]).text(name(hint));
        self.key(hint.action, false);
        self.html.close();
    }

    fn action_button(&mut self, class: &str, hint: &ActionHint, is_typing: bool) {
        // By its id, a button keeps the focus when its neighbours come and go.
        let id = if class == "primary" {
            "main-action".to_owned()
        } else {
            format!("action-{:?}", hint.action)
        };
        let is_waiting = hint.action == Action::Choose && self.contents.awaits_pick;
        let actions = if is_waiting { &[][..] } else { &[hint.action] };
        self.button(class, actions).attribute("id", id).attribute("title", help(hint));
        self.html.attribute_if(is_waiting, "aria-disabled", true).text(name(hint));
        self.key(hint.action, is_typing);
        self.html.close();
    }

    fn menu(&mut self, hints: &[ActionHint], is_typing: bool) {
        self.html.open("details", "more").attribute("id", "more-actions");
        self.html.open("summary", "").text("More").close().open("ul", "");
        for hint in hints {
            self.html.open("li", "");
            self.button("", &[hint.action])
                .open("span", "words")
                .open("span", "name")
                .text(name(hint))
                .close();
            if !hint.label.is_empty() {
                self.html.text(' ').open("span", "about").text(help(hint)).close();
            }
            self.html.close();
            self.key(hint.action, is_typing);
            self.html.close().close();
        }
        self.html.close().close();
    }

    fn key(&mut self, action: Action, is_typing: bool) {
        if let Some(key) = shortcut(action, is_typing) {
            self.html.open("kbd", "").attribute("aria-hidden", true).text(key).close();
        }
    }
}

/// The first key for this action that works in a page.
pub fn shortcut(action: Action, is_typing: bool) -> Option<String> {
    let keys = action.key_names(is_typing, false);
    let key = keys.into_iter().find(|key| !BROWSER_KEYS.contains(&key.as_str()))?;
    // A browser keeps Ctrl+T for itself, so the page passes Alt+T on in its place.
    Some(key.replace("^T", "Alt+T").replace('^', "Ctrl+"))
}

fn take(
    hints: &mut Vec<ActionHint>,
    is_wanted: impl Fn(&ActionHint) -> bool,
) -> Option<ActionHint> {
    hints.iter().position(is_wanted).map(|position| hints.remove(position))
}

/// Its label with a capital letter, or its help if it has no label.
fn name(hint: &ActionHint) -> String {
    let mut letters = hint.label.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => help(hint).to_owned(),
    }
}

/// What follows a semicolon in the help is about keys.
pub fn help(hint: &ActionHint) -> &'static str {
    hint.help.split(';').next().unwrap_or_default()
}
