//! `mcplings explain`: a page on a rule or a cause, or the cause in a pasted error.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, bail};

use super::{Console, Exit};
use crate::base::input::{self, MIB};
use crate::base::redact::mask;
use crate::base::source::near_miss;
use crate::base::system::own_command;
use crate::course::Course;
use crate::diagnosis::causes::{self, CauseEntry, Explanation, KnownCause};
use crate::diagnosis::{Rule, Severity, catalog};
use crate::view::findings::{self, field, sign};
use crate::view::styled::{Line, Tone, paragraph};

const MAX_BYTES: usize = 64 * MIB;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings explain                     list the rules and the known causes
  mcplings explain stdout-pollution
  mcplings explain mcp-server-notes.log
  pbpaste | mcplings explain -")]
pub struct ExplainArgs {
    /// The id of a rule or a cause, or a file with an error or a host's log
    #[arg(value_name = "RULE|CAUSE|FILE")]
    subject: Option<String>,
}

pub fn run(args: ExplainArgs, console: &Console) -> Result<Exit> {
    let course = console.course()?;
    let columns = console.columns();
    let has_subject = args.subject.is_some();
    let subject = match args.subject {
        Some(subject) => subject,
        None if io::stdin().is_terminal() => String::new(),
        None => "-".to_owned(),
    };
    super::destination::expect_no_input(console, &[subject.as_str().into()])?;
    let id = subject.to_lowercase();
    let lines = if let Some(rule) = catalog::ALL.iter().find(|rule| rule.id == id) {
        rule_page(rule, &course, columns)
    } else if let Some(entry) = causes::with_id(&id) {
        cause_page(entry, &course, columns)
    } else {
        match pasted_text(&subject, console)?.trim() {
            "" if has_subject => {
                bail!("there is nothing to explain: {} is empty", input::name(Path::new(&subject)))
            }
            // In a pipe each row stays whole, so that it can be searched.
            "" => index(if console.is_terminal() { columns } else { usize::MAX }),
            text => causes_in(text, &course, columns),
        }
    };
    console.print_lines(&lines)?;
    Ok(Exit::Fine)
}

/// The text of the file that `subject` names, or `subject` itself if it is a sentence.
fn pasted_text(subject: &str, console: &Console) -> Result<String> {
    let path = Path::new(subject);
    let is_sentence = subject.is_empty() || subject.contains(char::is_whitespace);
    let is_file_name = !is_sentence && subject.contains(['.', '/', '\\']);
    if subject == "-" || is_file_name || path.exists() {
        // A log holds whatever its servers have printed, so a few wrong bytes are no reason to stop.
        let decoded = input::decode_lossy(&input::read_bytes(path, MAX_BYTES)?);
        if let Some(error) = decoded.error {
            console.warn(&format!("some characters of {} are lost: {error}", input::name(path)));
        }
        return Ok(decoded.text);
    }
    if is_sentence {
        return Ok(subject.to_owned());
    }
    let rules = catalog::ALL.iter().map(|rule| rule.id);
    let advice =
        match near_miss(subject, rules.chain(causes::catalogue().map(|entry| entry.id.as_str()))) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => own_command::in_prose("`mcplings explain` lists the ids"),
        };
    bail!("there is no rule, cause or file `{}`; {advice}", mask(subject))
}

fn index(columns: usize) -> Vec<Line> {
    let row = |id: &str, summary: &str| {
        Line::of(format!("  {id}  "), Tone::Code)
            .pad(32)
            .then(&Line::prose(summary, Tone::Plain))
            .clip(columns)
    };
    let mut lines = vec![Line::of("Rules", Tone::Heading).with("  what went wrong", Tone::Faint)];
    for rule in catalog::ALL {
        lines.push(row(rule.id, rule.summary));
    }
    lines.extend([
        Line::default(),
        Line::of("Known causes", Tone::Heading)
            .with("  why it went wrong; the names in them are examples", Tone::Faint),
    ]);
    for cause in causes::catalogue().filter_map(CauseEntry::for_example) {
        lines.push(row(cause.id, &cause.summary));
    }
    lines
}

