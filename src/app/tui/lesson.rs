//! A lesson, a page at a time.

use anyhow::Result;

use super::address::Address;
use super::keys::{Action, ActionList};
use super::part::{GAP, Link, Part, Role, Title};
use super::screen::{Context, Screen, Transition};
use crate::base::system::IS_WEB_PAGE;
use crate::course::exercise::Exercise;
use crate::course::lesson::{Activity, Lesson};
use crate::course::workshop::WorkshopStage;
use crate::view::markdown;
use crate::view::passage::Passage;
use crate::view::styled::{Line, Tone};

/// The title has a mark for each of so many pages.
const MAX_MARKS: usize = 16;

pub struct LessonScreen {
    lesson: Lesson,
    /// The position of the lesson in the course, from 0.
    number: usize,
    page: usize,
    pages: usize,
    /// The button that Enter opens.
    button: usize,
}

impl LessonScreen {
    /// Opens a lesson at the page where it was left, or at its start if it is complete.
    pub fn new(number: usize, context: &mut Context) -> Self {
        let mut reader = Self::unread(number, context);
        reader.turn_to(reader.page, context);
        reader
    }

    /// Opens the lesson that a button leads to, at its start.
    pub fn linked(id: &str, context: &Context) -> Result<Self> {
        let id = &context.course.lesson(id)?.id;
        let number = context.course.lessons.iter().position(|lesson| lesson.id == *id);
        Ok(Self { page: 0, ..Self::unread(number.unwrap_or(0), context) })
    }

    /// The same as [`Self::new`], with nothing noted in the progress yet.
    fn unread(number: usize, context: &Context) -> Self {
        let lesson = context.course.lessons[number].clone();
        let progress = context.store.get();
        let page = if progress.of_lesson(&context.course, &lesson).is_complete() {
            0
        } else {
            progress.lesson(&lesson.id).place
        };
        Self { pages: lesson.pages().len(), lesson, number, page, button: 0 }
    }

    pub fn turn_to(&mut self, page: usize, context: &mut Context) {
        self.page = page.min(self.pages - 1);
        self.button = 0;
        context.store.change(|progress| {
            progress.current = Some(self.lesson.id.clone());
            let record = progress.lessons.entry(self.lesson.id.clone()).or_default();
            record.place = self.page;
            record.done |= self.is_last();
        });
    }

    fn is_last(&self) -> bool {
        self.page + 1 == self.pages
    }

    /// The page's Markdown. The last page also leads to the first exercise that is still to do.
    fn text(&self, context: &Context) -> String {
        let mut text = self.lesson.source.text[self.lesson.pages()[self.page].clone()].to_owned();
        if !self.is_last() {
            return text;
        }
        let progress = context.store.get();
        let mut exercises = context.course.exercises_of(&self.lesson);
        let is_to_do = |it: &&Exercise| !it.spec.optional && !progress.has_passed(&it.id);
        if let Some(exercise) = exercises.find(is_to_do)
            && !has_button_for(&text, &exercise.id)
        {
            let title = exercise.spec.title.replace(['[', ']'], "");
            text += &format!("\n\n[Still to do: {title}](<exercise:{}>)\n", exercise.id);
        }
        text
    }

    /// The page's button at this position, with what it leads to.
    fn link(&self, position: usize, label: String, link: &str, context: &Context) -> Link {
        let progress = context.store.get();
        let (kind, is_passed) = match Activity::parse(link) {
            Ok(Activity::Exercise(id)) => ("exercise".to_owned(), progress.has_passed(&id)),
            // The id of a repair is not that of a stage.
            Ok(Activity::Workshop(id) | Activity::Repair(id))
                if IS_WEB_PAGE && !id.parse().is_ok_and(WorkshopStage::can_be_checked) =>
            {
                ("needs the installed program".to_owned(), false)
            }
            Ok(Activity::Workshop(stage)) => {
                ("workshop".to_owned(), progress.workshop_step(&stage).done)
            }
            Ok(Activity::Repair(id)) => (format!("writes {id}/"), false),
            Ok(Activity::Play { predict: true, .. }) => ("flow, with questions".to_owned(), false),
            Ok(Activity::Play { predict: false, .. }) => ("flow".to_owned(), false),
            Ok(Activity::Lesson(_)) => ("lesson".to_owned(), false),
            Ok(Activity::Recording(_)) => ("recording".to_owned(), false),
            _ => (String::new(), false),
        };
        Link {
            label,
            remark: kind,
            other_key: Some("Tab"),
            is_passed,
            is_selected: position == self.button,
            action: Action::Button(position),
        }
    }

