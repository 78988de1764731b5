//! Searches as the learner types.

use anyhow::Result;

use super::address::Address;
use super::editor::Editor;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::lesson::LessonScreen;
use super::part::{Field, GAP, Item, List, ListKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use crate::base::system::IS_WEB_PAGE;
use crate::course::lesson::Activity;
use crate::course::search::{SearchHit, SearchPlace, search};
use crate::view::markdown::first_paragraph;
use crate::view::styled::{Line, Tone};

/// A web page writes the whole list again at each key, and one letter may find hundreds.
const MAX_HITS_IN_PAGE: usize = 25;

pub struct SearchScreen {
    query: Editor,
    hits: Vec<SearchHit>,
    selected: usize,
}

impl Default for SearchScreen {
    fn default() -> Self {
        Self { query: Editor::field(""), hits: Vec::new(), selected: 0 }
    }
}

#[cfg(any(target_os = "wasi", test))]
impl SearchScreen {
    pub fn of(query: &str, context: &Context) -> Self {
        let query = Editor::field(&crate::base::redact::one_line(query));
        Self { hits: search(&context.course, &query.text()), query, selected: 0 }
    }
}

impl Screen for SearchScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Search(self.query.text()))
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let label = Line::of("Search  ", Tone::Heading);
        let query = Field { label, is_search: true, ..self.query.as_field("", true) };
        let mut parts = vec![Part::Field(query), GAP];
        let Some(selected) = self.hits.get(self.selected) else {
            let note = if self.query.text().trim().is_empty() {
                "Type to search the lessons, the flows and the glossary."
            } else {
                "Nothing matches all of those words."
            };
            parts.extend(Part::prose(note, Tone::Faint));
            return parts;
        };
        let mut items = Vec::new();
        let shown =
            if IS_WEB_PAGE { self.hits.len().min(MAX_HITS_IN_PAGE) } else { self.hits.len() };
        for hit in &self.hits[..shown] {
            let place = match hit.place {
                SearchPlace::Glossary => "glossary",
                SearchPlace::Lesson { lesson, .. } => &context.course.lessons[lesson].about.title,
                SearchPlace::Flow(_) => "flow",
            };
            let text = Line::prose(&hit.title, Tone::Plain);
            let about = if IS_WEB_PAGE { first_paragraph(&hit.excerpt) } else { String::new() };
            items.push(Item { text, about, ..Item::default() }.with_remark(place));
        }
        let list = Part::List(List::new(ListKind::Menu, items, self.selected));
        parts.push(Part::pane(Role::Main, self.query.text(), vec![list]));
        if shown < self.hits.len() {
            let note = format!(
                "These are the first {shown} of {}. Add a word to find fewer.",
                self.hits.len()
            );
            parts.extend(Part::prose(&note, Tone::Faint));
        }
        parts.push(Part::Caption(Part::markdown(&selected.excerpt)));
        parts
    }

    fn actions(&self, _: &Context) -> ActionList {
        // A glossary entry is on screen already.
        let selected = self.hits.get(self.selected);
        let opens = selected.is_some_and(|hit| !matches!(hit.place, SearchPlace::Glossary));
        ActionList::default().when(opens, Action::Choose, "open", "Open this")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        if let Action::Select(hit) = action {
            self.selected = hit;
        }
        match (action, self.hits.get(self.selected).map(|hit| &hit.place)) {
            (Action::Choose, Some(SearchPlace::Lesson { lesson, page })) => {
                let mut screen = LessonScreen::new(*lesson, context);
                screen.turn_to(*page, context);
                Ok(Transition::open(screen))
            }
            (Action::Choose, Some(SearchPlace::Flow(id))) => {
                let play = Activity::play(id);
                Ok(Transition::Visit(play))
            }
            _ => Ok(Transition::Stay),
        }
    }

    fn reload(&mut self, context: &Context) -> Result<()> {
        self.hits = search(&context.course, &self.query.text());
        self.selected = 0;
        Ok(())
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> Result<()> {
        if self.query.input(input) {
            self.hits = search(&context.course, &self.query.text());
            self.selected = 0;
        }
        Ok(())
    }
}
