//! Reads Markdown as passages.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::code;
use super::passage::{CellLinks, Container, ContainerKind, Margin, Passage, WebLink};
use super::styled::{Line, Tone};
use crate::base::system::{own_command, shell};

/// In the first line of a block of code, what follows this says in words what the block draws.
const DESCRIPTION: &str = "alt=";

/// A command of this length fits in the smallest window.
const COMMAND_COLUMNS: usize = 70;

pub fn is_web_link(link: &str) -> bool {
    link.starts_with("https://") || link.starts_with("http://")
}

/// The links that stand alone in their paragraphs and lead somewhere in the course.
pub fn buttons(text: &str) -> Vec<String> {
    let events: Vec<Event<'_>> = Parser::new(text).collect();
    (0..events.len())
        .filter_map(|at| button_at(&events[at..]).map(|(link, _)| link.to_owned()))
        .collect()
}

/// The link of the button that starts here, and how many events it takes.
fn button_at<'a>(events: &'a [Event<'_>]) -> Option<(&'a str, usize)> {
    let [Event::Start(Tag::Paragraph), Event::Start(Tag::Link { dest_url, .. }), ..] = events
    else {
        return None;
    };
    let end = events.iter().position(|event| *event == Event::End(TagEnd::Link))?;
    let stands_alone = events.get(end + 1) == Some(&Event::End(TagEnd::Paragraph));
    if stands_alone && !is_web_link(dest_url) { Some((dest_url, end + 2)) } else { None }
}

pub fn lines(text: &str, columns: usize) -> Vec<Line> {
    passages(text).iter().flat_map(|passage| passage.lines(columns)).collect()
}

/// The start of a Markdown text, as plain words.
pub fn first_paragraph(text: &str) -> String {
    let first = text.trim_start().split("\n\n").next().unwrap_or_default();
    lines(first, usize::MAX).first().map(Line::text).unwrap_or_default()
}

pub fn passages(text: &str) -> Vec<Passage> {
    let events: Vec<Event<'_>> = Parser::new_ext(text, Options::ENABLE_TABLES).collect();
    let mut writer = MarkdownWriter::default();
    let mut at = 0;
    while let Some(event) = events.get(at) {
        let Some((link, length)) = button_at(&events[at..]) else {
            writer.take(event);
            at += 1;
            continue;
        };
        let mut label = String::new();
        for event in &events[at..at + length] {
            if let Event::Text(text) | Event::Code(text) = event {
                label.push_str(text);
            }
        }
        writer.gap();
        writer.passages.push(Passage::Button { label, link: link.to_owned() });
        at += length;
    }
    writer.passages
}

/// A line for a shell. If the program's path has made it longer, it may go on in more rows.
fn as_typed_here(line: &str) -> Vec<String> {
    let command = own_command::in_command(line);
    // A comment cannot go on in another row.
    if command == line || line.contains(" #") {
        return vec![command];
    }
    shell::continued_rows(&command, COMMAND_COLUMNS)
}

#[derive(Default)]
struct MarkdownWriter {
    passages: Vec<Passage>,
    /// The paragraph or cell being gathered.
    text: Line,
    tones: Vec<Tone>,
    /// What stands before each line inside quotes and list items, and the bullet for the next line.
    margins: Vec<(Line, Container)>,
    bullet: Option<Line>,
    /// For each open list, the number of its next item if it is numbered.
    lists: Vec<Option<u64>>,
    /// The address of the open link, and the byte at which its words start.
    link: Option<(String, usize)>,
    links: Vec<WebLink>,
    code: Option<OpenCodeBlock>,
    table: Vec<Vec<Line>>,
    cell_links: CellLinks,
}

struct OpenCodeBlock {
    language: String,
    /// The lesson marks it with `bad` after the language.
    is_bad_example: bool,
    description: Option<String>,
    lines: Vec<Line>,
}

