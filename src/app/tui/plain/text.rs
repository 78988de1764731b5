//! A screen's parts as lines of words, with no drawing characters and no layout.

use std::collections::BTreeSet;

use crate::app::tui::editor::PROSE;
use crate::app::tui::keys::Action;
use crate::app::tui::part::{
    Data, Drawing, EditedText, Field, ItemStyle, List, ListKind, Mark, NoteKind, Part, Tab, Title,
    leaves,
};
use crate::base::words::counted;
use crate::setup::Setup;
use crate::view::diagram::document::details;
use crate::view::document::Block as DocumentBlock;
use crate::view::findings;
use crate::view::passage::Passage;
use crate::view::styled::Line;

/// Data is laid out for this width. Prose is not wrapped at all, since a reader would pause at each break.
const DATA_COLUMNS: usize = 160;

/// The signs that have a meaning, each with its words. All other drawing characters are left out.
const SIGNS: [(&str, &str); 13] = [
    ("→ {", "From the client: {"),
    ("← {", "From the server: {"),
    (" → ", " to "),
    ("→ ", "Next: "),
    ("← ", "Note: "),
    (" · ", ", "),
    ("✔", "OK:"),
    ("✘", "Failed:"),
    ("✕", "Failed:"),
    ("≠", "differs:"),
    ("•", "-"),
    ("…", "..."),
    ("·", ","),
];

#[derive(Default)]
pub struct PlainScreen {
    blocks: Vec<Block>,
    /// What each number stands for, from 1 on.
    pub choices: Vec<Choice>,
    /// The tabs that can be chosen by their names.
    pub tabs: Vec<(String, Action)>,
    /// A question is open, which only a number answers.
    pub is_asking: bool,
    pub typing: Typing,
    pub is_busy: bool,
}

/// The lines of one part.
struct Block {
    lines: Vec<String>,
    is_note: bool,
}

pub struct Choice {
    pub actions: Vec<Action>,
    /// Several such choices may be named in one line.
    pub is_mark: bool,
}

/// What a line that is no command is taken for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Typing {
    #[default]
    Nothing,
    /// The whole text of a field.
    Field,
    /// The same, for a field above a list of what it finds.
    Search,
    /// One line of a longer text.
    Lines,
    /// The same, for a pasted text that has empty lines of its own.
    Paste,
}

impl PlainScreen {
    pub fn of(parts: &[Part<'_>], is_busy: bool) -> Self {
        let mut screen = Self { is_busy, ..Self::default() };
        for part in leaves(parts) {
            let mut lines = screen.lines_of(part);
            lines.retain(|line| !line.trim().is_empty());
            screen.blocks.push(Block { lines, is_note: matches!(part, Part::Note(..)) });
        }
        screen
    }

    /// The lines of the parts that `before` did not have.
    pub fn news_since(&self, before: Option<&Self>) -> Vec<String> {
        let known: BTreeSet<_> =
            before.iter().flat_map(|it| &it.blocks).map(|it| &it.lines).collect();
        let new = self.blocks.iter().filter(|block| !known.contains(&block.lines));
        new.flat_map(|block| block.lines.clone()).collect()
    }

    #[must_use]
    pub fn without_notes(mut self) -> Self {
        self.blocks.retain(|block| !block.is_note);
        self
    }

    fn lines_of(&mut self, part: &Part<'_>) -> Vec<String> {
        match part {
            Part::Title(Title { text, remark, status, .. }) => {
                vec![joined(&[text, remark, status], ". ")]
            }
            Part::Text(passage) => passage_lines(passage),
            Part::Summary(line) => vec![in_words(line)],
            Part::Note(kind, text) => {
                let mut lines: Vec<String> = text.iter().map(in_words).collect();
                if let Some(first) = lines.first_mut().filter(|it| !it.starts_with("Hint")) {
                    first.insert_str(0, note_opening(*kind));
                }
                lines
            }
            Part::Tabs(tabs) => self.tab_lines(tabs),
            Part::List(list) => self.list_lines(list),
            Part::Buttons { buttons, .. } => {
                let mut lines = Vec::new();
                for button in buttons {
                    let number = self.add_choice(vec![button.action], button.mark != Mark::None);
                    let label = in_words(&Line::plain(&button.label));
                    lines.push(format!("{number}. {label}{}", mark_words(button.mark)));
                }
                lines
            }
            Part::Link(link) => {
                let number = self.add_choice(vec![link.action], false);
                let remark = if link.remark.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", link.remark)
                };
                let passed = if link.is_passed { ", passed" } else { "" };
                vec![in_words(&Line::plain(format!("{number}. {}{remark}{passed}", link.label)))]
            }
            Part::Editor(text) => {
                self.typing = Typing::Lines;
                editor_lines(*text)
            }
            Part::Paste => {
                self.typing = Typing::Paste;
                vec!["Paste the text. Two empty lines end it.".to_owned()]
            }
            Part::Field(field) => self.field_lines(field),
            Part::Data(Data::Setup(setup)) => setup_lines(setup),
            Part::Data(data) => data.lines(DATA_COLUMNS).iter().map(data_in_words).collect(),
            Part::Drawing(drawing) => self.drawing_lines(drawing),
            Part::Bookmarks(_)
            | Part::Pane(_)
            | Part::Caption(_)
            | Part::Aside(_)
            | Part::Either { .. }
            | Part::Space => Vec::new(),
        }
    }

