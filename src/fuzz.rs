//! Fuzz tests. Valid inputs are damaged at random and given to every reader. Whatever a reader
//! accepts is then written in every output format.
//!
//! For a longer search, give more cases and a seed of your own:
//! `FUZZ_CASES=200000 FUZZ_SEED=7 cargo test --release fuzz`

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;

use crate::base::source::Source;
use crate::course::prepared::{ExercisePart, PreparedExercise};
use crate::course::project::ReportContent;
use crate::course::{Course, sheet};
use crate::diagnosis::flow::Flow;
use crate::live::recordings;
use crate::mcp::trace::{self, Basis, Masker, Recorder, Side, Trace, Transport};
use crate::mcp::transport::frame::FrameReader;
use crate::mcp::transport::{Payload, Tap};
use crate::setup::Reader;
use crate::sim::scenario::Scenario;
use crate::view::diagram::{self, document::document};
use crate::view::flow::export::export;
use crate::view::format::{Exportable, Format};
use crate::view::look::Look;
use crate::view::report::{Example, Requests};

/// If this is found as it stands in an output, markup or an escape has got through.
const HOSTILE: &str = "<script>\\u001b[2J";
/// Pieces of text that mean something to a parser or a terminal.
const FRAGMENTS: [&str; 30] = [
    HOSTILE,
    "\u{1b}[2J",
    "\u{1b}[99G",
    "\u{9b}",
    "\n",
    "\r",
    "\0",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    ": ",
    " - ",
    " ",
    "`",
    "日",
    "\u{301}",
    "\u{feff}",
    "null",
    "-1",
    "0",
    "1e999",
    "18446744073709551615",
    "{{",
    "://",
    "--token ",
];

thread_local! {
    static COURSE: Course = Course::load(None).unwrap();
}

/// The text of each input file in a folder of the repository, or in its subfolders.
fn samples(folder: &str) -> Vec<String> {
    let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if !path.ends_with("expected.json") {
                files.push(path);
            }
        }
    }
    files.sort();
    files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn traces() -> Vec<Trace> {
    COURSE.with(|course| {
        course.scenarios().into_iter().map(|scenario| scenario.trace(None).unwrap()).collect()
    })
}

fn trace_files() -> Vec<String> {
    let mut files = samples("tests/fixtures/v1");
    files.extend(traces().iter().map(trace::file::write));
    files
}

/// For each scenario, its messages as they would stand on a pipe.
fn transcripts() -> Vec<String> {
    let mut transcripts = Vec::new();
    for trace in traces() {
        let wires = trace.events.iter().filter_map(|event| event.wire());
        transcripts.push(wires.map(|wire| format!("{}\n", wire.raw)).collect());
    }
    transcripts
}

/// One change at a place in an input.
#[derive(Clone, Debug)]
enum Mutation {
    Delete {
        length: usize,
    },
    ReplaceByte(u8),
    /// Inserts bytes from another place in the input.
    Copy {
        from: Index,
        length: usize,
    },
    ReplaceWord(&'static str),
    Insert(&'static str),
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            (0..40_usize).prop_map(|length| Self::Delete { length }),
            any::<u8>().prop_map(Self::ReplaceByte),
            (any::<Index>(), 0..256_usize).prop_map(|(from, length)| Self::Copy { from, length }),
            select(&FRAGMENTS[..]).prop_map(Self::ReplaceWord),
            select(&FRAGMENTS[..]).prop_map(Self::Insert),
            Just(Self::Insert(HOSTILE)),
        ]
    }

    fn apply(self, bytes: &mut Vec<u8>, place: Index) {
        let at = place.index(bytes.len() + 1);
        let (removed, inserted) = match self {
            Self::Delete { length } => (length, Vec::new()),
            Self::ReplaceByte(byte) => (1, vec![byte]),
            Self::Copy { from, length } => {
                let from = from.index(bytes.len() + 1);
                (0, bytes[from..].iter().take(length).copied().collect())
            }
            Self::ReplaceWord(fragment) => {
                let word = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric());
                (word.count(), fragment.into())
            }
            Self::Insert(fragment) => (0, fragment.into()),
        };
        bytes.splice(at..bytes.len().min(at + removed), inserted);
    }
}

/// One of the samples, with up to four mutations.
fn damaged(samples: Vec<String>) -> impl Strategy<Value = Vec<u8>> {
    let mutations = prop::collection::vec((any::<Index>(), Mutation::any()), 0..5);
    (0..samples.len(), mutations).prop_map(move |(sample, mutations)| {
        let mut bytes = samples[sample].clone().into_bytes();
        for (place, mutation) in mutations {
            mutation.apply(&mut bytes, place);
        }
        bytes
    })
}

/// The position of an exercise in the course, and its solution with some damage.
fn damaged_solution() -> impl Strategy<Value = (usize, Vec<u8>)> {
    any::<Index>().prop_flat_map(|index| {
        COURSE.with(|course| {
            let position = index.index(course.exercises().len());
            let exercise = course.exercises()[position];
            let prepared = PreparedExercise::of(exercise, course).unwrap();
            let solution = sheet::write(course, exercise, &prepared, ExercisePart::solution);
            (Just(position), damaged(vec![solution]))
        })
    })
}

fn text(bytes: &[u8]) -> String {
    crate::base::input::decode_lossy(bytes).text
}

fn assert_no_controls(output: &str) {
    assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{output}");
}

