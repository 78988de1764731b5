//! The parts of each step of the mini-project.

use super::ProjectScreen;
use super::flows::ExampleKind;
use super::recorder::recordable;
use super::saving::SavedReport;
use super::servers::{Lookup, SetupSource, found_configs};
use super::steps::{CallPlan, ProjectStep};
use crate::app::tui::part::{Data, GAP, Item, List, ListKind, NoteKind, Part, Role};
use crate::app::tui::saver::where_saved;
use crate::app::tui::screen::Context;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;
use crate::base::system::shell::shell_word;
use crate::base::words::counted;
use crate::view::probe;
use crate::view::report::QUESTIONS;
use crate::view::styled::{Line, Tone};

/// A hint for each of the questions.
const HINTS: [&str; 4] = [
    "Think of something that you copy into the chat by hand, again and again.",
    "Which new client would it get? Over which transport, and in which scope?",
    "Give each a name, its arguments, and the sentence that the model would choose it by.",
    "Say what it would wrap, what would be hard, and what it must guard against. After you save, you can build it.",
];

/// The same, for a learner who has built a server.
const HINTS_AFTER_BUILDING: [&str; 4] = [
    "Answer for the server that you have built. What does it do that you did by hand before?",
    "Which client does your server get? Over which transport, and in which scope?",
    "Name the tools that you gave it. Why these, and how does a model tell them apart?",
    "You have built it. Say what was hard, what your tests caught, and what you would change.",
];

const TABS: [&str; 5] = ["servers", "diagram", "requests", "reflection", "save"];

impl ProjectStep {
    /// Its position in [`TABS`].
    fn tab(&self) -> usize {
        match self {
            Self::Source | Self::Paste => 0,
            Self::Diagram | Self::LookUp | Self::Consent(..) | Self::Probing(_) => 1,
            Self::Request(_)
            | Self::PickServerToCall(_)
            | Self::CallConsent(_)
            | Self::PickServer(_)
            | Self::Record(..) => 2,
            Self::Question(_) => 3,
            Self::Save | Self::Saved(..) => 4,
        }
    }

    /// What the learner is asked to do. Empty if the step only shows something.
    fn prompt(&self) -> String {
        let prompt = match self {
            Self::Source => "Where should your servers come from?",
            Self::Paste if IS_WEB_PAGE => "Paste your host's config, or its list of servers.",
            Self::Paste => "Run `claude mcp list` in another terminal, and paste its output here.",
            Self::Request(ExampleKind::Traced) => {
                "Which request should be traced through the seven stages?"
            }
            Self::Request(ExampleKind::CrossServer) => {
                "Which request should show two servers at work?"
            }
            Self::Question(n) => return format!("{} of 4. {}", n + 1, QUESTIONS[*n]),
            Self::Save => "Save the report.",
            Self::LookUp => "Something about your servers is still unknown. Shall we find out?",
            Self::Consent(_, plan) if plan.positions().len() == 0 => "No server can be probed.",
            Self::Consent(_, plan) => return probe::heading(plan),
            Self::Probing(_) => "Asking each server what it offers.",
            Self::PickServerToCall(call) if call.servers.is_empty() => "No server can be called.",
            Self::PickServerToCall(_) => "Which server do you want to call?",
            Self::CallConsent(_) => "This server will be started or contacted:",
            Self::PickServer(_) => "Which server do you want to record?",
            Self::Record(..) => "Record a real request.",
            Self::Diagram | Self::Saved(..) => "",
        };
        prompt.to_owned()
    }

    /// The faint text below the prompt.
    fn remark(&self, has_built: bool) -> &'static str {
        match self {
            Self::Source => "Only text is read. No server is started, and secrets are masked.",
            Self::Paste if IS_WEB_PAGE => "In Claude Code, the /mcp screen has that list.",
            Self::Paste => {
                "A config, `claude mcp get` or the /mcp screen works too, and so do several."
            }
            Self::Request(_) => "The report says whether it is real or a simulation.",
            Self::Question(n) if has_built => HINTS_AFTER_BUILDING[*n],
            Self::Question(n) => HINTS[*n],
            Self::PickServerToCall(_) => "You will see what would be started, and be asked first.",
            Self::Consent(..) | Self::CallConsent(_) => {
                "A command runs with your permissions, as when your host starts it."
            }
            Self::Probing(_) => "A server that must be downloaded first can take half a minute.",
            Self::PickServer(_) => "The recorder stands between your host and a stdio server.",
            Self::Diagram | Self::LookUp | Self::Record(..) | Self::Save | Self::Saved(..) => "",
        }
    }
}