    /// Returns its number.
    fn add_choice(&mut self, actions: Vec<Action>, is_mark: bool) -> usize {
        self.choices.push(Choice { actions, is_mark });
        self.choices.len()
    }

    fn tab_lines(&mut self, tabs: &[Tab]) -> Vec<String> {
        // A flow's description names its stage already.
        let mut others = Vec::new();
        for tab in tabs.iter().filter(|tab| !tab.is_minor && !tab.is_current) {
            if let Some(action) = tab.action {
                self.tabs.push((tab.name.to_lowercase(), action));
                others.push(tab.name.as_str());
            }
        }
        match tabs.iter().find(|tab| tab.is_current && !tab.is_minor) {
            Some(tab) if others.is_empty() => vec![format!("You are at: {}.", tab.name)],
            Some(tab) => {
                vec![format!("Tab: {}. Type a name for another: {}.", tab.name, others.join(", "))]
            }
            None => Vec::new(),
        }
    }

    fn list_lines(&mut self, list: &List) -> Vec<String> {
        self.is_asking |= list.kind == ListKind::Options;
        let is_evidence = list.kind == ListKind::Selection
            && list.items.iter().any(|it| it.style == ItemStyle::Data);
        let mut lines = Vec::new();
        let mut group = "";
        for (position, item) in list.items.iter().enumerate() {
            if item.group != group && !item.group.is_empty() {
                lines.push(in_words(&Line::plain(format!("{}:", item.group))));
            }
            group = &item.group;
            // A lead that is only a number would be heard beside the number to type.
            let has_words = item.lead.text().contains(char::is_alphabetic);
            let lead = if has_words { &item.lead } else { &Line::default() };
            let mut line = joined(&[&lead.clone().then(&item.text), &item.remark], ", ");
            line += mark_words(item.mark);
            if list.kind == ListKind::Closed {
                continue;
            } else if !is_evidence {
                let number =
                    self.add_choice(list.actions(position), list.kind == ListKind::CheckBoxes);
                line = format!("{number}. {line}");
            }
            if list.kind == ListKind::Selection && !is_evidence && list.selected == Some(position) {
                line += ", selected";
            }
            lines.push(line);
            lines.extend(item.details.iter().map(in_words));
        }
        lines
    }

    fn field_lines(&mut self, field: &Field<'_>) -> Vec<String> {
        let text = Line::plain(field.text.text()).then(&field.suffix).text();
        let name = if field.name.is_empty() { &field.label } else { &Line::plain(field.name) };
        let name = in_words(name);
        if !field.has_focus {
            return if text.is_empty() { Vec::new() } else { vec![format!("{name}: {text}")] };
        }
        self.typing = if field.is_search { Typing::Search } else { Typing::Field };
        if text.is_empty() {
            vec![format!("{name}: type it, and press Enter.")]
        } else if field.is_search {
            vec![format!("{name}: {text}.")]
        } else {
            vec![format!("{name}: {text}. Type a new text, or keep it with an empty line.")]
        }
    }

    fn drawing_lines(&mut self, drawing: &Drawing<'_>) -> Vec<String> {
        let sentences = drawing.description();
        let mut lines: Vec<String> =
            sentences.iter().map(|it| in_words(&Line::plain(it))).collect();
        match drawing {
            Drawing::Flow(at) => {
                lines.extend(at.flow.finding(at.at()).map(|it| in_words(&findings::headline(it))));
                lines.extend(at.data_lines(DATA_COLUMNS, 12).iter().map(data_in_words));
            }
            Drawing::AllSteps { steps, selected: Some(_), .. } => {
                for position in 0..steps.len() {
                    self.add_choice(vec![Action::Step(position)], false);
                }
            }
            Drawing::Comparison { comparison, cursor } => {
                let data = comparison.stacked(comparison.pairs[*cursor], DATA_COLUMNS, 24);
                lines.extend(data.iter().map(data_in_words));
            }
            Drawing::AllSteps { .. } | Drawing::StepsSoFar { .. } => {}
        }
        lines
    }
}

