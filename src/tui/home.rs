//! The first screen: every flow, by topic.

use anyhow::Result;

use super::keys::{Action, Offers};
use super::menu::{Menu, Row};
use super::screen::{Context, Go, Screen, Size};
use super::viewer::Viewer;
use crate::render::ink::{Line, Tone, paragraph};

pub struct Home {
    menu: Menu,
}

impl Home {
    pub fn new(_: &Context) -> Self {
        Self { menu: Menu::at(0) }
    }
}

impl Screen for Home {
    fn view(&mut self, size: Size, context: &Context) -> Vec<Line> {
        let mut rows = Vec::new();
        for topic in context.course.scenarios.chunk_by(|a, b| a.script.topic == b.script.topic) {
            rows.push(Row::Heading(Line::default()));
            rows.push(Row::Heading(Line::of(
                topic[0].script.topic.as_deref().unwrap_or("More flows"),
                Tone::Strong,
            )));
            for scenario in topic {
                rows.push(Row::Item(vec![
                    Line::plain(&scenario.script.title).fit(50).with(&scenario.id, Tone::Faint),
                ]));
            }
        }
        let mut lines = vec![
            Line::of("mcplings", Tone::Heading)
                .with("  learn the Model Context Protocol by running it", Tone::Faint),
        ];
        lines.extend(self.menu.view(rows, size.rows - 5));
        lines.push(self.menu.scroll.rule(size.columns));
        lines.extend(paragraph(
            &context.course.scenarios[self.menu.selected].script.summary,
            Tone::Plain,
            size.columns,
        ));
        lines
    }

    fn offers(&self, _: &Context) -> Offers {
        self.menu.offer(Offers::default().add(Action::Choose, "open", "Step through this flow"))
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Go> {
        self.menu.act(action);
        match action {
            Action::Choose => {
                Ok(Go::open(Viewer::of_scenario(&context.course.scenarios[self.menu.selected], None)?))
            }
            _ => Ok(Go::Stay),
        }
    }
}
