//! Bringing a report up to date, which must keep all that was written in it.

use serde_json::json;

use super::{home, recording, review};
use crate::support::{as_saved, fixture};

#[test]
fn an_untouched_report_that_is_brought_up_to_date_equals_a_new_one() {
    let home = home();
    let old_list = "gone: gone-mcp - ✘ Failed to connect — ENOENT\nweb: https://a.example/mcp (HTTP) - \
        ! Needs authentication\ndatabase: db - ⏸ Pending approval\nbroken: row - ✔\n";
    home.write("old.txt", old_list);
    let without_id = |report: String| report.split("makeFields(\"").next().unwrap().to_owned();
    for (file, format) in [("setup.md", "markdown"), ("setup.html", "html")] {
        let old_flows = [vec![], vec!["--flow".to_owned(), recording()]];
        for old_flow in old_flows {
            let mut first = vec!["report", "old.txt", "-o", file, "--force"];
            first.extend(old_flow.iter().map(String::as_str));
            home.ok(&first);
            let again = ["report", "list.txt", "--flow", "readme-to-issue", "--format", format];
            let new = without_id(home.ok(&again));
            for _ in 0..2 {
                home.ok(&[&again[..], &["-o", file]].concat());
                assert_eq!(without_id(home.read(file)), new);
            }
        }
    }
}

#[test]
fn an_update_keeps_all_that_was_written_in_an_earlier_versions_report() {
    let home = home();
    home.write("new.txt", "notes: node v2.js - ✔ Connected\nmail: mail-mcp - ✔ Connected\n");
    for (file, code) in
        [("setup.md", r"Vec\<String\> & co."), ("setup.html", "Vec&lt;String&gt; &amp; co.")]
    {
        let old = std::fs::read_to_string(fixture(&format!("reports-v1/{file}"))).unwrap();
        for saved in as_saved(&old) {
            home.write(file, saved);
            for flow in [&[][..], &["--flow", "count-lines"], &["--flow", "simple-request"]] {
                home.ok(&[&["report", "new.txt", "-o", file], flow].concat());
                let new = home.read(file);
                let written = [
                    "By Ann Lee",
                    "I wrote this one myself",
                    "shopping",
                    "Add milk to my list",
                    code,
                    "A second paragraph.",
                    "Beside notes.",
                    "The manual.",
                ];
                for text in written {
                    assert_eq!(new.matches(text).count(), 1, "{text} in {new}");
                }
                assert!(new.contains("mail-mcp") && new.contains("v2.js"));
                // Nothing tells which words of such a report are ours, so none is taken out.
                let body = old.split("<body>").last().unwrap();
                for line in body.lines().filter(|line| !line.contains("(fill in")) {
                    assert!(new.contains(line) || line.contains("ervers"), "{line} in {new}");
                }
            }
            assert_eq!(review(&home, file)["unknown_scopes"], json!(["mail"]));
        }
    }
}

#[test]
fn what_was_written_about_a_recording_stays_in_its_row_and_the_old_file_is_kept() {
    let home = home();
    let command = ["report", "list.txt", "--flow", &recording(), "-o", "setup.md"];
    home.ok(&command);
    let answered =
        home.read("setup.md").replace("(fill in: what you typed, if you know)", "How many?");
    home.write("setup.md", &answered);
    home.ok(&command);
    assert_eq!(home.read("setup.md"), answered);
    home.ok(&["report", "list.txt", "--flow", "count-lines", "-o", "setup.md"]);
    let updated = home.read("setup.md");
    let (new, earlier) = updated.split_once("<!-- mcplings earlier -->").unwrap();
    assert!(new.contains("main.py") && !new.contains("How many?"));
    assert!(
        earlier.contains("| 1 ask | User → Host | Inferred: it is not on the wire. How many? |")
    );
    let blanks = review(&home, "setup.md")["blanks"].to_string();
    assert!(!blanks.contains("A traced request"), "{blanks}");
    assert_eq!(home.read("data/report-before-update.md"), answered);
}