/// Markup may hold no script but our own, which starts with a comment.
fn assert_safe_markup(output: &str) {
    assert_no_controls(output);
    assert!(!output.replace("<script>\n//", "").contains("<script"), "{output}");
}

/// A trace must be refused for a line that is at fault: one that exists, with a readable trace or
/// no trace at all above it. Only a file with no header, or a newer one, is refused as a whole.
fn assert_blames_the_right_line(file: &str, error: &anyhow::Error) {
    let lines: Vec<&str> = file.lines().collect();
    let is_header =
        |line: &&str| line.trim_start().starts_with('{') && line.contains("mcplings-trace");
    let Some(header) = lines.iter().position(is_header) else { return };
    let fields: Value = serde_json::from_str(lines[header]).unwrap_or_default();
    let message = error.to_string();
    if let Some(version @ 2..) = fields["version"].as_u64() {
        assert!(message.contains(&format!("version {version}")), "{message}");
        return;
    }
    let blamed = blamed_line(&message).unwrap_or_else(|| panic!("no line is named: {message}"));
    assert!((header + 1..=lines.len()).contains(&blamed), "{message}");
    if blamed > header + 1 {
        assert!(trace::file::read(&lines[..blamed - 1].join("\n")).is_ok(), "too late: {message}");
    }
    // Half a line is forgiven at the very end of a file, so something must follow the blamed one.
    let with_blamed = lines[..blamed].join("\n") + "\n{";
    assert!(trace::file::read(&with_blamed).is_err(), "too early: {message}");
}

fn blamed_line(message: &str) -> Option<usize> {
    message.strip_prefix("line ")?.split([' ', ':']).next()?.parse().ok()
}

fn count_non_whitespace(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Writes the trace in every format, and checks that nothing harmful gets through.
fn show(trace: Trace) {
    if let Ok(example) = Example::new(trace.clone()) {
        let examples = [example];
        let requests = Requests::sorted(&examples);
        let content =
            ReportContent { setup: &Default::default(), requests: &requests, answers: &[] };
        assert_safe_markup(&content.new_report(crate::view::format::Format::Html));
    }
    let flow = Flow::new(trace);
    for format in Exportable::Flow.formats() {
        let is_markup = matches!(format, Format::Html | Format::Svg | Format::Mermaid);
        let mut output = Vec::new();
        export(&flow, &flow.steps(false), format, (Look::default(), 60), &mut output).unwrap();
        if is_markup {
            assert_safe_markup(&text(&output));
        } else {
            assert_no_controls(&text(&output));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_setup_is_drawn_or_refused(bytes in damaged(samples("tests/fixtures/setups"))) {
        let mut reader = Reader::default();
        if let Err(error) = reader.read(Path::new("mine"), &text(&bytes)) {
            prop_assert!(error.to_string().contains("mine"), "{error}");
        }
        let setup = reader.finish();
        assert_no_controls(&Look::default().page(&diagram::text(&setup, 40)));
        assert_no_controls(&document(&setup).markdown());
        assert_safe_markup(&document(&setup).html());
        assert_safe_markup(&diagram::mermaid(&setup));
    }

    #[test]
    fn any_trace_is_refused_or_loads_back_equal_and_is_shown(bytes in damaged(trace_files())) {
        let file = text(&bytes);
        match trace::file::read(&file) {
            Ok(trace) => {
                prop_assert_eq!(&trace::file::read(&trace::file::write(&trace)).unwrap(), &trace);
                show(recordings::combine(vec![trace]));
            }
            Err(error) => assert_blames_the_right_line(&file, &error),
        }
    }

    #[test]
    fn any_bytes_on_the_wire_are_framed_whole_and_judged(bytes in damaged(transcripts())) {
        let recorder = Recorder::new(Basis::Observed);
        let tap = Tap::launch(&recorder, "any", Transport::Stdio, "any");
        let mut frames = FrameReader::new(&bytes[..]);
        let mut kept = 0;
        crate::sim::scenario::paused_runtime().unwrap().block_on(async {
            while let Some(frame) = frames.next().await {
                kept += count_non_whitespace(&frame.bytes);
                let is_request = text(&frame.bytes).contains("\"method\"");
                let from = if is_request { Side::Client } else { Side::Server };
                tap.line(from, &Payload::decode(frame.bytes), frame.end);
            }
        });
        prop_assert_eq!(kept, count_non_whitespace(&bytes));
        let mut trace = Trace { events: recorder.events(), ..Trace::default() };
        trace.header.recorded = true;
        for event in &mut trace.events {
            Masker::default().event(event);
        }
        show(recordings::combine(vec![trace]));
    }

    #[test]
    fn any_scenario_runs_or_is_refused_by_name(bytes in damaged(samples("scenarios"))) {
        let scenario = Scenario::parse(Source::new("mine.toml", &text(&bytes)));
        match scenario.and_then(|scenario| scenario.trace(None)) {
            Ok(trace) => show(trace),
            Err(error) => prop_assert!(error.to_string().contains("mine"), "{error}"),
        }
    }

    #[test]
    fn any_answer_gets_a_verdict((position, bytes) in damaged_solution()) {
        let prepared =
            COURSE.with(|course| PreparedExercise::of(course.exercises()[position], course));
        let graded = sheet::grade(&prepared.unwrap(), &text(&bytes)).unwrap();
        let verdict = &graded.last().unwrap().verdict;
        prop_assert!(verdict.right || !verdict.text.prose.is_empty());
    }
}