impl MarkdownWriter {
    fn take(&mut self, event: &Event<'_>) {
        let tone = self.tones.last().copied().unwrap_or_default();
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(*tag),
            Event::Text(text) if self.code.is_some() => self.code_lines(text),
            Event::Text(text) | Event::InlineHtml(text) => self.text.push(text, tone),
            Event::Html(text) => self.text.push(text.replace('\n', " "), tone),
            Event::Code(text) => self.text.push(own_command::in_command(text), Tone::Code),
            Event::SoftBreak => self.text.push(" ", tone),
            Event::HardBreak => self.flush(),
            Event::Rule => {
                self.gap();
                self.passages.push(Passage::Rule(Line::default()));
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::Strong => return self.tones.push(Tone::Strong),
            Tag::Emphasis => return self.tones.push(Tone::Emphasis),
            Tag::Link { dest_url, .. } => {
                return self.link = Some((dest_url.to_string(), self.text.text().len()));
            }
            Tag::TableHead | Tag::TableRow => return self.table.push(Vec::new()),
            Tag::TableCell | Tag::Image { .. } => return,
            _ => self.flush(),
        }
        let follows_blank = self.passages.last() == Some(&Passage::Gap);
        if self.lists.is_empty() && !follows_blank && self.bullet.is_none() {
            self.gap();
        }
        match tag {
            Tag::Heading { level, .. } => {
                self.tones.push(if (*level as u8) <= 2 { Tone::Heading } else { Tone::Strong })
            }
            Tag::BlockQuote(_) => {
                let bar = Line::of("▌ ", Tone::Faint);
                self.open_container(ContainerKind::Quote, bar.clone(), bar);
            }
            Tag::List(first) => self.lists.push(*first),
            Tag::Item => {
                let (kind, bullet) = self.next_bullet();
                self.open_container(kind, Line::blank(bullet.width()), bullet);
            }
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = kind { info } else { "" };
                let (info, description) = match info.split_once(DESCRIPTION) {
                    Some((info, words)) => (info, Some(words.trim().trim_matches('"').to_owned())),
                    None => (info, None),
                };
                self.code = Some(OpenCodeBlock {
                    description,
                    lines: Vec::new(),
                    language: info.split_whitespace().next().unwrap_or_default().to_owned(),
                    is_bad_example: info.split_whitespace().any(|word| word == "bad"),
                });
            }
            _ => {}
        }
    }

    fn open_container(&mut self, kind: ContainerKind, margin: Line, bullet: Line) {
        self.margins.push((margin, Container { kind, id: self.passages.len() }));
        self.bullet = Some(bullet);
    }

    fn next_bullet(&mut self) -> (ContainerKind, Line) {
        let Some(Some(number)) = self.lists.last_mut() else {
            return (ContainerKind::Bulleted, Line::of("• ", Tone::Code));
        };
        let bullet =
            (ContainerKind::Numbered(*number), Line::of(format!("{number}. "), Tone::Code));
        *number = number.saturating_add(1);
        bullet
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis => {
                self.tones.pop();
            }
            TagEnd::Link => self.end_link(),
            TagEnd::TableCell => {
                let rows_above = self.table.len().saturating_sub(1);
                if let Some(row) = self.table.last_mut() {
                    self.cell_links
                        .insert((rows_above, row.len()), std::mem::take(&mut self.links));
                    row.push(std::mem::take(&mut self.text));
                }
            }
            TagEnd::Table => {
                let rows = std::mem::take(&mut self.table);
                self.passages
                    .push(Passage::Table { rows, links: std::mem::take(&mut self.cell_links) });
            }
            TagEnd::CodeBlock => self.end_code_block(),
            TagEnd::Heading(level) => {
                self.tones.pop();
                if self.margins.is_empty() && self.text.width() > 0 {
                    let text = std::mem::take(&mut self.text);
                    let links = std::mem::take(&mut self.links);
                    self.passages.push(Passage::Heading { level: level as usize, text, links });
                }
                self.flush();
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.flush();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.flush(),
            _ => {}
        }
    }

    fn end_link(&mut self) {
        let Some((address, start)) = self.link.take().filter(|(it, _)| is_web_link(it)) else {
            return;
        };
        let before = self.text.text();
        if !before.ends_with(&address) {
            self.text.push(format!(" {address}"), Tone::Faint);
        }
        self.links.push(WebLink {
            address,
            words: start..before.len(),
            end: self.text.text().len(),
        });
    }

    fn gap(&mut self) {
        if !self.passages.is_empty() {
            self.passages.push(Passage::Gap);
        }
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        let links = std::mem::take(&mut self.links);
        // After a line break inside a link, its words go on at the start of the next passage.
        if let Some((_, start)) = &mut self.link {
            *start = 0;
        }
        if text.width() > 0 {
            let margin = self.take_margin();
            self.passages.push(Passage::Prose { margin, text, links });
        }
    }

    fn code_lines(&mut self, text: &str) {
        let Some(block) = &mut self.code else { return };
        let is_shell = matches!(block.language.as_str(), "sh" | "bash" | "shell" | "console");
        for line in text.lines() {
            let rows = if is_shell { as_typed_here(line) } else { vec![line.to_owned()] };
            block.lines.extend(rows.iter().map(|row| code::highlight(&block.language, row)));
        }
    }

    fn end_code_block(&mut self) {
        let Some(OpenCodeBlock { lines, description, is_bad_example, .. }) = self.code.take()
        else {
            return;
        };
        let passage = match description {
            Some(description) => Passage::Figure { lines, description },
            None => Passage::Code { margin: self.take_margin(), lines },
        };
        self.passages.push(passage);
        if is_bad_example {
            let margin = Margin::hanging(Line::blank(2));
            self.passages.push(Passage::behind(margin, Line::of("✘ a bad example", Tone::Bad)));
        }
    }

    /// The margin of the next passage, which is the only one to have the bullet that is waiting.
    fn take_margin(&mut self) -> Margin {
        let mut margin = Margin::default();
        let bullet = self.bullet.take();
        for (n, (own, container)) in self.margins.iter().enumerate() {
            let is_innermost = n + 1 == self.margins.len();
            margin.first.append(bullet.as_ref().filter(|_| is_innermost).unwrap_or(own));
            margin.rest.append(own);
            margin.containers.push(*container);
        }
        margin
    }
}
