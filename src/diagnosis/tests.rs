//! Runs the rules over the transcripts in `tests/fixtures/transcripts`.
//!
//! The README in that folder describes the format.

mod headlines;
mod masking;

use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{analyze, catalog, findings};
use crate::mcp::protocol::Revision;
use crate::mcp::trace::{
    ConnectionId, Decision, Event, EventKind, HttpHead, Phase, Side, Transport, Wire,
};

/// One transcript, and what the rules must find in it.
struct Case {
    file: String,
    name: String,
    lines: Vec<String>,
    /// Its `finds` lines, in order.
    expected: Vec<String>,
}

#[test]
fn each_transcript_has_exactly_its_findings() {
    let cases = read_cases();
    let mut failures = String::new();
    for case in &cases {
        let mut builder = TraceBuilder::default();
        builder.add_case(case, &cases);
        let found = finds_lines(&builder.events);
        if found != case.expected {
            failures += &format!(
                "\n{}: case {}\nexpected:\n{}\nfound:\n{}\n",
                case.file,
                case.name,
                case.expected.join("\n"),
                found.join("\n")
            );
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_rule_has_a_transcript() {
    let expected: Vec<String> = read_cases().into_iter().flat_map(|case| case.expected).collect();
    // `doctor` adds these rules itself, so no transcript can show them.
    let added = [&catalog::STEP_FAILED, &catalog::DEPENDS_ON_TERMINAL];
    for rule in catalog::ALL.iter().filter(|rule| !added.contains(rule)) {
        let start = format!("finds {} at ", rule.id);
        let is_covered = expected.iter().any(|line| line.starts_with(&start));
        assert!(is_covered, "no case in tests/fixtures/transcripts finds {}", rule.id);
    }
}

/// What the rules find, written as a transcript states it.
fn finds_lines(events: &[Event]) -> Vec<String> {
    let analyses = analyze(events, Revision::default());
    let mut lines = Vec::new();
    for finding in findings(events, &analyses) {
        lines.push(format!(
            "finds {} at {}: {}",
            finding.rule.id,
            finding.at + 1,
            finding.evidence.replace('\n', " ⏎ ")
        ));
    }
    lines
}

fn read_cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transcripts");
    let mut cases = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap();
        let name = file.file_name().into_string().unwrap();
        if name.ends_with(".txt") {
            cases.extend(parse_cases(&name, &fs::read_to_string(file.path()).unwrap()));
        }
    }
    cases
}

fn parse_cases(file: &str, text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for line in text.lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some(name) = line.strip_prefix("case ") {
            cases.push(Case {
                file: file.to_owned(),
                name: name.to_owned(),
                lines: Vec::new(),
                expected: Vec::new(),
            });
            continue;
        }
        let case = cases.last_mut().expect("a file begins with a `case` line");
        if line.starts_with("finds ") {
            case.expected.push(line.to_owned());
        } else {
            case.lines.push(expand_repeat(line));
        }
    }
    cases
}

/// Replaces `$(repeat 3 x)` with `xxx`.
fn expand_repeat(line: &str) -> String {
    let Some((before, rest)) = line.split_once("$(repeat ") else { return line.to_owned() };
    let (arguments, after) = rest.split_once(')').unwrap();
    let (count, text) = split_word(arguments);
    format!("{before}{}{after}", text.repeat(count.parse().unwrap()))
}

/// The first word of `text`, and what follows the space after it.
fn split_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// Turns the lines of a transcript into events.
#[derive(Default)]
struct TraceBuilder {
    events: Vec<Event>,
    time_ms: u64,
    server: String,
    launches: u32,
    transport: Transport,
    phase: Phase,
}

impl TraceBuilder {
    fn add_case(&mut self, case: &Case, all: &[Case]) {
        for line in &case.lines {
            match split_word(line) {
                ("include", name) => {
                    let included = all.iter().find(|other| other.name == name);
                    self.add_case(included.expect(line), all);
                }
                ("real", _) => {
                    for event in &mut self.events {
                        event.basis = crate::mcp::trace::Basis::Observed;
                    }
                }
                ("server", name) => self.server = name.to_owned(),
                ("wait", ms) => self.time_ms += ms.parse::<u64>().expect(line),
                ("header", header) => self.add_header(header),
                ("redirected", url) => self.last_head().url = Some(url.to_owned()),
                ("fact", fact) => {
                    let (name, value) = split_word(fact);
                    let fact = serde_json::from_value(name.into()).expect(line);
                    self.events.last_mut().expect(line).facts.add(fact, value);
                }
                (keyword, rest) => self.add_event(keyword, rest),
            }
        }
    }

