//! The files that the benchmark gives to the program.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::iter::once;
use std::path::Path;

use include_dir::{Dir, include_dir};
use serde_json::{Map, Value, json};

use crate::measure::{Folder, binary};
use crate::traffic::{self, words};

static COURSE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples/course");

const ERROR_LOG: &str =
    "Traceback (most recent call last):\nModuleNotFoundError: No module named 'httpx'\n";

/// Writes every file that `cases.txt` names.
pub fn write_all(folder: &Folder) {
    write(folder, "broken.txt", ["{\"this is\": not, what it [expects\n"]);
    write(folder, "error.log", [ERROR_LOG]);
    write(folder, "crash.sh", ["echo 'Error: NOTES_TOKEN is not set' >&2\nexit 1\n"]);
    write(folder, "large.log", (0..100_000).map(log_line).chain([ERROR_LOG.to_owned()]));
    write(folder, "large.jsonl", traffic::trace(2000));
    write(folder, "requests.jsonl", traffic::session(1));
    write(folder, "large-requests.jsonl", traffic::session(10_000));
    for count in [1, 100] {
        let tests = once("version = 1\n".to_owned()).chain((0..count).map(test));
        write(folder, format!("{count}-tests.toml"), tests);
    }
    for count in [3, 1000] {
        write(folder, format!("{count}.txt"), (0..count).map(list_row));
    }
    let memory = json!({ "command": binary(), "args": ["serve", "memory"] });
    write(folder, "config.json", [json!({ "mcpServers": { "memory": memory } }).to_string()]);
    let servers = Map::from_iter((0..1000).map(config_entry));
    write(folder, "large-config.json", [format!("{:#}", json!({ "mcpServers": servers }))]);
    let field = |n| (format!("field_{n}"), json!({ "type": "string", "description": words(n, 9) }));
    let schema = json!({ "type": "object", "properties": Map::from_iter((0..500).map(field)) });
    write(folder, "large-answer.json", [schema.to_string()]);
    folder.run(&[binary(), "exercise", "email-schema", "--solution", "-o", "answer.json"]);
    folder.run(&[binary(), "workshop", "new", "solved", "--solved", "shutdown"]);
    write_recording(folder);
    write_courses(folder);
    crate::class::write_hand_ins(folder, 300);
}

/// Writes a file piece by piece, because a child's peak memory includes ours at the moment it
/// starts.
pub fn write(
    folder: &Folder,
    name: impl AsRef<Path>,
    pieces: impl IntoIterator<Item: AsRef<[u8]>>,
) {
    let mut file =
        BufWriter::new(File::create(folder.path().join(name)).expect("the folder is ours"));
    for piece in pieces {
        file.write_all(piece.as_ref()).expect("there is room");
    }
}

fn write_recording(folder: &Folder) {
    write(folder, "calls.jsonl", traffic::session(1000));
    let record = [binary(), "record", "--dir", "recorded", "--"];
    folder.run(&[&record[..], &[binary(), "serve", "memory", "<", "calls.jsonl"]].concat());
    let files = folder.path().join("recorded").read_dir().expect("`record` has made it");
    let mut paths = files.flatten().map(|file| file.path());
    let trace = paths.find(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    std::fs::rename(trace.expect("it has a trace"), folder.path().join("recording.jsonl"))
        .expect("the folder is ours");
}

/// The example course: as it is, with a file that is wrong, and with a hundred more files of each kind.
fn write_courses(folder: &Folder) {
    for name in ["course", "broken-course", "large-course"] {
        std::fs::create_dir(folder.path().join(name)).expect("the folder is ours");
        COURSE.extract(folder.path().join(name)).expect("there is room");
    }
    write(folder, "broken-course/scenarios/broken.toml", ["version = 1\ntitel = \"Broken\"\n"]);
    for path in ["lessons/library.md", "exercises/who-failed.toml", "scenarios/library-books.toml"]
    {
        let contents = COURSE.get_file(path).expect("the example has it").contents();
        for n in 0..100 {
            write(
                folder,
                format!("large-course/{}", path.replace('.', &format!("-{n}."))),
                [contents],
            );
        }
    }
    let head = "+++\nversion = 1\ntitle = \"Long\"\nsummary = \"A long lesson.\"\norder = 7\n+++\n";
    let pages = (0..500).map(|n| format!("\n## Page {n}\n\n{}\n", words(n, 120)));
    write(folder, "large-course/lessons/long.md", once(head.to_owned()).chain(pages));
}

fn log_line(n: usize) -> String {
    let level = ["info", "debug", "warn", "info", "error"][n % 5];
    let text = words(n, 16).replace('\n', "");
    format!("2027-01-02T10:{:02}:{:02}.000Z [notes] [{level}] {text}\n", n / 60 % 60, n % 60)
}

/// A test for the server `memory`, with one call.
fn test(n: usize) -> String {
    format!(
        "[[test]]\nname = \"test {n}\"\n[[test.step]]\ncall = \"store_memory\"\n\
         arguments = {{ key = \"k{n}\", value = \"v\" }}\ncontains = \"k{n}\"\n"
    )
}

/// A line of `claude mcp list`.
fn list_row(n: usize) -> String {
    match n % 3 {
        0 => {
            format!("files-{n}: npx -y @acme/tool-{n} --token secret{n} /srv/data - ✔ Connected\n")
        }
        1 => format!("web-{n}: https://example.com/{n}/mcp (HTTP) - ✔ Connected\n"),
        _ => format!("notes-{n}: uvx notes-{n} --root ~/notes - ✘ Failed to connect\n"),
    }
}

fn config_entry(n: usize) -> (String, Value) {
    let entry = if n.is_multiple_of(3) {
        let headers = json!({ "Authorization": format!("Bearer secret{n}") });
        json!({ "type": "http", "url": format!("https://example.com/{n}/mcp"), "headers": headers })
    } else {
        let arguments = json!(["run", "-i", "--rm", format!("acme/tool-{n}")]);
        json!({ "command": "docker", "args": arguments, "env": { "API_KEY": format!("secret{n}") } })
    };
    (format!("server-{n}"), entry)
}