impl ProjectScreen {
    pub(super) fn all_parts(&self, context: &Context) -> Vec<Part<'_>> {
        let title = Line::of("Mini-project  ", Tone::Faint).with("Your own setup", Tone::Heading);
        let mut parts =
            vec![Part::title(title, Line::default()), Part::steps(&TABS, self.step.tab()), GAP];
        let prompt = self.step.prompt();
        parts.extend(Part::prose(&prompt, Tone::Strong));
        let has_built = self.stage_to_build(context).is_none();
        parts.extend(Part::prose(self.step.remark(has_built), Tone::Faint));
        if !prompt.is_empty() {
            parts.push(GAP);
        }
        parts.push(Part::pane(Role::Main, self.steps_taken, self.body(context)));
        if let ProjectStep::Record(_, guide) = &self.step {
            parts.push(Part::Summary(guide.status()));
        }
        parts
    }

    fn body(&self, context: &Context) -> Vec<Part<'_>> {
        let menu = |items| vec![Part::List(List::new(ListKind::Menu, items, self.selected))];
        match &self.step {
            ProjectStep::Source => {
                let mut parts = Vec::new();
                if !self.sources.no_servers.is_empty() {
                    let lines = self.sources.no_servers.iter().map(Line::plain).collect();
                    parts.extend([Part::Note(NoteKind::Warning, lines), Part::Space]);
                }
                let sources = self.sources.sources().into_iter();
                parts.extend(menu(sources.map(|source| source_item(source, context)).collect()));
                parts
            }
            ProjectStep::Paste => self.paste_summary(context),
            ProjectStep::Diagram => {
                let warning = |text| Part::Note(NoteKind::Warning, vec![Line::plain(text)]);
                let mut parts: Vec<Part<'_>> =
                    self.servers.setup.warnings.iter().map(warning).collect();
                parts.push(Part::Data(Data::Setup(&self.servers.setup)));
                parts
            }
            ProjectStep::LookUp => {
                let lookups = self.servers.lookups(context).into_iter();
                menu(lookups.map(|lookup| lookup_item(lookup, context)).collect())
            }
            // Nothing of a command is cut off, since it is what the learner agrees to.
            ProjectStep::Consent(_, plan) => {
                let lines = [probe::planned(plan), vec![Line::default()], probe::skipped(plan)];
                lines.concat().into_iter().map(Part::line).collect()
            }
            ProjectStep::Probing(probe) => probe.lines().into_iter().map(Part::Summary).collect(),
            ProjectStep::Request(_) => menu(
                self.flows.iter().map(|it| Item::named(&it.title).with_remark(it.label)).collect(),
            ),
            ProjectStep::PickServerToCall(call) => self.servers_to_call(call),
            ProjectStep::CallConsent(call) => {
                let mut parts: Vec<Part<'_>> =
                    probe::planned(&call.plan).into_iter().map(Part::line).collect();
                let next = "Then you pick one of its tools, as a model would. The tool really runs, \
                            but only when you allow the call. The server is ended afterwards.";
                parts.push(GAP);
                parts.extend(Part::prose(next, Tone::Plain));
                parts
            }
            ProjectStep::PickServer(_) => {
                let servers = recordable(&self.servers.setup).into_iter();
                menu(servers.map(|server| item(&server.name, &[&server.target])).collect())
            }
            ProjectStep::Record(_, guide) => guide.parts(),
            ProjectStep::Question(n) => vec![self.answers[*n].part()],
            ProjectStep::Save => {
                let mut parts = self.saver.parts(context);
                if matches!(self.earlier_report(context), Ok(Some(_))) {
                    let note =
                        "That is a report. Saving brings it up to date, and keeps what you wrote.";
                    parts.extend(Part::prose(note, Tone::Good));
                }
                parts
            }
            ProjectStep::Saved(report) => self.saved_parts(report, context),
        }
    }

    /// The menu, and below it the reason for each server that is not in it.
    fn servers_to_call(&self, call: &CallPlan) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        if !call.servers.is_empty() {
            let items = call.servers.iter().map(|it| item(&it.name, &[&it.target])).collect();
            parts.extend([Part::List(List::new(ListKind::Menu, items, self.selected)), GAP]);
        }
        for server in &call.plan.skipped {
            let text = format!("○ {} cannot be called: {}", server.name, server.reason);
            parts.push(Part::line(Line::of(text, Tone::Faint)));
        }
        parts
    }

    fn paste_summary(&self, context: &Context) -> Vec<Part<'_>> {
        if self.pasted.is_empty() {
            return vec![
                Part::line(Line::of("  Nothing has been pasted yet.", Tone::Faint)),
                Part::Paste,
            ];
        }
        let count = Line::of("  ✔ ", Tone::Good)
            .with(counted(self.pasted.trim().lines().count(), "line"), Tone::Strong)
            .with(", hidden to protect any secrets.", Tone::Plain);
        let again = if context.is_plain {
            "A new paste replaces it."
        } else if IS_WEB_PAGE {
            "Another paste is added to it."
        } else {
            "Backspace starts again."
        };
        vec![Part::line(count), Part::line(Line::of(again, Tone::Faint).indent(4)), Part::Paste]
    }

    fn saved_parts(&self, report: &SavedReport, context: &Context) -> Vec<Part<'_>> {
        let SavedReport { path, update, verdict } = report;
        let (verb, place) = where_saved(path);
        let mut parts =
            vec![Part::labelled(Line::of(format!("{verb} "), Tone::Strong), Line::plain(place))];
        parts.extend(Part::prose(update.as_deref().unwrap_or_default(), Tone::Faint));
        parts.push(GAP);
        parts.extend(Part::verdict(
            if verdict.right { NoteKind::Right } else { NoteKind::Warning },
            verdict,
        ));
        parts.push(GAP);
        if IS_WEB_PAGE {
            let how = "To change an answer, go back to its question and save the report again.";
            parts.extend(Part::prose(how, Tone::Plain));
            return parts;
        }

        let name = shell_word(path.file_name().unwrap_or_default());
        let command =
            Line::of(context.course.command(&format!("check {} {name}", self.id)), Tone::Code);
        parts.extend(Part::prose("After editing the file, check it with:", Tone::Plain));
        parts.extend([Part::code(vec![command]), GAP]);
        let ending = if self.stage_to_build(context).is_some() {
            "The last question asked whether you could build that server. Press p to find out: \
             the workshop leads you from its first tool to a package."
        } else {
            "You have built a server of your own, and tested it. To keep it working as it grows, \
             run `mcplings test --watch` in its folder."
        };
        parts.extend(Part::prose(&own_command::in_prose(ending), Tone::Plain));
        parts
    }
}

