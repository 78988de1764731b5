//! The rows of the first table: the measures that the project has set itself a mark for.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::measure::{
    self, Folder, MIB, Sample, Terminal, bench_path, binary, in_turn, median, millis,
};
use crate::{inputs, traffic};

const INSPECTOR: &str = "mcp-inspector";
const RUNS: usize = 9;
/// The rounds for a measure that takes about a second.
const SLOW_RUNS: usize = 3;

type PrintRows = fn(&Folder);

const GROUPS: [(&str, PrintRows); 10] = [
    ("launch", first_frame),
    ("doctor", doctor),
    ("explain", failures),
    ("trace", long_trace),
    ("workshop", silent_starter),
    ("workshop", workshop),
    ("test", tests),
    ("keys", keys),
    ("fork", fork),
    ("record", record),
];

/// Measures the groups of rows that have `word` in their name. The word `headline` selects them all.
pub fn print_table(folder: &Folder, word: &str) {
    println!("| Measure | mcplings | Beside it | Ratio |\n|---|---|---|---|");
    for (name, print_rows) in GROUPS {
        if name.contains(word) || word == "headline" {
            print_rows(folder);
        }
    }
}

fn has_inspector() -> bool {
    which::which(INSPECTOR).is_ok()
}

fn time_ratio(own: Duration, other: Duration) -> String {
    if own < other / 10 {
        return format!("1/{:.0} of the time", other.div_duration_f64(own));
    }
    format!("{:.1}x the time", own.div_duration_f64(other))
}

fn row(measure: &str, own: &str, other: &str, ratio: &str) {
    println!("| {measure} | {own} | {other} | {ratio} |");
}

fn against_inspector(measure: &str, own: Sample, inspector: Option<&Sample>) {
    let ratio = |other: &Sample| {
        format!(
            "{:.0}x faster, 1/{:.0} of the memory",
            other.time.div_duration_f64(own.time),
            other.mib / own.mib
        )
    };
    row(
        measure,
        &own.to_string(),
        &inspector.map_or(String::new(), |other| format!("Inspector: {other}")),
        &inspector.map_or(String::new(), ratio),
    );
}

fn first_frame(folder: &Folder) {
    let launches: [(&[&str], &str); 3] = [
        (&[binary()], "q quit"),
        (&[binary(), "play", "simple-request"], "q quit"),
        (&[INSPECTOR, "--tui"], "MCP Servers"),
    ];
    let launches = &launches[..2 + usize::from(has_inspector())];
    let samples = in_turn(RUNS, launches, |(command, sign)| {
        folder.run_to_screen(command, sign).expect("it draws")
    });
    against_inspector("Launch to the home screen", samples[0], samples.get(2));
    against_inspector("Launch to `play simple-request`", samples[1], samples.get(2));
}

fn healthy_doctor() -> [&'static str; 6] {
    [binary(), "doctor", "--", binary(), "serve", "filesystem"]
}

fn doctor(folder: &Folder) {
    let commands: [&[&str]; 2] = [
        &healthy_doctor(),
        &[INSPECTOR, "--cli", binary(), "serve", "filesystem", "--method", "tools/list"],
    ];
    let commands = &commands[..1 + usize::from(has_inspector())];
    let samples = in_turn(RUNS, commands, |command| folder.run(command));
    against_inspector("`doctor` on a server that starts at once", samples[0], samples.get(1));
}

fn failures(folder: &Folder) {
    let commands: [(&[&str], i32); 3] = [
        (&healthy_doctor(), 0),
        (&[binary(), "doctor", "--once", "--", "sh", "crash.sh"], 1),
        (&[binary(), "explain", "error.log"], 0),
    ];
    let samples = in_turn(RUNS, &commands, |(command, status)| {
        folder.run_to_status(command, *status).expect("it ends as it should")
    });
    let healthy = samples[0];
    for (measure, own) in [
        ("`doctor --once` on a server that prints an error and exits", samples[1]),
        ("`explain` on a log of two lines", samples[2]),
    ] {
        let other = format!("A healthy `doctor`: {healthy}");
        row(measure, &own.to_string(), &other, &time_ratio(own.time, healthy.time));
    }
}

fn long_trace(folder: &Folder) {
    const READ_IN_PYTHON: &str = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'):\n    \
                                  json.loads(json.loads(line).get('raw', '0'))";
    let file = "long.jsonl";
    inputs::write(folder, file, traffic::trace(200_000));
    let mib = folder.path().join(file).metadata().expect("it is written").len() as f64 / MIB;
    let commands: [&[&str]; 2] =
        [&[binary(), "play", file, "--format", "text"], &["python3", "-c", READ_IN_PYTHON, file]];
    let samples = in_turn(SLOW_RUNS, &commands, |command| folder.run(command));
    let (printed, python) = (samples[0], samples[1].time);
    let screen = in_turn(SLOW_RUNS, &[[binary(), "play", file]], |command| {
        folder.run_to_screen(command, "q quit").expect("it draws")
    })[0];
    row(
        "Peak memory for a trace of 200,000 events",
        &format!("{:.1} MiB", printed.mib),
        &format!("Its file: {mib:.1} MiB"),
        &format!("{:.1}x the memory", printed.mib / mib),
    );
    let other = format!("Python's `json.loads`: {}", millis(python));
    for (measure, own) in [("Printing that trace", printed), ("Its first screen", screen)] {
        row(measure, &millis(own.time), &other, &time_ratio(own.time, python));
    }
}