#[test]
fn an_update_keeps_every_edit_to_the_byte_and_renews_the_rest() {
    let home = home();
    home.write("new.txt", "notes: node v2.js - ✔ Connected\nmail: mail-mcp - ✔ Connected\n");
    let markdown = [
        ("| unknown |", "| unknown, [IT](https://it.example) has it | one more cell |"),
        ("- Tools: unknown", "- Tools: unknown\n  - a **nested** remark"),
        ("## Diagram\n", "## Diagram\n\n![mine](shot.png)\n\n[it]: https://it.example\n"),
        ("flowchart LR", "flowchart LR\n  %% my remark"),
        ("(fill in: your answer)", "1. one\n2. two\n\n| a |\n|---|\n| b |\n\n    indented"),
    ];
    let html = [
        ("<td>unknown</td>", "<td><a href=\"it.html\">unknown</a></td>"),
        ("<li>Tools: unknown", "<li>Tools: unknown <img src='shot.png'>"),
        (
            "<h2>Diagram</h2>",
            "<h2>Diagram</h2>\n<ol><li>mine</ol><!-- a note --><script>x()</script>",
        ),
        ("</head>", "<style>h1 { color: teal }</style></head>"),
    ];
    for (file, edits) in [("a.md", &markdown[..]), ("a.html", &html[..])] {
        for line_end in ["\n", "\r\n"] {
            home.ok(&["report", "list.txt", "-o", file, "--force"]);
            let mut edited = home.read(file);
            for (was, now) in edits {
                assert!(edited.contains(was), "{was}");
                edited = edited.replacen(was, now, 1);
            }
            let edited = edited.replace('\n', line_end);
            home.write(file, &edited);
            home.ok(&["report", "list.txt", "-o", file]);
            assert_eq!(home.read(file), edited);

            home.ok(&["report", "new.txt", "--flow", "count-lines", "-o", file]);
            let updated = home.read(file);
            for (_, now) in edits {
                assert_eq!(updated.matches(&now.replace('\n', line_end)).count(), 1, "{now}");
            }
            assert_eq!(review(&home, file)["unknown_scopes"], json!(["notes", "mail"]));
            home.ok(&["report", "new.txt", "--flow", "count-lines", "-o", file]);
            assert_eq!(home.read(file), updated);
        }
    }
}

#[test]
fn tools_are_kept_for_the_same_command_only_and_an_edit_of_them_outlasts_a_new_list() {
    let home = home();
    home.write("list.txt", "db: mcplings serve database - ✔ Connected\n");
    let with_tools = ["report", "list.txt", "--flow", &recording(), "-o", "a.md"];
    home.ok(&with_tools);
    home.write("a.md", home.read("a.md").replace("| Count the rows in a table |", "| My words |"));
    home.ok(&["report", "list.txt", "-o", "a.md"]);
    assert!(!home.read("a.md").contains("mcplings earlier"));
    home.ok(&with_tools);
    assert!(home.read("a.md").contains("| My words |"));

    home.write("list.txt", "db: other-db - ✔ Connected\n");
    home.ok(&["report", "list.txt", "-o", "a.md"]);
    assert_eq!(review(&home, "a.md")["unknown_tools"], json!(["db"]));
    assert!(home.read("a.md").contains("| My words |"));
}

#[test]
fn an_update_takes_out_the_drawings_of_an_older_report_unless_they_were_edited() {
    let home = home();
    let old = |file| std::fs::read_to_string(fixture(&format!("reports-with-overview/{file}")));
    for file in ["setup.md", "setup.html", "marked.md", "marked.html"] {
        let drawing = if file.ends_with("md") { "flowchart LR" } else { "<figure" };
        home.write(file, old(file).unwrap());
        assert!(!home.exits(1, &["check", "mini-project", file]).contains("Diagram:"));
        home.ok(&["report", "list.txt", "-o", file]);
        let updated = home.read(file);
        assert_eq!(updated.matches(drawing).count(), 1);
        assert!(!updated.contains("```text") && !updated.contains("Overview"), "{updated}");
    }
    let edited = old("marked.md")
        .unwrap()
        .replace("## Inventory", "- my own list\n\n## Inventory")
        .replacen("```text", "```text\nmy remark", 1);
    home.write("setup.md", edited);
    home.ok(&["report", "list.txt", "-o", "setup.md"]);
    let updated = home.read("setup.md");
    assert!(updated.contains("- my own list") && updated.contains("my remark"));
    assert_eq!(updated.matches("```text").count(), 1);
    home.ok(&["report", "list.txt", "-o", "setup.md"]);
    assert_eq!(home.read("setup.md"), updated);
}
