//! A short list of what was missed, to be done again in a fresh form.

use anyhow::Result;

use super::address::Address;
use super::keys::{Action, ActionList};
use super::lab::LabScreen;
use super::part::{GAP, Item, List, ListKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use crate::course::drawn_lab::DrawnLab;
use crate::course::lesson::Activity;
use crate::course::mastery::ReviewItem;
use crate::view::styled::{Line, Tone};

#[derive(Default)]
pub struct ReviewScreen {
    selected: usize,
}

impl Screen for ReviewScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Review)
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let mut items = Vec::new();
        for item in context.store.get().review(&context.course) {
            let title = match &item {
                ReviewItem::Exercise(exercise) => &exercise.spec.title,
                ReviewItem::Lab(symptom, _) => &symptom.title,
            };
            items.push(Item::named(title).with_remark(item.topic(&context.course)));
        }
        let about = if items.is_empty() {
            "Nothing is left to review."
        } else {
            "These took a second try or some help. Do one without help, and it leaves the list. \
             Options come in a new order, and a random lab gets a new case."
        };
        let list = Part::List(List::new(ListKind::Menu, items, self.selected));
        let about = Part::line(Line::of(about, Tone::Plain));
        vec![Part::heading("Review"), GAP, about, GAP, Part::pane(Role::Main, "list", vec![list])]
    }

    fn actions(&self, context: &Context) -> ActionList {
        let has_items = !context.store.get().review(&context.course).is_empty();
        ActionList::default().when(has_items, Action::Choose, "open", "Do this again")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        if let Action::Select(item) = action {
            self.selected = item;
            return Ok(Transition::Stay);
        }
        // The list gets shorter as its items are passed.
        let items = context.store.get().review(&context.course);
        match items.get(self.selected).or(items.last()) {
            Some(ReviewItem::Exercise(exercise)) => {
                Ok(Transition::Visit(Activity::Exercise(exercise.id.clone())))
            }
            Some(ReviewItem::Lab(_, cause)) => {
                let lab = DrawnLab::with_cause(cause);
                Ok(Transition::open(LabScreen::drawn(&lab, context)?))
            }
            None => Ok(Transition::Stay),
        }
    }
}
