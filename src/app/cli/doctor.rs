//! `mcplings doctor`: names what is wrong with a real server.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::login::{LoginArgs, print_address};
use super::{Console, Exit, TextOrJson};
use crate::base::output::FileKind;
use crate::base::system::process::InheritedEnv;
use crate::base::system::signals;
use crate::base::system::threads::real_runtime;
use crate::base::words::counted;
use crate::diagnosis::{Finding, Severity};
use crate::live::doctor::{
    self, Check, CheckStatus, Cure, DoctorReport, Plan, PlannedCall, Try, TryResults,
};
use crate::live::{Target, configured};
use crate::mcp::protocol::Revision;
use crate::mcp::trace::{self, Masker, Outcome};
use crate::setup::new_entry::EntryTarget;
use crate::view::styled::{Line, Tone, paragraph};
use crate::view::{cure, findings};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  mcplings doctor -- python3 my_server.py
  mcplings doctor --server notes
  mcplings doctor --call echo --args '{"text":"hi"}' -- node server.js
  mcplings doctor --login --trace sign-in.jsonl https://example.com/mcp
  mcplings doctor --header "X-API-Key: $KEY" https://example.com/mcp

Exit status: 0 no error found, 1 an error found, 2 wrong usage."#)]
#[command(override_usage = "mcplings doctor [OPTIONS] <URL | --server NAME | -- CMD...>")]
#[command(group = clap::ArgGroup::new("server").required(true).args(["url", "command", "name"]))]
pub struct DoctorArgs {
    /// The server's Streamable HTTP endpoint
    url: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
    /// Start this configured server as its host would
    #[arg(long = "server", value_name = "NAME", conflicts_with = "header")]
    name: Option<String>,
    /// The config file that has --server [default: those of every host]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command"])]
    config: Option<PathBuf>,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Call this tool once. No other is ever called
    #[arg(long, value_name = "TOOL")]
    call: Option<String>,
    /// The arguments for --call, as a JSON object
    #[arg(long, value_name = "JSON", requires = "call")]
    args: Option<String>,
    /// Also try the protocol's edge cases, and start it as a desktop host would
    #[arg(long)]
    thorough: bool,
    /// Launch it as given, and try no variation after a failure
    #[arg(long)]
    once: bool,
    /// Offer this revision, and do not ask which the server speaks
    #[arg(long, value_name = "REV")]
    protocol: Option<Revision>,
    /// An HTTP header to send, as "Name: value"
    #[arg(long, value_name = "H", conflicts_with = "command")]
    header: Vec<String>,
    #[command(flatten)]
    login: LoginArgs,
    /// Save the exchange, for `mcplings play`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// What to print [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| (0.01..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, above 0 and up to a day")
}

pub fn run(args: DoctorArgs, console: &Console) -> Result<Exit> {
    let format = console.format(args.format)?.unwrap_or_default();
    let trace_file = args.trace.as_deref().map(|path| console.output_file(path, FileKind::Trace));
    if let Some(file) = trace_file {
        file.check()?;
    }
    let mut secrets = Masker::default();
    let mut entry = None;
    let mut mistake = None;
    let target = if let Some(name) = &args.name {
        let server = configured::find(name, args.config.as_deref(), &std::env::current_dir()?)?;
        for remark in &server.remarks {
            console.remark(&paragraph(remark, Tone::Faint, console.columns()));
        }
        secrets = server.masker;
        entry = Some(server.entry);
        mistake = server.mistake;
        server.target
    } else if let Some(url) = &args.url {
        Target::url(url, &args.header)?
    } else {
        Target::command(&args.command)
    };
    let target = args.login.apply(target, args.timeout, print_address)?;
    let arguments: serde_json::Map<String, Value> =
        serde_json::from_str(args.args.as_deref().unwrap_or("{}")).map_err(|error| {
            anyhow::anyhow!(
                r#"--args must be a JSON object, such as '{{"text": "hi"}}'; the mistake is at column {}"#,
                error.column()
            )
        })?;
    let call = args.call.map(|tool| PlannedCall { tool, arguments: Value::Object(arguments) });
    let plan = Plan {
        name: args.name.unwrap_or_else(|| target.name()),
        target,
        timeout: args.timeout,
        revision: args.protocol.unwrap_or(Revision::NEWEST),
        call,
        thorough: args.thorough,
        may_vary: !args.once,
        entry,
        secrets,
    };

    signals::on_termination(|| {})?;
    let columns = console.columns();
    let report = real_runtime()?.block_on(doctor::examine(&plan, &|check| {
        console.remark(&[checklist_line(&check).clip(columns)])
    }));
    if let Some(mistake) = mistake
        && report.tried.cure.is_none()
        && !report.has_cause(mistake.id)
    {
        console.remark(&paragraph(&mistake.advice(), Tone::Faint, columns));
    }
    match format {
        TextOrJson::Json => console.print_json(&as_json(&report))?,
        TextOrJson::Text => console.print_lines(&as_text(&report, columns))?,
    }
    let exit = if count(&report, Severity::Error) > 0 { Exit::AtFault } else { Exit::Fine };
    let has_shell_environment =
        matches!(&plan.target, Target::Command(command) if command.inherits != InheritedEnv::Bare);
    let is_plain_command = has_shell_environment && !args.thorough && !args.once;
    if matches!((exit, format), (Exit::Fine, TextOrJson::Text)) && is_plain_command {
        let hint = "Does it fail in a host? Add `--thorough` to start it as a desktop host would.";
        console.print_lines(&paragraph(hint, Tone::Faint, columns))?;
    }
    if let Some(file) = trace_file {
        file.write(trace::file::write(&report.into_masked_trace()).as_bytes())?;
    }
    Ok(exit)
}