fn note_opening(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::Right => "Right. ",
        NoteKind::Wrong => "Not right. ",
        NoteKind::Hint => "Hint: ",
        NoteKind::Warning => "Warning: ",
        NoteKind::Waiting => "",
    }
}

fn mark_words(mark: Mark) -> &'static str {
    match mark {
        Mark::None | Mark::NotBegun | Mark::CheckBox(false) | Mark::Radio(false) => "",
        // The item's own remark says these two.
        Mark::FirstTry | Mark::ToReview | Mark::Done => " (done)",
        Mark::Begun => " (begun)",
        Mark::Right => " (right)",
        Mark::Wrong => " (wrong)",
        Mark::CheckBox(true) | Mark::Radio(true) => " (marked)",
    }
}

fn passage_lines(passage: &Passage) -> Vec<String> {
    match passage {
        Passage::Heading { text, .. } | Passage::Rule(text) => vec![in_words(text)],
        Passage::Prose { margin, text, .. } => {
            let lead = in_words(&margin.first);
            let colon = if lead.ends_with(char::is_alphabetic) { ":" } else { "" };
            vec![format!("{lead}{colon} {}", in_words(text)).trim_start().to_owned()]
        }
        Passage::Code { lines, .. } => lines.iter().map(data_in_words).collect(),
        Passage::Figure { description, .. } => {
            vec![in_words(&Line::plain(format!("Picture: {description}")))]
        }
        Passage::Table { rows, .. } => table_lines(rows),
        Passage::Button { label, .. } => vec![in_words(&Line::plain(label))],
        Passage::Gap => Vec::new(),
    }
}

/// Each row is one line, in which each cell follows the name of its column.
fn table_lines(rows: &[Vec<Line>]) -> Vec<String> {
    let Some((head, rows)) = rows.split_first() else { return Vec::new() };
    let mut lines = Vec::new();
    for row in rows {
        let mut cells = Vec::new();
        for (name, cell) in head.iter().zip(row).filter(|(_, cell)| cell.width() > 0) {
            cells.push(joined(&[name, cell], ": "));
        }
        lines.push(cells.join("; "));
    }
    lines
}

fn editor_lines(text: EditedText<'_>) -> Vec<String> {
    let how = "Type the whole text. It may have several lines, and an empty line ends it.";
    if text.text().trim().is_empty() {
        return vec![how.to_owned()];
    }
    let mut lines = vec!["The text so far:".to_owned()];
    let write = if text.language == PROSE { in_words } else { data_in_words };
    lines.extend(text.lines.iter().map(|line| write(&Line::plain(line))));
    lines.push(format!("{how} An empty line alone keeps the text as it is."));
    lines
}

fn setup_lines(setup: &Setup) -> Vec<String> {
    let host = setup.host.unwrap_or("The host");
    let count = counted(setup.servers.len(), "server");
    let mut lines = vec![format!("{host} has {count}, and runs one client for each.")];
    for (n, server) in setup.servers.iter().enumerate() {
        lines.push(in_words(&Line::plain(format!("Client {} talks to {}.", n + 1, server.name))));
        for block in details(server) {
            match block {
                DocumentBlock::List(facts) => lines.extend(facts.iter().map(in_words)),
                DocumentBlock::Table(head, rows) => {
                    let head = head.iter().map(Line::plain).collect();
                    lines.extend(table_lines(&[vec![head], rows].concat()));
                }
                _ => {}
            }
        }
    }
    lines
}

/// The lines that are not empty, in words, with `separator` between them.
fn joined(lines: &[&Line], separator: &str) -> String {
    let mut texts: Vec<String> = lines.iter().map(|line| in_words(line)).collect();
    texts.retain(|text| !text.is_empty());
    texts.join(separator)
}

/// The text with words for its signs, and single spaces.
pub fn in_words(line: &Line) -> String {
    data_in_words(line).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The same, but its spaces stay, since they may matter in code.
fn data_in_words(line: &Line) -> String {
    let mut text = line.text();
    if !text.is_ascii() {
        let starts_with_time =
            text.trim_start().split_once("s ").is_some_and(|(time, _)| time.parse::<f64>().is_ok());
        // On the wire, an arrow after the time says who sent a message.
        text = text.replacen("s → ", "s, sent: ", usize::from(starts_with_time)).replacen(
            "s ← ",
            "s, received: ",
            usize::from(starts_with_time),
        );
        for (sign, words) in SIGNS {
            text = text.replace(sign, words);
        }
        text.retain(|character| !is_for_drawing(character));
    }
    text.trim_end().to_owned()
}

/// Arrows, boxes, blocks, shapes and dingbats.
fn is_for_drawing(character: char) -> bool {
    matches!(character, '←'..='⇿' | '⌀'..='⏿' | '─'..='➿' | '›' | '‹')
}
