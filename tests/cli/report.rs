//! `mcplings report`, and `check mini-project` on what it writes.

mod update;

use serde_json::{Value, json};

use crate::support::{Home, as_saved, fixture};

const LIST: &str = "notes: node notes.js - ✔ Connected\nmy_db <2>: uvx db - ✘ Failed to connect\n";

fn home() -> Home {
    let home = Home::new();
    home.write("list.txt", LIST);
    home
}

#[test]
fn the_check_names_each_blank_of_a_fresh_report_in_both_formats() {
    let home = home();
    let [markdown, html] = ["setup.md", "setup.html"].map(|file| {
        home.ok(&["report", "list.txt", "-o", file]);
        home.exits(1, &["check", "mini-project", file])
    });
    assert_eq!(markdown, html);
    insta::assert_snapshot!(markdown);
}

#[test]
fn a_report_with_flows_passes_once_it_is_answered_however_it_is_saved() {
    let home = home();
    for format in ["markdown", "html"] {
        let report = home.ok(&[
            "report",
            "list.txt",
            "--flow",
            "readme-to-issue",
            "--flow",
            "count-lines",
            "--format",
            format,
        ]);
        assert!(
            report.contains("not traffic of this setup")
                && report.contains("main.py")
                && report.contains("create_issue")
        );
        for saved in as_saved(&report.replace("(fill in: your answer)", "Something.")) {
            home.write("answered", saved);
            home.ok(&["check", "mini-project", "answered"]);
        }
    }
}

#[cfg(unix)]
#[test]
fn the_suggested_check_can_be_copied_whatever_the_file_is_called() {
    let home = home();
    for file in ["setup.md", "my setup.md", "it's `mine` $x (2).md"] {
        let remarks = home.run(&["report", "list.txt", "-o", file], "").2;
        let words = shlex::split(remarks.lines().last().unwrap()).unwrap();
        assert_eq!(words, ["mcplings", "check", "mini-project", file]);
    }
}

#[test]
fn a_server_that_the_diagram_lacks_is_named() {
    let home = home();
    let report = home.ok(&["report", "list.txt"]);
    let (before, diagram) = report.split_once("## Diagram").unwrap();
    home.write("edited.md", format!("{before}## Diagram{}", diagram.replace("notes", "other")));
    assert!(
        home.exits(1, &["check", "mini-project", "edited.md"])
            .contains("Diagram: it does not show notes.")
    );
}

#[test]
fn a_recording_is_labelled_and_nothing_is_invented_for_it() {
    let report = home().ok(&[
        "report",
        "list.txt",
        "--flow",
        fixture("v1/recording.jsonl").to_str().unwrap(),
    ]);
    assert!(
        report.contains("**Recording**") && report.contains("| 1 ask | User → Host | Inferred"),
        "{report}"
    );
}

#[test]
fn a_file_that_is_no_report_is_kept_unless_forced() {
    let home = home();
    home.write("setup.md", "my answers");
    assert!(home.exits(2, &["report", "list.txt", "-o", "setup.md"]).contains("--force"));
    assert_eq!(home.read("setup.md"), "my answers");
    home.ok(&["report", "list.txt", "-o", "setup.md", "--force"]);
    assert!(home.read("setup.md").starts_with("# My MCP setup"));
}

#[test]
fn a_diagram_replaces_neither_a_report_nor_its_own_input() {
    let home = home();
    home.ok(&["report", "list.txt", "-o", "setup.md"]);
    assert!(home.exits(2, &["diagram", "list.txt", "-o", "setup.md"]).contains("your work"));
    assert!(
        home.exits(2, &["diagram", "list.txt", "-o", "./list.txt", "--force"])
            .contains("one of the inputs")
    );
    assert_eq!(home.read("list.txt"), LIST);
}

fn recording() -> String {
    fixture("v1/recording.jsonl").display().to_string()
}

fn review(home: &Home, file: &str) -> Value {
    let (_, printed, _) = home.run(&["check", "mini-project", file, "--format", "json"], "");
    serde_json::from_str::<Value>(&printed).unwrap()["report"].take()
}

