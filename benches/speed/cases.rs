//! Runs the cases in `cases.txt`, and prints one row for each command.

use std::time::{Duration, Instant};

use crate::measure::{Folder, Sample, bench_path, binary, in_turn, median_of, millis};

const KINDS: [&str; 3] = ["small", "large", "failing"];
/// A case is repeated until it has had this many runs, or this much time.
const MAX_RUNS: usize = 5;
const TIME_FOR_CASE: Duration = Duration::from_millis(150);

struct Case {
    kind: String,
    ending: Ending,
    /// The arguments of a run that comes first, and is not timed.
    preparation: Vec<String>,
    arguments: Vec<String>,
}

enum Ending {
    Status(i32),
    Screen(String),
}

/// Runs the cases that have `word` in their command, or as their kind. Returns whether all ended as they should.
pub fn print_table(folder: &Folder, word: &str) -> bool {
    let mut cases = read_cases();
    cases.retain(|case| case.command().contains(word) || case.kind == word);
    if cases.is_empty() {
        return true;
    }
    let version = in_turn(9, &[[binary(), "--version"]], |command| folder.run(command))[0];
    let mut are_all_right = true;
    let mut measured = Vec::new();
    for case in &cases {
        let name = format!("{} ({})", case.arguments.join(" "), case.kind);
        match case.measure(folder) {
            Ok(sample) => {
                let interface =
                    if matches!(case.ending, Ending::Screen(_)) { ", screen" } else { "" };
                eprintln!("{:>24}  {name}{interface}", sample.to_string());
                measured.push((case, sample));
            }
            Err(problem) => {
                eprintln!("{name} went wrong: {problem}");
                are_all_right = false;
            }
        }
    }

    println!("\nThe ratios are to `mcplings --version`, which takes {}.\n", millis(version.time));
    println!("| Command | Cases | Small input | Large input | Failing |\n|---|---|---|---|---|");
    let mut commands = Vec::new();
    for case in &cases {
        if !commands.contains(&case.command()) {
            commands.push(case.command());
        }
    }
    for command in commands {
        let own: Vec<_> = measured.iter().filter(|(case, _)| case.command() == command).collect();
        let cells = KINDS.map(|kind| {
            let samples = own.iter().filter(|(case, _)| case.kind == kind);
            let slowest = samples.map(|(_, sample)| sample).max_by_key(|sample| sample.time);
            slowest.map_or(String::new(), |sample| {
                format!("{sample}, {:.0}x", sample.time.div_duration_f64(version.time))
            })
        });
        println!("| `{command}` | {} | {} |", own.len(), cells.join(" | "));
    }
    are_all_right
}

fn read_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for line in include_str!("cases.txt").lines().flat_map(with_each_choice) {
        let words = shlex::split(&line).expect("its quotes are closed");
        let [kind, ending, words @ ..] = &words[..] else { continue };
        assert!(KINDS.contains(&kind.as_str()), "{line}");
        let mut runs = words.rsplit(|word| word == "&&");
        cases.push(Case {
            kind: kind.clone(),
            ending: ending.parse().map_or(Ending::Screen(ending.clone()), Ending::Status),
            arguments: runs.next().unwrap_or_default().to_vec(),
            preparation: runs.next().unwrap_or_default().to_vec(),
        });
    }
    cases
}

fn with_each_choice(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('{') else { return vec![line.to_owned()] };
    let (choices, after) = rest.split_once('}').expect("its brace is closed");
    choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
}

impl Case {
    /// The command and its subcommand, if it has them.
    fn command(&self) -> String {
        const SUBCOMMANDS: [&str; 6] = ["new", "check", "mcp-config", "export", "import", "reset"];
        match &self.arguments[..] {
            [first, second, ..] if SUBCOMMANDS.contains(&second.as_str()) => {
                format!("{first} {second}")
            }
            [first, ..] if !first.starts_with('-') => first.clone(),
            _ => "mcplings".to_owned(),
        }
    }

    fn measure(&self, folder: &Folder) -> Result<Sample, String> {
        let start = Instant::now();
        let mut samples = Vec::new();
        while samples.len() < MAX_RUNS && start.elapsed() < TIME_FOR_CASE {
            samples.push(self.run(&folder.with_new_home())?);
        }
        Ok(median_of(&samples))
    }

    fn run(&self, folder: &Folder) -> Result<Sample, String> {
        let command = |arguments: &[String]| {
            let mut words = vec![binary().to_owned()];
            for word in arguments {
                let word = word.replace("$HOME", &folder.home().display().to_string());
                words.push(word.replace("$MCPLINGS", binary()).replace("$BENCH", &bench_path()));
            }
            words
        };
        if !self.preparation.is_empty() {
            folder.run(&command(&self.preparation));
        }
        match &self.ending {
            Ending::Status(status) => folder.run_to_status(&command(&self.arguments), *status),
            Ending::Screen(text) => folder.run_to_screen(&command(&self.arguments), text),
        }
    }
}