fn rule_page(rule: &Rule, course: &Course, columns: usize) -> Vec<Line> {
    let mut lines = Line::prose(rule.summary, Tone::Strong)
        .hang(&sign(rule.severity).with(" ", Tone::Plain), columns);
    let severity = crate::mcp::protocol::as_text(&crate::mcp::protocol::to_json(rule.severity));
    lines.extend(field(
        "rule",
        &Line::of(rule.id, Tone::Code).with(format!(" ({severity})"), Tone::Plain),
        columns,
    ));
    lines.extend(field("layer", &Line::plain(rule.layer.name()), columns));
    lines.extend(field("fix", &findings::advice(rule.fix), columns));
    lines.extend(lesson(rule.lesson, course, columns));
    for scenario in
        course.scenarios().into_iter().filter(|scenario| scenario.states_finding(rule.id)).take(2)
    {
        lines.extend(field(
            "see it",
            &Line::of(course.command(&format!("play {}", scenario.id)), Tone::Code),
            columns,
        ));
    }
    let ids: Vec<&str> = causes::under_rule(rule.id).map(|entry| entry.id.as_str()).collect();
    if !ids.is_empty() {
        lines.extend(field("causes", &Line::of(ids.join(", "), Tone::Code), columns));
    }
    lines
}

fn cause_page(entry: &'static CauseEntry, course: &Course, columns: usize) -> Vec<Line> {
    let (Some(cause), Some(example)) = (entry.for_example(), entry.example.first()) else {
        return Vec::new();
    };
    let mut lines = vec![Line::of(&entry.id, Tone::Heading), Line::default()];
    lines.extend(paragraph(&entry.about, Tone::Plain, columns));
    lines.extend([Line::default(), Line::of("For example", Tone::Faint)]);
    if !example.command.is_empty() {
        lines.extend(field("server", &Line::of(&example.command, Tone::Code), columns));
    }
    lines.extend(card(&cause, course, columns));
    lines
}

fn causes_in(text: &str, course: &Course, columns: usize) -> Vec<Line> {
    let Explanation { error, causes, error_lines } = Explanation::of(text);
    let mut lines = Vec::new();
    if let Some(error) = error {
        lines.extend(title(&error.headline, columns));
        for (label, row) in error.place {
            lines.extend(field(label, &Line::of(row, Tone::Code), columns));
        }
        if let Some(fix) = error.fix {
            lines.extend(field("fix", &findings::advice(&fix), columns));
        }
        lines.push(Line::default());
    }
    for cause in &causes {
        lines.extend(card(cause, course, columns));
        if let Some(about) = cause.about() {
            lines.extend(field("why", &findings::advice(about), columns));
        }
        lines.push(Line::default());
    }
    if causes.is_empty() {
        lines.push(Line::plain(Explanation::NO_KNOWN_CAUSE));
        for line in error_lines {
            lines.extend(Line::plain(line).hang(&Line::of("▌ ", Tone::Faint), columns));
        }
        lines.push(Line::default());
    }
    lines.push(Line::plain(
        "Running the server shows more than this text can. To start the server as its host would:",
    ));
    lines.push(Line::command(own_command::with("doctor --server NAME")));
    lines
}

fn card(cause: &KnownCause, course: &Course, columns: usize) -> Vec<Line> {
    let mut lines = title(&cause.summary, columns);
    lines.extend(field("cause", &Line::of(cause.id, Tone::Code), columns));
    lines.extend(field("layer", &Line::plain(cause.layer.name()), columns));
    if let Some(line) = &cause.line {
        lines.extend(field("evidence", &Line::plain(line.trim()).clip(columns * 4), columns));
    }
    lines.extend(field("fix", &findings::advice(&cause.fix), columns));
    lines.extend(lesson(cause.lesson, course, columns));
    lines
}

fn title(text: &str, columns: usize) -> Vec<Line> {
    Line::prose(text, Tone::Strong).hang(&sign(Severity::Error).with(" ", Tone::Plain), columns)
}

fn lesson(id: &str, course: &Course, columns: usize) -> Vec<Line> {
    let Ok(lesson) = course.lesson(id) else { return Vec::new() };
    let text = format!("{}: `{}`", lesson.about.title, course.command(&format!("lesson {id}")));
    field("lesson", &Line::prose(&text, Tone::Plain), columns)
}