#[test]
fn a_report_passes_with_no_servers_and_with_a_screenshot_and_thin_answers_are_named() {
    let home = home();
    home.write("none.txt", "No MCP servers configured. Use `claude mcp add` to add a server.\n");
    let mut report = home.ok(&["report", "none.txt", "--flow", "simple-request"]);
    let picture = format!("![](data:image/png;base64,{})", "AAAA".repeat(2_500_000));
    for answer in [&picture, "x", "It would read my calendar.", "It would read my calendar."] {
        report = report.replacen("(fill in: your answer)", answer, 1);
    }
    home.write("a.md", report);
    home.ok(&["check", "mini-project", "a.md"]);
    let thin =
        ["Where does it fit in the diagram?", "Could you build it as a project of your own?"];
    assert_eq!(review(&home, "a.md")["thin_answers"], json!(thin));
    assert!(home.ok(&["progress", "export"]).contains("my calendar"));
}

#[test]
fn the_check_of_a_page_points_to_the_copy_that_a_browser_saved_later() {
    let home = home();
    let told = home.run(&["report", "list.txt", "-o", "a.html"], "").2;
    assert!(told.contains("a-answered.html"), "{told}");
    home.write("a-answered (1).html", home.read("a.html"));
    let page = std::fs::File::options().write(true).open(home.path().join("a.html")).unwrap();
    page.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert!(home.run(&["check", "mini-project", "a.html"], "").2.contains("a-answered (1).html"));
}

#[test]
fn a_recording_gives_the_tools_of_its_own_server_and_a_scenario_gives_none() {
    let home = home();
    let list = "db: mcplings record -- mcplings serve database - ✔ Connected\n\
        database: other - ✔ Connected\nfilesystem: files - ✔ Connected\n";
    home.write("list.txt", list);
    home.ok(&[
        "report",
        "list.txt",
        "--flow",
        &recording(),
        "--flow",
        "readme-to-issue",
        "-o",
        "a.md",
    ]);
    assert!(home.read("a.md").contains("| `count_records` | Count the rows in a table |"));
    let blank = |section, place, required| json!({ "section": section, "place": place, "required": required });
    let reviewed = review(&home, "a.md");
    assert_eq!(reviewed["unknown_tools"], json!(["database", "filesystem"]));
    assert_eq!(reviewed["blanks"].as_array().unwrap().len(), 7);
    assert_eq!(reviewed["blanks"][0], blank("A traced request", "1 ask", false));
    assert_eq!(reviewed["blanks"][5], blank("Reflection", "Which tools does it need?", true));
    let requests = json!([
        { "section": "A traced request", "basis": "real" },
        { "section": "A cross-server request", "basis": "simulated" },
    ]);
    assert_eq!(reviewed["requests"], requests);

    home.ok(&["report", "list.txt", "-o", "a.md"]);
    assert_eq!(review(&home, "a.md"), reviewed);

    let no_call: Vec<String> =
        std::fs::read_to_string(recording()).unwrap().lines().take(9).map(str::to_owned).collect();
    home.write("no-call.jsonl", no_call.join("\n"));
    assert!(
        home.ok(&["report", "list.txt", "--flow", "no-call.jsonl"]).contains("`count_records`")
    );
}

#[test]
fn a_traced_request_has_an_answer_only_with_every_call_before_it() {
    let home = home();
    let report = home.ok(&["report", "list.txt", "--flow", "readme-to-issue"]);
    let (traced, cross_server) = report.split_once("## A cross-server").unwrap();
    assert!(!traced.contains("Opened issue") && cross_server.contains("Done. Opened issue"));
    assert!(traced.contains("6 more steps, and goes on with `tools/call create_issue` to github"));

    for (calls, has_answer) in [(3, true), (12, false)] {
        let call = "[[step]]\ncall = \"list_tables\"\n".repeat(calls);
        let scenario = format!(
            "version = 1\ntitle = \"T\"\nsummary = \"S\"\n[[server]]\nname = \"database\"\n\
             [[step]]\nask = \"Look\"\n{call}[[step]]\nanswer = \"All seen\"\n"
        );
        home.write("long.toml", scenario);
        let report = home.ok(&["report", "list.txt", "--flow", "long.toml"]);
        assert_eq!(report.contains("All seen"), has_answer, "{report}");
        assert_eq!(report.matches("| 6 deliver |").count() == calls, has_answer);
        assert!(report.contains("| 7 answer |"));
    }
}

