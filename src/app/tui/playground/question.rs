//! A server's question, put to the user: a form, a page to open, a text from the model, or folders.

mod entry;
mod view;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Map, Value};

use super::SharedSession;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::Part;
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::base::system::browser;
use crate::course::playground::OpenQuestion;
use crate::course::playground::answers::{self, PageAddress};
use crate::mcp::protocol::questions::{HostAnswer, QuestionKind};
use crate::mcp::trace::Masker;
use entry::QuestionEntry;

/// What a server is told of the model that wrote a sample.
const MODEL_NAME: &str = "the-playground-user";
/// The project that the teaching servers know.
const TEACHING_ROOT: &str = "file:///home/ada/teashop";

pub struct QuestionScreen {
    session: SharedSession,
    server: String,
    kind: QuestionKind,
    /// The question's parameters as they came.
    params: Value,
    masker: Masker,
    is_teaching: bool,
    /// `None` once it has been answered.
    open: Option<OpenQuestion>,
    entries: Vec<QuestionEntry>,
    buttons: Vec<QuestionButton>,
    /// A position in `entries`. One past the last is the row of buttons.
    focus: usize,
    button: usize,
    /// A key has been pressed. Until then the question is shown from its start, so that it is read first.
    has_begun: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum QuestionButton {
    Send,
    OpenPage,
    /// Agrees to a page, and leaves opening it to the user.
    Agree,
    Decline,
    Cancel,
}

impl QuestionScreen {
    pub fn new(session: SharedSession, open: OpenQuestion) -> Self {
        use QuestionButton::{Agree, Cancel, Decline, OpenPage, Send};
        let masker = session.borrow().masker().clone();
        let is_teaching = session.borrow().is_teaching();
        let (kind, params) = (open.question.kind, open.question.params.clone());
        let (entries, buttons) = match kind {
            QuestionKind::Form => {
                let fields = answers::asked_fields(&params["requestedSchema"]);
                let entries =
                    fields.into_iter().map(|asked| QuestionEntry::of_field(asked, &masker));
                (entries.collect(), vec![Send, Decline, Cancel])
            }
            // Declining comes first, so that a stray Enter opens nothing.
            QuestionKind::Url if page_of(&params).is_none() => (Vec::new(), vec![Decline, Cancel]),
            QuestionKind::Url if is_teaching => (Vec::new(), vec![Decline, Agree, Cancel]),
            QuestionKind::Url => (Vec::new(), vec![Decline, OpenPage, Agree, Cancel]),
            QuestionKind::Sampling => {
                let reply = QuestionEntry::typed("Your reply", "be the model", "");
                (vec![reply], vec![Send, Decline])
            }
            QuestionKind::Roots => {
                let about = "absolute paths or file:// URIs, with commas between them";
                let start = if is_teaching { TEACHING_ROOT } else { "" };
                (vec![QuestionEntry::typed("Folders", about, start)], vec![Send, Decline])
            }
        };
        Self {
            session,
            server: open.server.clone(),
            kind,
            params,
            masker,
            is_teaching,
            open: Some(open),
            entries,
            buttons,
            focus: 0,
            button: 0,
            has_begun: false,
        }
    }

    /// The answer that the selected button gives, or what keeps it from being given.
    fn press_button(&mut self) -> Result<HostAnswer> {
        Ok(match (self.buttons[self.button], self.kind) {
            (QuestionButton::Decline, _) => HostAnswer::Declined,
            (QuestionButton::Cancel, _) => HostAnswer::Dismissed,
            (QuestionButton::Agree, _) => HostAnswer::Opened,
            (QuestionButton::OpenPage, _) => {
                let page = page_of(&self.params).context("this is not a web address")?;
                browser::open(&page.url)
                    .context("cannot start a browser; open the page yourself")?;
                HostAnswer::Opened
            }
            (QuestionButton::Send, QuestionKind::Sampling) => {
                let text = self.entries[0].text();
                ensure!(!text.trim().is_empty(), "write the model's reply first, or decline");
                HostAnswer::Written { model: MODEL_NAME.to_owned(), text }
            }
            (QuestionButton::Send, QuestionKind::Roots) => {
                HostAnswer::Roots(answers::roots(&self.entries[0].text())?)
            }
            (QuestionButton::Send, _) => HostAnswer::Filled(self.filled_form()?),
        })
    }

    fn filled_form(&mut self) -> Result<Value> {
        let mut content = Map::new();
        for (n, entry) in self.entries.iter().enumerate() {
            match entry.name_and_value() {
                Some((name, value)) => {
                    content.insert(name, value);
                }
                None if entry.is_required() => {
                    self.focus = n;
                    bail!("{} is required", entry.title);
                }
                None => {}
            }
        }
        let content = Value::Object(content);
        if let Err(why) = answers::check_form(&self.params["requestedSchema"], &content) {
            bail!("this does not fit the form: {}", self.masker.text(&why));
        }
        Ok(content)
    }

    fn answer(&mut self, answer: HostAnswer) -> Transition {
        if let Some(open) = self.open.take() {
            self.session.borrow_mut().answer_server(open, answer);
        }
        Transition::Leave
    }
}

fn page_of(params: &Value) -> Option<PageAddress> {
    PageAddress::parse(params["url"].as_str()?)
}

impl Screen for QuestionScreen {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        self.all_parts(context)
    }

    fn actions(&self, context: &Context) -> ActionList {
        let actions = match self.entries.get(self.focus) {
            Some(entry) => entry.add_actions(ActionList::go_on("next")),
            // In plain text only its number presses a button, so that no empty line answers.
            None if context.is_plain => ActionList::default(),
            None => ActionList::go_on("choose")
                .when(self.button > 0, Action::TabLeft, "move", "The button to the left")
                .when(
                    self.button + 1 < self.buttons.len(),
                    Action::TabRight,
                    "move",
                    "The button to the right",
                ),
        };
        let is_in_form = self.focus < self.entries.len();
        super::between_fields(actions, self.focus > 0, is_in_form, context)
            .when(is_in_form, Action::Submit, "to buttons", "Skip the other fields")
            .add(Action::Leave, "cancel", "Close the question without an answer")
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Result<Transition> {
        self.has_begun = true;
        match action {
            Action::Focus(field) | Action::Toggle { field, .. } => self.focus = field,
            Action::Button(button) => (self.focus, self.button) = (self.entries.len(), button),
            _ => {}
        }
        match (action, self.entries.get_mut(self.focus)) {
            (Action::Leave, _) => return Ok(self.answer(HostAnswer::Dismissed)),
            (Action::Up, _) => self.focus -= 1,
            (Action::Submit, _) => self.focus = self.entries.len(),
            (Action::Choose | Action::Down | Action::Cycle, Some(_)) => self.focus += 1,
            (_, Some(entry)) => entry.act(action),
            (Action::TabLeft, None) => self.button -= 1,
            (Action::TabRight, None) => self.button += 1,
            (_, None) => {
                let answer = self.press_button()?;
                return Ok(self.answer(answer));
            }
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        self.entries.get(self.focus).is_some_and(QuestionEntry::is_typed)
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        if let Some(entry) = self.entries.get_mut(self.focus) {
            self.has_begun = true;
            entry.input(input);
        }
        Ok(())
    }
}