    fn title(&self) -> Part<'_> {
        let text = Line::of(format!("Lesson {}  ", self.number + 1), Tone::Faint)
            .with(&self.lesson.about.title, Tone::Strong);
        let mut marks = Vec::new();
        for page in 0..self.pages.min(MAX_MARKS) {
            let (mark, tone) =
                if page <= self.page { ("●", Tone::Code) } else { ("○", Tone::Faint) };
            marks.push((Line::of(mark, tone), Some(Action::Step(page))));
        }
        let status = Line::of(format!("page {} of {}", self.page + 1, self.pages), Tone::Faint);
        Part::Title(Title { text, marks, status, ..Title::default() })
    }
}

/// Whether this Markdown has a button that opens the exercise.
fn has_button_for(text: &str, exercise: &str) -> bool {
    markdown::buttons(text)
        .iter()
        .any(|link| matches!(Activity::parse(link), Ok(Activity::Exercise(id)) if id == exercise))
}

impl Screen for LessonScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Lesson { id: self.lesson.id.clone(), page: Some(self.page + 1) })
    }

    fn reload(&mut self, context: &Context) -> Result<()> {
        let fresh = Self::linked(&self.lesson.id, context)?;
        *self = Self { page: self.page.min(fresh.pages - 1), ..fresh };
        Ok(())
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let mut page = Vec::new();
        let mut buttons = 0;
        for passage in markdown::passages(&self.text(context)) {
            if let Passage::Button { label, link } = passage {
                page.push(Part::Link(self.link(buttons, label, &link, context)));
                buttons += 1;
            } else {
                page.push(Part::Text(passage));
            }
        }
        vec![self.title(), GAP, Part::pane(Role::Article, self.page, page)]
    }

    fn actions(&self, context: &Context) -> ActionList {
        let buttons = markdown::buttons(&self.text(context)).len();
        let actions = ActionList::default()
            .when(buttons > 0, Action::Choose, "open", "Open the marked button")
            .add(
                Action::Next,
                if self.is_last() { "finish" } else { "next" },
                "Next page, and after the last, back to the course",
            )
            .when(self.page > 0, Action::Back, "back", "Previous page")
            .when(buttons > 1, Action::Cycle, "other button", "Mark the next button");
        actions.when(self.page > 0, Action::First, "", "First page").when(
            !self.is_last(),
            Action::Last,
            "",
            "Last page",
        )
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        let buttons = markdown::buttons(&self.text(context));
        match action {
            Action::Next if self.is_last() => {
                // A lesson of one page that a button opened has not been noted as read yet.
                self.turn_to(self.page, context);
                return Ok(Transition::Leave);
            }
            Action::Next => self.turn_to(self.page + 1, context),
            Action::Back => self.turn_to(self.page - 1, context),
            Action::First => self.turn_to(0, context),
            Action::Last => self.turn_to(usize::MAX, context),
            Action::Cycle => self.button = (self.button + 1) % buttons.len(),
            Action::Step(page) => self.turn_to(page, context),
            Action::Choose | Action::Button(_) => {
                let chosen = if let Action::Button(chosen) = action { chosen } else { self.button };
                self.button = (chosen + 1).min(buttons.len() - 1);
                let link = &buttons[chosen.min(buttons.len() - 1)];
                return Ok(Transition::Visit(Activity::parse(link)?));
            }
            _ => {}
        }
        Ok(Transition::Stay)
    }
}