#[cfg(unix)]
#[test]
fn the_app_probes_only_after_a_yes_and_ends_the_servers_when_it_is_stopped() {
    use crate::support::{BINARY, is_running, wait_until};
    use crate::terminal::Terminal;

    let home = home();
    let silent = json!({ "command": "sh", "args": ["-c", "echo $$ > pid; exec sleep 600"] });
    let memory = json!({ "command": BINARY, "args": ["serve", "memory"] });
    home.write(
        ".claude.json",
        json!({ "mcpServers": { "silent": silent, "memory": memory } }).to_string(),
    );
    let mut app = Terminal::start(&home, &[], &[]);
    app.shows("Tools").press("h").shows("Draw it").press("j").shows("❯ Draw it");
    app.press("\r").shows("Where should your servers");
    app.press("j\r").shows("Client 2").press("\r").shows("Shall we find out?");
    app.press("\r").shows("exec sleep 600").shows("go ahead");
    assert!(!home.path().join("pid").exists());
    app.press("y").shows("memory  ✔").shows("silent  waiting");
    wait_until(|| {
        std::fs::read_to_string(home.path().join("pid")).is_ok_and(|pid| pid.ends_with('\n'))
    });
    app.press("\x1b").shows("Client 2").shows("├");
    wait_until(|| !is_running(home.read("pid").trim()));
}

#[test]
fn the_setup_is_drawn_once_and_the_check_finds_every_server_in_it() {
    let home = home();
    for count in [2, 30, 400] {
        let list = (0..count).map(|n| format!("my_db <{n}> & co: uvx db{n} - ✔ Connected\n"));
        home.write("list.txt", list.collect::<String>());
        for (file, drawing) in [("a.md", "```mermaid"), ("a.html", "<figure")] {
            home.ok(&["report", "list.txt", "-o", file, "--force"]);
            let report = home.read(file);
            assert_eq!(report.matches(drawing).count(), 1);
            assert!(!report.contains("```text") && !report.contains("Overview"));
            assert!(!home.exits(1, &["check", "mini-project", file]).contains("Diagram:"));
        }
    }
}

#[cfg(unix)]
#[test]
fn the_app_traces_a_call_to_an_own_server_after_a_yes_and_ends_it() {
    use crate::support::{BINARY, is_running, wait_until};

    let home = home();
    let args = ["-c", "echo $$ > pid; exec \"$0\" serve memory", BINARY];
    let notes = json!({ "command": "sh", "args": args, "env": { "NOTES": "tr0ub4dor-h0rse-77" } });
    home.write(".claude.json", json!({ "mcpServers": { "notes": notes } }).to_string());
    let in_lesson = |lines: String| home.run(&["--plain", "lesson", "mini-project"], lines).1;
    let to_project = (0..20)
        .map(|pages| format!("first\n{}1\n", "next\n".repeat(pages)))
        .find(|lines| in_lesson(lines.clone()).contains("Where should your servers"))
        .unwrap();
    let run = |lines: &str| in_lesson(format!("{to_project}{lines}"));

    let to_consent = "2\n\n2\n1\n1\n";
    assert!(run(&format!("{to_consent}\n\n")).contains("will be started or contacted"));
    assert!(!home.path().join("pid").exists());

    let call = "Keep this.\n1\nday\ntr0ub4dor-h0rse-77\n\n\n";
    let refused = format!("{call}2\n\n");
    let answers = "My own words.\n\n".repeat(4);
    let heard = run(&format!("{to_consent}yes\n{refused}{call}1\nIt is kept.\n{answers}\n"));
    assert!(
        heard.contains("nothing was sent") && heard.contains("Every section is there"),
        "{heard}"
    );
    wait_until(|| !is_running(home.read("pid").trim()));
    let report = home.read("mcp-setup.md");
    for text in ["A call to notes", "It is kept.", "| `search_memory` | Search remembered facts |"]
    {
        assert!(report.contains(text), "no {text} in {report}");
    }
    assert!(!report.contains("tr0ub4dor"), "{report}");
    assert_eq!(review(&home, "mcp-setup.md")["requests"][0]["basis"], "real");
}

#[test]
fn the_trace_of_a_check_up_gives_the_status_and_leaves_nothing_to_fill_in() {
    let home = Home::new();
    let entry = json!({ "command": crate::support::BINARY, "args": ["serve", "database"] });
    home.write("config.json", json!({ "mcpServers": { "db": entry } }).to_string());
    let server = ["doctor", "--server", "db", "--config", "config.json"];
    home.ok(&[&server[..], &["--call", "list_tables", "--trace", "call.jsonl"]].concat());
    let report = home.ok(&["report", "config.json", "--flow", "call.jsonl"]);
    assert!(report.contains("No model ran"), "{report}");
    for words in ["status unknown", "what you typed", "the model picked", "that you saw"] {
        assert!(!report.contains(words), "{words}: {report}");
    }
}
