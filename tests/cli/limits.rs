//! The limits of `docs/limits.md`, awkward ends, and what every command has in common.

use serde_json::json;

use crate::support::{Home, fixture};

const HEADER: &str = "{\"format\":\"mcplings-trace\",\"version\":1}\n";

#[test]
fn past_a_limit_comes_a_refusal_that_names_it() {
    let nested = "[".repeat(200_000);
    let steps = format!(
        "version = 1\ntitle = 'x'\n[[server]]\nname = 'memory'\n{}",
        "[[step]]\nask = 'x'\n".repeat(1001)
    );
    let servers: serde_json::Map<_, _> =
        (0..5000).map(|n| (format!("s{n}"), json!({ "command": "x" }))).collect();
    let long_row = format!("s: npx {}- ✔ Connected\n", "word ".repeat(1000));
    let long_rows = format!("s: npx {}- ✔ Connected\n", "word ".repeat(50_000)).repeat(17);
    let cases: [(&[&str], String, i32, &str); 12] = [
        (&["diagram"], long_rows, 2, "limit of 4 MiB"),
        (&["check", "email-schema", "-"], " ".repeat((1 << 20) + 1), 2, "limit of 1 MiB"),
        (&["check", "email-schema", "-"], nested.clone(), 1, "128"),
        (&["diagram"], "y\n".repeat((32 << 20) + 1), 2, "limit of 64 MiB"),
        (&["diagram"], "y\n".repeat(4_000_001), 2, "limit of 4,000,000 lines"),
        (&["diagram"], json!({ "mcpServers": servers }).to_string(), 2, "limit of 1,000 servers"),
        (&["diagram"], format!("{{\"mcpServers\": {nested}"), 2, "limit of 128"),
        (&["play", "-"], steps, 2, "at most 1000 steps"),
        (&["play", "-"], format!("{HEADER}{{\"state\":{nested}\n{{}}"), 2, "recursion limit"),
        (&["serve", "memory"], "x".repeat((16 << 20) + 1) + "\n", 0, "16 MiB"),
        (&["serve", "memory"], format!("[{}1]\n", "1,".repeat(1_000_000)), 0, "1,000,000"),
        (&["diagram", "--probe", "--yes"], long_row, 0, "limit of 1,000 words"),
    ];
    for (args, input, status, words) in cases {
        let (got, out, err) = Home::new().run(args, input);
        assert!(
            got == status && (out.clone() + &err).contains(words),
            "{args:?}, {words}: {got} {out}{err}"
        );
    }
}

#[test]
fn a_schema_that_refers_to_itself_is_just_a_wrong_answer() {
    let (status, out, _) =
        Home::new().run(&["check", "email-schema", "-"], r##"{"type": "object", "$ref": "#"}"##);
    assert!(status == 1 && out.contains('✘'), "{out}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let home = Home::new();
    assert!(
        home.exits(2, &["play", "lifecycle", "--format", "html", "-o", "/dev/full"])
            .contains("No space left")
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = home.command().args(["play", "lifecycle"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_version_1_course_still_opens() {
    let report = Home::new().ok(&["validate", fixture("v1/course").to_str().unwrap()]);
    assert!(report.contains("1 lesson, 1 exercise, 1 scenario checked: 0 problems"), "{report}");
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let home = Home::new();
    let help = home.ok(&["--help"]);
    let script = home.ok(&["completions", "fish"]);
    let rows =
        help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with(' '));
    let commands: Vec<&str> = rows.filter_map(|row| row.split_whitespace().next()).collect();
    assert!(commands.contains(&"play"), "{help}");
    for command in commands {
        let help = home.ok(&[command, "--help"]);
        assert_eq!(home.ok(&["help", command]), help);
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("mcplings {command}"))
                && script.contains(command),
            "{help}"
        );
    }
    assert_eq!(home.ok(&["--version"]), format!("mcplings {}\n", env!("CARGO_PKG_VERSION")));
}

/// A limit of zero on file sizes makes every write fail, as a full disk does.
#[cfg(unix)]
#[test]
fn progress_stays_whole_when_nothing_can_be_written() {
    let home = Home::new();
    home.ok(&["exercise", "email-schema", "--hint"]);
    let before = home.read("data/progress.json");
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" exercise email-schema --hint";
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, crate::support::BINARY])
        .env("HOME", home.path())
        .env("MCPLINGS_HOME", home.path().join("data"));
    let output = shell.output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("not being saved"),
        "{output:?}"
    );
    assert_eq!(home.read("data/progress.json"), before);
}

/// `doctor`'s status and text for a stateless server that runs `on_call` for each call, with the
/// request's id in `$id`.
#[cfg(unix)]
fn examine_call(on_call: &str) -> (i32, String) {
    let script = r#"
        reply() { printf '{"jsonrpc":"2.0","id":%s,"result":{%s}}\n' "$id" "$1"; }
        done='"resultType":"complete","ttlMs":0,"cacheScope":"public"'
        id=0
        while read -r line; do
            id=$((id + 1))
            case $line in
            *server/discover*) reply "$done"',"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}';;
            *tools/list*) reply "$done"',"tools":[{"name":"go","inputSchema":{"type":"object"}}]';;
            *tools/call*) eval "$0";;
            esac
        done"#;
    let args = ["doctor", "--call", "go", "--", "sh", "-c", script, on_call];
    let (status, out, _) = Home::new().run(&args, "");
    (status, out.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[cfg(unix)]
#[test]
fn a_call_works_up_to_each_limit_and_past_it_fails_with_its_name() {
    let answer = r#"reply "$done"',"content":[{"type":"text","text":"ok"}]'"#;
    let note = r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#;
    let flood = |lines: usize| format!("yes '{note}' | head -n {lines}; {answer}");
    let ask = r#"reply '"resultType":"input_required","requestState":"x"'"#;
    let rounds =
        |count: usize| format!("if [ $((id - 2)) -le {count} ]; then {ask}; else {answer}; fi");
    let digits = r#"printf '['; yes 1, | head -n 1000000 | tr -d '\n'; echo '1]'"#;
    let refusal = r#"echo '{"jsonrpc":"2.0","id":3,"error":{"code":-32602,"message":"no"}}'"#;
    for (on_call, status, words) in [
        (flood(10_000), 0, "No error"),
        (flood(10_001), 1, "limit of 10,000"),
        (rounds(10), 0, "No error"),
        (rounds(11), 1, "limit of 10 rounds"),
        (digits.to_owned(), 1, "1,000,000 JSON values"),
        (refusal.to_owned(), 1, "✘ The server answers with an error: no rule request-refused"),
    ] {
        let (got, text) = examine_call(&on_call);
        assert!(got == status && text.contains(words), "{on_call}: {got} {text}");
    }
}

#[cfg(unix)]
#[test]
fn a_refused_call_has_one_finding_which_is_its_cause() {
    let error = r#"{"code":-32602,"message":"Invalid tools/call result"}"#;
    let (status, text) =
        examine_call(&format!(r#"echo '{{"jsonrpc":"2.0","id":3,"error":{error}}}'"#));
    assert!(status == 1 && text.contains("✘ The tool's handler returns a result"), "{text}");
    assert_eq!(text.matches("Invalid tools/call result").count(), 1, "{text}");
}

#[cfg(unix)]
#[test]
fn a_failed_connection_that_no_rule_explains_is_an_error() {
    let args = ["doctor", "--protocol", "2025-11-25", "--", "sh", "-c", "exec sleep 600 > log"];
    let text = Home::new().exits(1, &args);
    assert!(text.contains("step-failed") && text.contains("redirected its stdout"), "{text}");
}