    fn add_header(&mut self, header: &str) {
        let (name, value) = header.split_once(": ").expect(header);
        self.last_head().headers.push((name.to_owned(), value.to_owned()));
    }

    fn last_head(&mut self) -> &mut HttpHead {
        match self.events.last_mut().map(|event| &mut event.kind) {
            Some(EventKind::Http { http, .. }) => http,
            Some(EventKind::Message(wire)) => wire.http.get_or_insert_default(),
            _ => panic!("only an `http` line or a message has a head"),
        }
    }

    fn add_event(&mut self, keyword: &str, rest: &str) {
        let kind = self.event_kind(keyword, rest);
        match kind {
            EventKind::Launch { transport, .. } => {
                self.launches += 1;
                self.transport = transport;
                self.phase = Phase::Operation;
            }
            EventKind::Close => self.phase = Phase::Shutdown,
            EventKind::Timeout { after_ms, .. } => self.time_ms += after_ms,
            _ => {}
        }
        let is_in_host = matches!(kind, EventKind::Config { .. } | EventKind::Decide(_));
        let mut event = Event::new(kind, Some(&self.server), None).in_phase(self.phase);
        event.time_ms = self.time_ms;
        // These cases pin the rules alone. The catalogue of causes has examples of its own.
        event.basis = crate::mcp::trace::Basis::Simulated;
        if !is_in_host {
            event.connection = Some(ConnectionId(self.launches));
        }
        self.events.push(event);
    }

    fn event_kind(&self, keyword: &str, rest: &str) -> EventKind {
        let text = rest.to_owned();
        match keyword {
            ">" => EventKind::Message(Wire::new(Side::Client, rest.as_bytes())),
            "<" => EventKind::Message(self.server_wire(rest.as_bytes())),
            "<bytes" => {
                let bytes: Vec<u8> = percent_decode_str(rest).collect();
                EventKind::Message(self.server_wire(&bytes))
            }
            "<partial" => {
                EventKind::Message(Wire { partial: true, ..self.server_wire(rest.as_bytes()) })
            }
            "<truncated" => {
                EventKind::Message(Wire { truncated: true, ..self.server_wire(rest.as_bytes()) })
            }
            "launch" => EventKind::Launch { transport: Transport::Stdio, target: text },
            "connect" => EventKind::Launch { transport: Transport::Http, target: text },
            "unreachable" => EventKind::Unreachable { reason: text.into() },
            "stderr" => EventKind::Stderr { text },
            "http" => {
                let (status, body) = split_word(rest);
                let http =
                    HttpHead { status: Some(status.parse().expect(rest)), ..HttpHead::default() };
                EventKind::Http { from: Side::Server, http: Box::new(http), body: body.to_owned() }
            }
            "timeout" => {
                let (method, ms) = split_word(rest);
                EventKind::Timeout { method: method.into(), after_ms: ms.parse().expect(rest) }
            }
            "close" => EventKind::Close,
            "signal" => EventKind::Signal { name: text },
            "exit" => EventKind::Exit { code: Some(rest.parse().expect(rest)), signal: None },
            "killed" => EventKind::Exit { code: None, signal: Some(rest.parse().expect(rest)) },
            "ignored-config" => {
                EventKind::Config { file: text, entry: Box::new(Value::Null), loaded: false }
            }
            "no-tool-chosen" => EventKind::Decide(Box::new(Decision {
                method: crate::mcp::protocol::Method::CallTool,
                name: None,
                arguments: Value::Null,
                reason: None,
                permission: None,
            })),
            _ => panic!("a transcript has a line that begins with the unknown word `{keyword}`"),
        }
    }

    fn server_wire(&self, bytes: &[u8]) -> Wire {
        let mut wire = Wire::new(Side::Server, bytes);
        if self.transport == Transport::Http {
            wire.http = Some(Box::new(HttpHead { status: Some(200), ..HttpHead::default() }));
        }
        wire
    }
}