fn source_item(source: SetupSource, context: &Context) -> Item {
    match source {
        SetupSource::Paste if IS_WEB_PAGE => {
            item("Paste your own servers", &["From your host's config, or its list of servers."])
        }
        SetupSource::Paste => {
            item("Paste the output of claude mcp list", &["It has each server's status."])
        }
        SetupSource::FoundConfig => item("Use the config that was found", &config_paths(context)),
        SetupSource::Sample => {
            item("Borrow a sample setup", &["For practice, or if you have no host yet."])
        }
        SetupSource::Nowhere => {
            item("Go on with no servers", &["The report will say that you have none."])
        }
    }
}

fn lookup_item(lookup: Lookup, context: &Context) -> Item {
    match lookup {
        Lookup::AddConfigs => {
            item("Read your config files, for the scopes", &config_paths(context))
        }
        Lookup::Probe => {
            let remark = "You will see what would be started, and be asked first.";
            item("Probe the servers, for their tools", &[remark])
        }
        Lookup::Skip => item("Go on without", &["The report will say what is unknown."]),
    }
}

fn item(title: &str, details: &[impl AsRef<str>]) -> Item {
    let details = details.iter().map(|detail| Line::of(detail, Tone::Faint)).collect();
    Item { details, ..Item::named(title) }
}

/// The paths of the first three config files, or a sentence that says there is none.
fn config_paths(context: &Context) -> Vec<String> {
    let paths = found_configs(context).into_iter();
    let mut found: Vec<String> = paths.take(3).map(|path| path.display().to_string()).collect();
    if found.is_empty() {
        found.push("There is none for this folder or this user.".to_owned());
    }
    found
}
