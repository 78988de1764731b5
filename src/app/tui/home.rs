//! The first screen: the course with what is done and what is next, and everything else on
//! further tabs.

mod assignments;
mod entries;
mod route;
mod tools;
mod workshop;

use anyhow::Result;

use super::address::Address;
use super::explain::ExplainScreen;
use super::keys::{Action, ActionList};
use super::lab::LabScreen;
use super::lesson::LessonScreen;
use super::part::{self, List, ListKind, Part, Role};
use super::review::ReviewScreen;
use super::screen::{Context, Screen, Transition};
use super::search::SearchScreen;
use super::task;
use super::text::TextScreen;
use super::viewer::Viewer;
use super::workshop::WorkshopScreen;
use super::workshop_start;
use crate::base::system::IS_WEB_PAGE;
use crate::course::lesson::Activity;
use crate::course::playable::Playable;
use crate::course::route::RouteStep;
use crate::course::workshop::Repair;
use crate::view::styled::{Line, Tone};
use crate::view::tally::bar;
use entries::{Destination, HomeEntry};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Route,
    Flows,
    Exercises,
    Labs,
    Workshop,
    Tools,
    /// Only a course with assignments has it.
    Assignments,
}

const SUBJECT: &str = "Learn the Model Context Protocol";

const TABS: [(Tab, &str); 7] = [
    (Tab::Route, "Route"),
    (Tab::Flows, "Flows"),
    (Tab::Exercises, "Exercises"),
    (Tab::Labs, "Fault labs"),
    (Tab::Workshop, "Workshop"),
    (Tab::Tools, "Tools"),
    (Tab::Assignments, "Assigned"),
];

fn tab_names(context: &Context) -> Vec<&'static str> {
    let has_assignments = !context.course.assignments().is_empty();
    TABS.iter()
        .filter(|(tab, _)| has_assignments || *tab != Tab::Assignments)
        .map(|(_, name)| *name)
        .collect()
}

pub struct Home {
    tab: usize,
    /// For each tab, the position of the entry with the pointer.
    selected: [usize; TABS.len()],
    /// The step that was next when last drawn. When that changes, the pointer follows.
    next: Option<RouteStep>,
}

impl Home {
    pub fn new(tab: Tab) -> Self {
        Self {
            tab: TABS.iter().position(|(known, _)| *known == tab).unwrap_or(0),
            selected: Default::default(),
            next: None,
        }
    }

    /// Opens the tab at this position, if the course has it.
    #[cfg(any(target_os = "wasi", test))]
    pub fn at(tab: usize, context: &Context) -> Self {
        Self::new(if tab < tab_names(context).len() { TABS[tab].0 } else { Tab::Route })
    }

    fn entries(&self, context: &Context) -> Vec<HomeEntry> {
        let (tab, _) = TABS[self.tab];
        entries::of_tab(tab, context)
    }

    /// Where the next step stands in the first tab.
    fn next_position(&self, context: &Context) -> Option<usize> {
        route::steps(&context.course).into_iter().position(|step| Some(step) == self.next)
    }

    fn open_selected(&self, context: &mut Context) -> Result<Transition> {
        let entries = self.entries(context);
        let Some(entry) = entries.get(self.selected[self.tab]).or(entries.last()) else {
            return Ok(Transition::Stay);
        };
        match &entry.destination {
            Destination::Lesson(n) => Ok(Transition::open(LessonScreen::new(*n, context))),
            Destination::Activity(activity) => Ok(Transition::Visit(activity.clone())),
            Destination::Recordings(paths) => {
                let merged = Playable::open_all(paths, &context.course)?.remove(0);
                Ok(Transition::open(Viewer::of_trace(merged.trace(None)?)?))
            }
            Destination::Starter(track) => workshop_start::start_track(track, context),
            Destination::Project(project, stage) => {
                Ok(Transition::open(WorkshopScreen::waiting(project.clone(), *stage)))
            }
            Destination::Explain => Ok(Transition::open(ExplainScreen::default())),
            Destination::DrawnLab => Ok(Transition::open(LabScreen::random(context)?)),
            Destination::LabTest => Ok(Transition::open(LabScreen::test(context)?)),
            Destination::OwnLab(number) => match &context.store.get().name {
                Some(name) => Ok(Transition::open(LabScreen::own(&name.lab(*number))?)),
                None => {
                    Ok(TextScreen::open_markdown("Your own labs", assignments::HOW_TO_BE_NAMED))
                }
            },
            Destination::WorkshopStep(id) => {
                match Repair::all().iter().find(|repair| repair.progress_id() == *id) {
                    Some(repair) => Ok(Transition::Visit(Activity::Repair(repair.id.clone()))),
                    None => Ok(Transition::Visit(Activity::Workshop(id.clone()))),
                }
            }
            Destination::Task(id) => task::open(context.course.task(id)?, context),
            Destination::HowTo(title, text) => Ok(TextScreen::open_markdown(title, text)),
        }
    }
}

