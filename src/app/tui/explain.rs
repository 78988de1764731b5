//! Looks for a known cause in an error or a log that the user pastes.

use anyhow::{Result, ensure};

use super::address::Address;
use super::input::{Input, Key, KeyPress};
use super::keys::{Action, ActionList};
use super::part::{GAP, Link, NoteKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use crate::base::input::with_line_feeds;
use crate::course::lesson::{Activity, Lesson};
use crate::diagnosis::causes::Explanation;
use crate::view::findings::advice;
use crate::view::styled::{Line, Tone};

const PRIVACY: &str = "It is only read here, and sent nowhere. Secrets are masked.";

#[derive(Default)]
pub struct ExplainScreen {
    /// `None` until something is pasted. The text itself is not kept, since it may hold secrets.
    explanation: Option<Explanation>,
    /// The position of the lesson that Enter opens.
    selected: usize,
}

impl ExplainScreen {
    /// The lessons about the causes that were found.
    fn lessons<'a>(&self, context: &'a Context) -> Vec<&'a Lesson> {
        let mut lessons: Vec<&Lesson> = Vec::new();
        for cause in self.explanation.iter().flat_map(|explanation| &explanation.causes) {
            if let Ok(lesson) = context.course.lesson(cause.lesson)
                && lessons.iter().all(|earlier| earlier.id != lesson.id)
            {
                lessons.push(lesson);
            }
        }
        lessons
    }
}

fn cards(explanation: &Explanation) -> Vec<Part<'static>> {
    let headline =
        |text: &str| Part::Note(NoteKind::Warning, vec![Line::prose(text, Tone::Strong)]);
    let row = |label: &str, text| Part::labelled(Line::of(label, Tone::Faint).pad(10), text);
    let mut parts = Vec::new();
    if let Some(error) = &explanation.error {
        parts.push(headline(&error.headline));
        for (label, text) in &error.place {
            parts.push(row(label, Line::of(text, Tone::Code)));
        }
        parts.extend(error.fix.iter().map(|fix| row("fix", advice(fix))));
        parts.push(GAP);
    }
    for cause in &explanation.causes {
        parts.push(headline(&cause.summary));
        parts.push(row("layer", Line::plain(cause.layer.name())));
        if let Some(line) = &cause.line {
            parts.push(row("evidence", Line::plain(line.trim()).clip(320)));
        }
        parts.push(row("fix", advice(&cause.fix)));
        parts.extend(cause.about().map(|about| row("why", advice(about))));
        parts.push(GAP);
    }
    if explanation.causes.is_empty() {
        parts.extend(Part::prose(Explanation::NO_KNOWN_CAUSE, Tone::Plain));
        parts.push(Part::code(explanation.error_lines.iter().map(Line::plain).collect()));
    }
    parts
}

impl Screen for ExplainScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Explain)
    }

    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let mut parts = vec![Part::heading("Explain an error"), GAP];
        let Some(explanation) = &self.explanation else {
            parts.extend(Part::prose("Paste an error, or a host's log.", Tone::Strong));
            parts.extend(Part::prose(PRIVACY, Tone::Faint));
            parts.push(Part::Paste);
            return parts;
        };
        let mut body = cards(explanation);
        for (position, lesson) in self.lessons(context).into_iter().enumerate() {
            body.push(Part::Link(Link {
                label: lesson.about.title.clone(),
                remark: "lesson".to_owned(),
                is_passed: false,
                is_selected: position == self.selected,
                other_key: Some("Tab"),
                action: Action::Button(position),
            }));
        }
        parts.push(Part::pane(Role::Main, "explanation", body));
        parts
    }

    fn actions(&self, context: &Context) -> ActionList {
        let lessons = self.lessons(context).len();
        let has_text = self.explanation.is_some();
        ActionList::default()
            .when(lessons > 0, Action::Choose, "lesson", "Open the marked lesson")
            .when(has_text, Action::CheckAgain, "paste another", "Explain another text")
            .when(lessons > 1, Action::Cycle, "other lesson", "Mark the next lesson")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        let lessons = self.lessons(context);
        match action {
            Action::CheckAgain => *self = Self::default(),
            Action::Cycle => self.selected = (self.selected + 1) % lessons.len(),
            Action::Button(position) => self.selected = position,
            _ => {}
        }
        Ok(match (action, lessons.get(self.selected)) {
            (Action::Choose | Action::Button(_), Some(lesson)) => {
                Transition::Visit(Activity::Lesson(lesson.id.clone()))
            }
            _ => Transition::Stay,
        })
    }

    fn is_typing(&self) -> bool {
        self.explanation.is_none()
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        let is_typed = matches!(input, Input::Key(KeyPress { key: Key::Char(_), .. }));
        ensure!(!(is_typed && self.is_typing()), "paste the text: it cannot be typed here");
        if let Input::Paste(text) | Input::Replace(text) = input {
            let text = with_line_feeds(text);
            let text = text.trim_start_matches('\u{feff}').trim();
            ensure!(!text.is_empty(), "there is nothing to explain: the text is empty");
            *self = Self { explanation: Some(Explanation::of(text)), selected: 0 };
        }
        Ok(())
    }
}
