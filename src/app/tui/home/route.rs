//! The first tab: the next thing to do, the route for one afternoon, and the other lessons.

use super::entries::{Destination, HomeEntry};
use crate::app::tui::keys::Action;
use crate::app::tui::part::{GAP, Item, Link, Mark, Part};
use crate::app::tui::screen::Context;
use crate::course::Course;
use crate::course::lesson::Activity;
use crate::course::route::RouteStep;
use crate::view::markdown::first_paragraph;
use crate::view::styled::{Line, Tone};

/// What a first start says. Each line fits the smallest window.
const WELCOME: [&str; 2] = [
    "MCP is how an AI app talks to tools and data.",
    "Here you watch its messages, and write a server for it.",
];

/// The steps that the tab lists: the route, and then the lessons that are not on it.
pub fn steps(course: &Course) -> Vec<RouteStep> {
    let mut steps = course.route();
    for (position, lesson) in course.lessons.iter().enumerate() {
        if !lesson.is_on_route() {
            steps.push(RouteStep::Lesson(position));
        }
    }
    steps
}

pub fn entries(context: &Context) -> Vec<HomeEntry> {
    let course = &context.course;
    let progress = context.store.get();
    let mut minutes_left = 0;
    for step in course.route() {
        if !progress.has_finished(course, step) {
            minutes_left += course.minutes(step);
        }
    }
    let route_heading = match minutes_left {
        0 => "The route: finished".to_owned(),
        _ => format!("The route: about {} to go", duration(minutes_left)),
    };

    let mut entries = Vec::new();
    for step in steps(course) {
        let time = format!("{:>3} min", course.minutes(step));
        entries.push(match step {
            RouteStep::Lesson(position) => {
                let lesson = &course.lessons[position];
                let tally = progress.of_lesson(course, lesson);
                let is_begun = tally.done > 0 && !tally.is_complete();
                let count = format!("{} of {} done  ", tally.done, tally.all);
                let group = match &lesson.about.part {
                    _ if lesson.is_on_route() => &route_heading,
                    Some(part) => part,
                    None => "More, if you want it",
                };
                let lead = Line::of(format!("{:>2}  ", position + 1), Tone::Faint);
                HomeEntry {
                    item: Item { lead, ..Item::named(&lesson.about.title) }
                        .marked(Mark::of_count(tally.done, tally.all))
                        .with_remark(if is_begun { count + &time } else { time })
                        .in_group(group),
                    about: lesson.about.summary.clone(),
                    destination: Destination::Lesson(position),
                }
            }
            RouteStep::Stage(stage) => HomeEntry {
                item: Item {
                    lead: Line::of("    Build: ", Tone::Code),
                    ..Item::named(stage.title())
                }
                .marked(Mark::done_if(progress.has_finished(course, step)))
                .with_remark(time)
                .in_group(&route_heading),
                about: first_paragraph(stage.text()),
                destination: Destination::Activity(Activity::Workshop(stage.id().to_owned())),
            },
        });
    }
    entries
}

/// What stands above the list: a welcome at the first start, and a button for the next step.
pub fn lead(next: RouteStep, is_selected: bool, context: &Context) -> Vec<Part<'static>> {
    let course = &context.course;
    let progress = context.store.get();
    let is_first_start = progress.current.is_none() && progress.moments().next().is_none();
    let title = match next {
        RouteStep::Lesson(position) => &course.lessons[position].about.title,
        RouteStep::Stage(stage) => stage.title(),
    };
    let mut parts = Vec::new();
    if is_first_start {
        parts.push(GAP);
        parts.extend(WELCOME.map(|line| Part::line(Line::plain(line))));
    }
    parts.push(GAP);
    parts.push(Part::Link(Link {
        label: format!("{}: {title}", if is_first_start { "Begin" } else { "Next" }),
        remark: duration(course.minutes(next)),
        is_passed: false,
        is_selected,
        other_key: None,
        action: Action::Button(0),
    }));
    parts
}

/// A time in words. From an hour on, it is rounded to a quarter of an hour.
fn duration(minutes: usize) -> String {
    if minutes < 60 {
        return format!("{minutes} min");
    }
    let quarters = (minutes + 7) / 15;
    match (quarters / 4, quarters % 4 * 15) {
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}
