//! Turns parts into lines of one width.

use std::rc::Rc;

use super::painter::{Painter, Rows};
use super::{PROSE_COLUMNS, choices, editor};
use crate::app::tui::part::{Data, NoteKind, Pane, Part, Title};
use crate::view::model_input::{self, ModelInput};
use crate::view::passage::Passage;
use crate::view::styled::{Line, Tone, hang_all, width};

const DATA_COLUMNS: usize = 110;

pub fn of_parts(painter: &mut Painter<'_>, parts: &[Part<'_>], columns: usize) -> Rows {
    let mut rows = Rows::default();
    for part in parts {
        add(painter, part, columns, &mut rows);
    }
    rows
}

fn add(painter: &mut Painter<'_>, part: &Part<'_>, columns: usize, rows: &mut Rows) {
    match part {
        Part::Title(title) => add_title(title, columns, rows),
        Part::Text(passage) => add_passage(passage, columns, rows),
        Part::Summary(line) => rows.lines.push(line.clone().clip(columns)),
        Part::Note(kind, text) => {
            rows.lines.extend(hang_all(
                text.iter().cloned(),
                &sign(*kind),
                columns.min(PROSE_COLUMNS),
            ));
        }
        Part::Tabs(tabs) => choices::add_tabs(tabs, columns, rows),
        Part::Bookmarks(tabs) => {
            choices::add_tabs(tabs, columns, rows);
            let rest = columns.saturating_sub(rows.lines[rows.len() - 1].width() + 2);
            if rest > 0 {
                rows.append(&Line::of("─".repeat(rest), Tone::Faint).indent(2), None);
            }
        }
        Part::List(list) => choices::add_list(list, columns, painter.window_rows / 2, rows),
        Part::Buttons { buttons, has_focus } => {
            choices::add_buttons(buttons, *has_focus, columns, rows);
        }
        Part::Link(link) => choices::add_link(link, columns, rows),
        Part::Editor(text) => editor::add_text(*text, columns, rows),
        Part::Field(field) => editor::add_field(field, columns.min(DATA_COLUMNS), rows),
        Part::Data(Data::ModelInput(input)) => add_model_input(painter, input, columns, rows),
        Part::Data(data @ Data::Setup(_)) => rows.lines.extend(data.lines(columns.min(120))),
        Part::Data(data @ Data::TimeBars { timeline, marked: Some(position) }) => {
            let line = rows.len() + timeline.line_of(*position);
            rows.focus = Some(line.saturating_sub(1)..line + 1);
            rows.lines.extend(data.lines(columns.min(DATA_COLUMNS)));
        }
        Part::Data(data) => rows.lines.extend(data.lines(columns.min(DATA_COLUMNS))),
        Part::Pane(Pane { parts, .. })
        | Part::Caption(parts)
        | Part::Aside(parts)
        | Part::Either { roomy: parts, .. } => {
            for part in parts {
                add(painter, part, columns, rows);
            }
        }
        // Inside a pane, a drawing has no rows of its own to fill.
        Part::Drawing(drawing) => {
            for sentence in drawing.description() {
                rows.lines.extend(Line::plain(sentence).wrap(columns));
            }
        }
        Part::Paste => {}
        Part::Space => rows.lines.push(Line::default()),
    }
}

fn sign(kind: NoteKind) -> Line {
    match kind {
        NoteKind::Right => Line::of("✔ ", Tone::Good),
        NoteKind::Wrong => Line::of("✘ ", Tone::Bad),
        NoteKind::Hint => Line::of("› ", Tone::Warn),
        NoteKind::Warning => Line::of("! ", Tone::Warn),
        NoteKind::Waiting => Line::of("○ ", Tone::Faint),
    }
}

fn add_title(title: &Title, columns: usize, rows: &mut Rows) {
    let marks: usize = title.marks.iter().map(|(mark, _)| mark.width()).sum();
    let gap = if marks > 0 && title.status.width() > 0 { "  " } else { "" };
    let end = Line::plain(gap).then(&title.status);
    let room = columns.saturating_sub(marks + end.width());
    let has_room_for_remark = title.text.width() + title.remark.width() < room;
    let remark = if has_room_for_remark { title.remark.clone() } else { Line::default() };
    let is_alone = room == columns && remark.width() == 0;
    let text = title.text.clone();
    rows.lines.push(if is_alone { text.clip(columns) } else { text.against(&remark, room) });
    for (mark, action) in &title.marks {
        rows.append(mark, *action);
    }
    rows.append(&end, None);
}

fn add_passage(passage: &Passage, columns: usize, rows: &mut Rows) {
    let lines = passage.lines(match passage {
        Passage::Heading { .. } | Passage::Prose { .. } => columns.min(PROSE_COLUMNS),
        Passage::Table { .. } => columns.min(DATA_COLUMNS),
        _ => columns,
    });
    if let Passage::Prose { text, .. } = passage {
        for address in web_addresses(&text.text()) {
            for (n, line) in lines.iter().enumerate() {
                let row = line.text();
                if let Some(byte) = row.find(address) {
                    let start = width(&row[..byte]);
                    rows.links.push((
                        rows.len() + n,
                        start..start + address.len(),
                        address.to_owned(),
                    ));
                }
            }
        }
    }
    rows.lines.extend(lines);
}

/// The words that are web addresses, without the punctuation of the sentence around them.
fn web_addresses(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(' ').map(|word| word.trim_matches(['(', ')', '.', ',', ':', ';', '"']));
    words.filter(|word| word.is_ascii() && crate::view::markdown::is_web_link(word))
}

fn add_model_input(painter: &mut Painter<'_>, input: &ModelInput, columns: usize, rows: &mut Rows) {
    let columns = columns.min(DATA_COLUMNS);
    let sections = match &painter.state.model_input {
        Some((drawn_for, sections)) if *drawn_for == columns => Rc::clone(sections),
        _ => model_input::view::sections(input, columns).into(),
    };
    for section in sections.iter() {
        rows.sections.push(rows.len());
        rows.lines.extend_from_slice(section);
    }
    painter.state.model_input = Some((columns, sections));
}
