//! With no known cause, a real server's own words are the headline.

use super::*;
use crate::diagnosis::{Finding, causes};
use crate::mcp::trace::{Fact, Facts};

/// The first finding for a real server that gets `initialize`, and then does what `lines` say.
fn first_finding(start: &str, lines: &str) -> Finding {
    let text = format!("case a\n{start}\ninclude an initialize request\n{lines}\nreal");
    let mut builder = TraceBuilder::default();
    builder.add_case(&parse_cases("", &text)[0], &read_cases());
    findings(&builder.events, &analyze(&builder.events, Revision::default())).remove(0)
}

#[test]
fn an_exception_is_the_headline_and_its_line_is_the_fix() {
    let finding = first_finding(
        "launch python server.py",
        "stderr Traceback (most recent call last):\n\
         stderr   File \"/srv/server.py\", line 9, in <module>\n\
         stderr     load(password=\"hunter2hunter2\")\n\
         stderr ValueError: bad region\nexit 1",
    );
    assert_eq!(finding.summary(), "ValueError: bad region (server.py, line 9)");
    assert!(finding.fix().starts_with("Start at line 9 of `server.py`"));
    let evidence = finding.evidence_with_place();
    assert!(
        evidence.contains("\nwhere: /srv/server.py, line 9\ncode: load(password="),
        "{evidence}"
    );
    assert!(!evidence.contains("hunter2"), "{evidence}");
}

#[test]
fn a_log_or_a_refusal_is_quoted() {
    let refusal = r#"< {"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"No tenant"}}"#;
    for (lines, headline) in [
        ("stderr Your trial is over\nexit 1", "The server ends, and says: Your trial is over"),
        (refusal, "The server refuses a request, and says: No tenant"),
        ("exit 1", "The server ends before it has answered anything"),
    ] {
        assert_eq!(first_finding("launch notes", lines).summary(), headline);
    }
}

#[test]
fn a_server_that_is_quoted_is_not_to_be_run_again_for_its_words() {
    let fix = first_finding("launch notes", "stderr Your trial is over\nexit 1").fix();
    assert!(fix.contains("README") && !fix.contains("terminal"), "{fix}");
}

#[test]
fn an_http_body_is_quoted_if_it_says_more_than_its_status() {
    for (line, headline) in [
        (r#"http 402 {"detail":"Top up"}"#, "The server answers HTTP 402, and says: Top up"),
        ("http 500 No tenant", "The server fails with HTTP 500. It says: No tenant"),
        ("http 500 Internal Server Error", "The server fails with HTTP 500"),
        (
            "http 500 <pre>Error: no<br> &nbsp; &nbsp;at a (/srv/a.js:3:1)</pre>",
            "The server fails with HTTP 500. It says: Error: no (a.js, line 3)",
        ),
    ] {
        assert_eq!(first_finding("connect http://127.0.0.1:1/mcp", line).summary(), headline);
    }
}

#[test]
fn the_fix_for_an_exception_in_a_python_tool_names_the_error_to_raise() {
    let reply = r#"< {"jsonrpc":"2.0","id":3,"result":{"content":[],"isError":true}}"#;
    let python = "stderr Traceback (most recent call last):\n\
        stderr   File \"server.py\", line 9, in add\nstderr KeyError: 'a'";
    let node = "stderr TypeError: a is undefined\nstderr     at add (server.js:9:3)";
    for (log, is_named) in [(python, true), (node, false)] {
        let text = format!("case a\ninclude a pending call\n{log}\n{reply}\nreal");
        let mut builder = TraceBuilder::default();
        builder.add_case(&parse_cases("", &text)[0], &read_cases());
        let found = findings(&builder.events, &analyze(&builder.events, Revision::default()));
        assert_eq!(found.iter().any(|it| it.fix().contains("`ToolError`")), is_named, "{log}");
    }
}

#[test]
fn a_try_at_another_path_keeps_what_is_known_of_the_old_one() {
    let mut finding = first_finding("connect http://127.0.0.1:1/sse", "http 404 Not Found");
    let entry = causes::with_id("http-old-sse-beside-new");
    finding.cause = entry.unwrap().for_example();
    let mut facts = Facts::default();
    facts.add(Fact::McpAt, "https://notes.example/mcp");
    finding.set_proved_cause(causes::CureKind::OtherPath, facts, "It works.");
    assert!(finding.summary().contains("HTTP+SSE") && finding.fix().starts_with("It works."));
}