impl Screen for Home {
    fn address(&self) -> Option<Address> {
        Some(Address::Home(self.tab))
    }

    fn linkable_item(&self) -> Option<usize> {
        Some(self.selected[self.tab])
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let percent = context.store.get().percent(&context.course);
        let name = Line::of("mcplings  ", Tone::Heading);
        let title = match &context.course.manifest {
            // A page has the program's name in its header.
            Some(manifest) if IS_WEB_PAGE => Line::of(&manifest.title, Tone::Strong),
            None if IS_WEB_PAGE => Line::of(SUBJECT, Tone::Strong),
            Some(manifest) => name.with(&manifest.title, Tone::Strong),
            None => name.with(SUBJECT, Tone::Faint),
        };
        let done = if IS_WEB_PAGE {
            Line::plain(format!("{percent}% done"))
        } else {
            bar(percent, 12).with(format!(" {percent}%"), Tone::Strong)
        };
        let entries = self.entries(context);
        let selected = entries.get(self.selected[self.tab]).or(entries.last());
        let about = Part::prose(selected.map_or("", |entry| &entry.about), Tone::Plain);
        let items = entries.into_iter().map(|entry| entry.item.with_about(&entry.about)).collect();
        let list = Part::List(List::new(ListKind::Menu, items, self.selected[self.tab]));
        let tabs = part::Tab::row(&tab_names(context), self.tab);
        let mut parts = vec![Part::title(title, done), Part::Tabs(tabs)];
        if let (Tab::Route, Some(next)) = (TABS[self.tab].0, self.next) {
            let is_selected = self.next_position(context) == Some(self.selected[self.tab]);
            parts.extend(route::lead(next, is_selected, context));
        }
        parts.push(Part::Summary(advice(context)));
        parts.push(Part::pane(Role::Main, self.tab, vec![list]));
        parts.push(Part::Caption(about));
        parts
    }

    fn refresh(&mut self, context: &Context) {
        let next = context.store.get().next_step(&context.course);
        if next != self.next {
            self.next = next;
            self.selected[0] = self.next_position(context).unwrap_or(self.selected[0]);
        }
    }

    fn actions(&self, context: &Context) -> ActionList {
        let has_review = !context.store.get().review(&context.course).is_empty();
        let actions = ActionList::default()
            .add(Action::Choose, "open", "Open what is selected")
            .when(has_review, Action::Review, "review", "Do again what you missed");
        actions
            .add(Action::TabLeft, "tabs", "Previous tab")
            .add(Action::TabRight, "tabs", "Next tab")
            .add(Action::Search, "search", "Search lessons, flows and the glossary")
            .add(Action::Glossary, "glossary", "Look up a term")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        if let Action::Select(entry) = action {
            self.selected[self.tab] = entry;
        }
        self.tab = action.tab_after(self.tab, tab_names(context).len());
        match action {
            Action::Glossary => Ok(Transition::Visit(Activity::Glossary)),
            Action::Search => Ok(Transition::open(SearchScreen::default())),
            Action::Review => Ok(Transition::open(ReviewScreen::default())),
            Action::Choose => self.open_selected(context),
            Action::Button(_) => {
                self.selected[0] = self.next_position(context).unwrap_or(0);
                self.open_selected(context)
            }
            _ => Ok(Transition::Stay),
        }
    }
}

/// What is weak, or what is left once the route is done.
fn advice(context: &Context) -> Line {
    let progress = context.store.get();
    if let Some(topic) = progress.weakest_topic(&context.course) {
        let next = Line::prose(". Press `r` for a short review.", Tone::Faint);
        let weak = Line::of("Weakest: ", Tone::Faint).with(topic, Tone::Warn);
        return weak.clip(30).then(&next);
    }
    if progress.next_step(&context.course).is_none() && progress.best_lab_test.is_none() {
        return Line::of("The route is done. Next: the test, under Fault labs.", Tone::Good);
    }
    Line::default()
}