fn count(report: &DoctorReport, severity: Severity) -> usize {
    report.findings.iter().filter(|finding| finding.severity() == severity).count()
}

fn checklist_line(check: &Check) -> Line {
    let (sign, detail_tone) = match check.status {
        CheckStatus::Passed => (Line::of("✔", Tone::Good), Tone::Plain),
        CheckStatus::Failed => (Line::of("✘", Tone::Bad), Tone::Plain),
        CheckStatus::NotApplicable => (Line::of("○", Tone::Faint), Tone::Faint),
    };
    let detail = if check.step == "try" {
        Line::prose(&check.detail, detail_tone)
    } else {
        Line::of(&check.detail, detail_tone)
    };
    sign.with(format!(" {:<11}", check.step), Tone::Strong).then(&detail)
}

fn as_json(report: &DoctorReport) -> Value {
    let tools: Vec<&Value> =
        report.lists.tools.iter().flatten().map(|tool| &tool["name"]).collect();
    let call =
        report.call.as_ref().map(|call| json!({ "outcome": call.outcome, "text": call.text }));
    let findings: Vec<Value> = report.findings.iter().map(finding_as_json).collect();
    let templates: Vec<&Value> =
        report.lists.templates.iter().flatten().map(|template| &template["uriTemplate"]).collect();
    // A server that `--thorough` has seen work with no change needs no cure.
    let cure = report.tried.cure.as_ref().filter(|_| !report.tried.tries.is_empty());
    json!({
        "protocol": report.protocol,
        "tools": tools,
        "templates": templates,
        "estimated_tokens": report.size.map(|size| size.0),
        "call": call,
        "findings": findings,
        "cure": cure.map(cure_as_json),
        "tries": Vec::from_iter(report.tried.tries.iter().map(try_as_json)),
    })
}

fn cure_as_json(cure: &Cure) -> Value {
    let mut json = match &cure.target {
        EntryTarget::Command { words, folder, env } => {
            json!({ "command": words, "cwd": folder, "env": env })
        }
        EntryTarget::Url { url, headers } => json!({ "url": url, "headers": headers }),
    };
    json["summary"] = json!(cure.headline);
    json["timeout"] = json!(cure.timeout.map(|timeout| timeout.as_secs_f64().ceil() as u64));
    json["protocol"] = json!(cure.revision);
    json["entry"] = json!(cure.entry.as_ref().map(|entry| &entry.text));
    json
}

fn try_as_json(one: &Try) -> Value {
    json!({ "change": one.kind, "summary": one.description, "outcome": one.outcome })
}

fn finding_as_json(finding: &Finding) -> Value {
    json!({
        "rule": finding.rule.id,
        "severity": finding.severity(),
        "cause": finding.cause.as_ref().map(|cause| cause.id),
        "layer": finding.layer(),
        "phase": finding.phase,
        "summary": finding.summary(),
        "evidence": finding.evidence_with_place(),
        "fix": finding.fix(),
        "lesson": finding.lesson(),
    })
}

fn as_text(report: &DoctorReport, columns: usize) -> Vec<Line> {
    let mut lines = vec![Line::default()];
    if let Some(call) = &report.call
        && call.is_usable()
    {
        for line in call.text.lines().take(10) {
            let start: String = line.chars().take(columns).collect();
            lines.push(Line::of("▌ ", Tone::Faint).with(start, Tone::Plain).clip(columns));
        }
        lines.push(Line::default());
    }
    if let Some(size) = report.size.filter(|size| size.0 > 0) {
        let cost =
            format!("Its tools and instructions add {size} to the model's input (an estimate).");
        lines.extend(paragraph(&cost, Tone::Plain, columns));
        lines.push(Line::default());
    }
    let TryResults { cure, tries, .. } = &report.tried;
    if let Some(cure) = cure {
        lines.extend(cure::command(cure, columns));
        lines.extend(cure::entry(cure, columns));
    }
    for finding in &report.findings {
        lines.extend(findings::card(finding, columns));
        lines.push(Line::default());
    }
    lines.extend(cure::other_tries(tries, cure.is_some(), columns));
    let has_tool_failed = report.call.as_ref().is_some_and(|call| call.outcome != Outcome::Ok);
    lines.push(match (count(report, Severity::Error), count(report, Severity::Warning)) {
        (0, 0) if has_tool_failed => {
            Line::of("The protocol works, but the tool reported a failure.", Tone::Warn)
        }
        (0, 0) => Line::of("✔ No error and no warning.", Tone::Good),
        (errors @ 1.., _) if cure.is_some() => {
            let text = format!(
                "Without the cure, it has {}. The cure at the top works.",
                counted(errors, "error")
            );
            Line::of(text, Tone::Bad)
        }
        (errors, warnings) => Line::of(
            format!("{}, {}.", counted(errors, "error"), counted(warnings, "warning")),
            if errors > 0 { Tone::Bad } else { Tone::Warn },
        ),
    });
    lines
}