fn silent_starter(folder: &Folder) {
    folder.run(&[binary(), "workshop", "new", "silent"]);
    let commands: [(&[&str], i32); 2] =
        [(&[binary(), "workshop", "check", "silent"], 1), (&["python3", "silent/server.py"], 0)];
    let samples = in_turn(SLOW_RUNS, &commands, |(command, status)| {
        folder.run_to_status(command, *status).expect("it ends as it should")
    });
    let alone = format!("The server's start and exit: {}", millis(samples[1].time));
    row("The first verdict on a silent starter", &millis(samples[0].time), &alone, "");
}

/// The stage `requests` has no stated wait, and a teaching server takes next to no time over it.
fn workshop(folder: &Folder) {
    let commands: [&[&str]; 2] = [
        &[binary(), "workshop", "check", "--stage", "requests", "--", binary(), "serve", "memory"],
        &[binary(), "serve", "memory"],
    ];
    let samples = in_turn(RUNS, &commands, |command| folder.run(command));
    let alone = format!("The server's start and exit: {}", millis(samples[1].time));
    let added = format!("+{}", millis(samples[0].time.saturating_sub(samples[1].time)));
    row("`workshop check` of one stage", &samples[0].to_string(), &alone, &added);
}

/// Each test starts the server once, so the server's own start and exit are taken off.
fn tests(folder: &Folder) {
    let server = [binary(), "serve", "memory"];
    let suite = [&[binary(), "test", "100-tests.toml", "--"][..], &server].concat();
    let samples = in_turn(SLOW_RUNS, &[&suite[..], &server], |command| folder.run(command));
    let (each, alone) = (samples[0].time / 100, samples[1].time);
    row(
        "`test`, each of 100 tests",
        &millis(each),
        &format!("The server's start and exit: {}", millis(alone)),
        &format!("+{}", millis(each.saturating_sub(alone))),
    );
}

fn keys(folder: &Folder) {
    const EVENTS: usize = 100_000;
    const PRESSES: usize = 100;
    inputs::write(folder, "keys.jsonl", traffic::trace(EVENTS));
    let mut terminal = Terminal::start(folder, &[binary(), "play", "keys.jsonl"]);
    terminal.wait_for(&format!("step 1 of {EVENTS}"));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (times, first) in times.iter_mut().zip([100, EVENTS - PRESSES]) {
            terminal.press(&format!("o{first}\r")).wait_for(&format!("step {first} of"));
            for number in first + 1..=first + PRESSES {
                let start = Instant::now();
                terminal.press("l").wait_for(&format!("step {number} of"));
                times.push(start.elapsed());
            }
        }
    }
    for (place, times) in ["start", "end"].into_iter().zip(times) {
        let slowest = millis(times.iter().copied().max().unwrap_or_default());
        row(
            &format!("Key to frame, at the {place} of 100,000 events"),
            &format!("{}, at worst {slowest}", millis(median(times))),
            "A 60 Hz frame: 16.7 ms",
            "",
        );
    }
    terminal.bytes_within(Duration::from_millis(300));
    let before = measure::wakeups(terminal.process());
    let bytes = terminal.bytes_within(Duration::from_secs(3));
    row(
        "Waiting for a key, 3 s",
        &format!("{} wake-ups, {bytes} bytes drawn", measure::wakeups(terminal.process()) - before),
        "",
        "",
    );
}

/// From Enter in the menu of changes to the first frame of the new run.
fn fork(folder: &Folder) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        let start = Instant::now();
        let mut terminal = Terminal::start(folder, &[binary(), "play", "readme-to-issue"]);
        terminal.wait_for("step 1 of");
        times[0].push(start.elapsed());
        terminal.press("o8\rx").wait_for("try it");
        let start = Instant::now();
        terminal.press("\r").wait_for("u original");
        times[1].push(start.elapsed());
    }
    let [launch, fork] = times.map(median);
    row(
        "A fork of `readme-to-issue` opens",
        &millis(fork),
        &format!("Launch to that flow: {}", millis(launch)),
        &time_ratio(fork, launch),
    );
}

fn record(folder: &Folder) {
    const TRIPS: usize = 50_000;
    let server = bench_path();
    let commands: [&[&str]; 2] =
        [&[&server, "server"], &[binary(), "record", "--", &server, "server"]];
    let [(direct, ..), (recorded, early, late)] = commands.map(|command| {
        let mut child = folder
            .command(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("it starts");
        let (mut stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (mut replies, mut times, mut early) = (BufReader::new(stdout).lines(), Vec::new(), 0.0);
        for id in 0..TRIPS {
            let (request, start) = (traffic::request(id) + "\n", Instant::now());
            stdin.write_all(request.as_bytes()).expect("it listens");
            replies.next().expect("it replies").expect("the reply is text");
            times.push(start.elapsed());
            early = if id == TRIPS / 10 { measure::own_peak_mib(child.id()) } else { early };
        }
        let late = measure::own_peak_mib(child.id());
        drop(stdin);
        child.wait().expect("it ends");
        (times.iter().sum::<Duration>() / TRIPS as u32, early, late)
    });
    row(
        "A round trip through `record`",
        &millis(recorded),
        &format!("Direct: {}", millis(direct)),
        &format!("{:+.2} ms", (recorded.as_secs_f64() - direct.as_secs_f64()) * 1000.0),
    );
    row(
        "`record`, after 100,000 messages",
        &format!("{late:.1} MiB"),
        &format!("After 10,000: {early:.1} MiB"),
        &format!("{:.1}x", late / early),
    );
}
