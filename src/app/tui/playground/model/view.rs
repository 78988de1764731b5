//! The parts of each step of being the model.

use serde_json::Value;

use super::{ArgumentForm, FieldEditor, ModelScreen, ModelStep};
use crate::app::tui::keys::Action;
use crate::app::tui::part::{Data, Field, GAP, Item, List, ListKind, NoteKind, Part, Role};
use crate::app::tui::playground::{news, title, trouble, waiting};
use crate::app::tui::screen::Context;
use crate::base::redact::names_a_secret;
use crate::course::playground::{EXAMPLE_REQUESTS, ListedItem, PlaygroundSession};
use crate::diagnosis::flow::Flow;
use crate::diagnosis::tokens;
use crate::mcp::protocol::Primitive;
use crate::mcp::protocol::schema::Schema;
use crate::mcp::trace::{EventKind, Stage};
use crate::view::styled::{Line, Tone};

const PICK_A_TOOL: &str = "Now be the model, and pick a tool";

const TABS: [&str; 5] = ["ask", "pick", "fill in", "allow", "answer"];

impl ModelStep {
    /// Its position in [`TABS`].
    fn tab(&self) -> usize {
        match self {
            Self::Start | Self::Ask => 0,
            Self::Pick => 1,
            Self::Fill(_) => 2,
            Self::Allow(..) | Self::Wait { .. } => 3,
            Self::Answer { .. } => 4,
        }
    }
}

impl ModelScreen {
    pub(super) fn all_parts(&self, context: &Context) -> Vec<Part<'_>> {
        let session = self.session.borrow();
        let mut parts = self.heading();
        match &self.step {
            ModelStep::Start if session.is_busy() => parts.extend(waiting(&session)),
            ModelStep::Start => parts.push(why_nothing_is_offered(&session)),
            // We have no ideas for a real server, whose tools we do not know.
            ModelStep::Ask if session.is_teaching() => {
                parts.extend([GAP, Part::line(Line::of("For example:", Tone::Faint))]);
                parts.extend(
                    EXAMPLE_REQUESTS
                        .map(|idea| Part::Summary(Line::of(idea, Tone::Faint).indent(2))),
                );
            }
            ModelStep::Ask => {}
            ModelStep::Pick => parts.extend(self.pick_parts()),
            ModelStep::Fill(form) => {
                let caption = Line::of(form.listed.title(), Tone::Code)
                    .with(format!(" on {}", form.listed.server), Tone::Strong);
                parts.extend([Part::rule(caption), Part::pane(Role::Main, "form", fields(form))]);
            }
            ModelStep::Allow(form, selected) => {
                let answers = ["Allow", "Refuse"].map(Item::named).into();
                // In plain text an empty line would choose from a menu, and so allow the call.
                let kind = if context.is_plain { ListKind::Options } else { ListKind::Menu };
                parts.extend([
                    caption("The host asks the user"),
                    Part::Space,
                    Part::pane(Role::Feedback, "consent", consent(form)),
                    GAP,
                    Part::List(List::new(kind, answers, *selected)),
                ]);
            }
            ModelStep::Wait { .. } => {
                parts.push(GAP);
                parts.extend(waiting(&session));
                parts.extend(news::progress(&session.news));
                let log =
                    Part::pane(Role::Feedback, session.news.log.len(), news::log(&session.news));
                parts.push(log.starting_at_end());
            }
            ModelStep::Answer { call, words } => {
                let mut body = outcome(call);
                body.extend(news::log(&session.news));
                let ask = "Answer the user, or leave it empty to use the result.";
                parts.extend([
                    caption("What the model gets back"),
                    Part::pane(Role::Main, format!("{call:p}"), body),
                    Part::line(Line::of(ask, Tone::Strong)),
                    Part::Field(words.as_field("model   ", true)),
                ]);
            }
        }
        parts
    }

    /// The title, the user's request, and the latest result while the next call may need it.
    fn heading(&self) -> Vec<Part<'_>> {
        let title = if self.report.is_some() {
            let text = Line::of("Mini-project  ", Tone::Faint).with("Be the model", Tone::Heading);
            Part::title(text, Line::of("Its tools really run.", Tone::Warn))
        } else {
            Part::title(title("Be the model"), Line::default())
        };
        let mut parts = vec![title, Part::steps(&TABS, self.step.tab()), GAP];
        if matches!(self.step, ModelStep::Start) {
            return parts;
        }
        let is_asking = matches!(self.step, ModelStep::Ask);
        if is_asking {
            parts.extend([
                Part::line(Line::of("First be the user. What do you want?", Tone::Strong)),
                GAP,
            ]);
        }
        parts.push(Part::Field(self.request.as_field("user    ", is_asking)));
        if !self.result.is_empty() && matches!(self.step, ModelStep::Pick | ModelStep::Fill(_)) {
            let result = self.result.chars().take(200).collect::<String>().replace('\n', " ");
            parts.push(Part::Summary(Line::of("result  ", Tone::Faint).with(result, Tone::Plain)));
        }
        parts
    }

    /// The list of what the servers offer, above the definition of the selected item.
    fn pick_parts(&self) -> Vec<Part<'_>> {
        let session = self.session.borrow();
        let shown = self.shown_items(&session);
        let rest = session.listed_items.len() - shown.len();
        let is_grouped = rest == 0 && session.servers.len() > 1;
        let mut items = Vec::new();
        for listed in &shown {
            items.push(item(listed).in_group(if is_grouped { &listed.server } else { "" }));
        }
        if rest > 0 {
            items.push(Item::named("Show all, by server…").with_remark(format!("{rest} more")));
        }
        let (heading, about, details) = match shown.get(self.selected) {
            Some(listed) => {
                let (heading, about) = pick_headings(listed);
                (heading, about, vec![Part::Data(Data::ShortJson(as_the_model_sees(listed)))])
            }
            None => {
                let text = "The servers have more tools, and also resources and prompts.";
                (PICK_A_TOOL, "There is more", Part::prose(text, Tone::Plain))
            }
        };
        let mut heading = Line::of(heading, Tone::Strong);
        if rest == 0 {
            heading.push(format!("  {} of {}", self.selected + 1, shown.len()), Tone::Faint);
        }
        let list = Part::List(List::new(ListKind::Browser, items, self.selected));
        vec![
            Part::rule(heading),
            Part::pane(Role::Background, format!("list without {rest}"), vec![list]),
            caption(about),
            Part::pane(Role::Main, format!("definition {}", self.selected), details),
        ]
    }
}

/// The headings above the list and above the definition, while this item is selected.
fn pick_headings(listed: &ListedItem) -> (&'static str, &'static str) {
    let attach = "Or be the application, and attach a resource";
    match listed.primitive {
        Primitive::Tool => (PICK_A_TOOL, "All that the model is told of this tool"),
        _ if listed.is_template() => (attach, "This pattern of resources, as it is listed"),
        Primitive::Resource => (attach, "This resource, as it is listed"),
        _ => ("Or be the user, and pick a prompt", "This prompt, as it is listed"),
    }
}

fn why_nothing_is_offered(session: &PlaygroundSession) -> Part<'static> {
    let name = session.servers[0].name();
    let why = trouble(session, 0).unwrap_or("It lists no tool, resource or prompt.");
    let lines = vec![Line::plain(format!("{name} cannot be called.")), Line::plain(why)];
    Part::pane(Role::Main, "trouble", vec![Part::Note(NoteKind::Warning, lines)])
}

fn caption(text: &str) -> Part<'static> {
    Part::rule(Line::of(text, Tone::Strong))
}

fn item(listed: &ListedItem) -> Item {
    let kind = match listed.primitive {
        Primitive::Tool => "",
        _ if listed.is_template() => "template · ",
        Primitive::Resource => "resource · ",
        _ => "prompt · ",
    };
    let description = listed.definition["description"].as_str().unwrap_or_default();
    let first_line = description.lines().next().unwrap_or_default();
    let about: String = first_line.chars().take(120).collect();
    let text = Line::plain(listed.title()).pad(17).with(format!("  {about}"), Tone::Faint);
    Item { text, ..Item::default() }.with_remark(format!(" {kind}{}", listed.server))
}

fn as_the_model_sees(listed: &ListedItem) -> Value {
    match listed.primitive {
        Primitive::Tool => tokens::for_the_model(&listed.definition),
        _ => listed.definition.clone(),
    }
}

fn fields(form: &ArgumentForm) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for (n, FieldEditor { field, editor }) in form.fields.iter().enumerate() {
        let need = match field.is_required {
            // A template does not say which of its blanks must be filled.
            _ if form.listed.is_template() => "",
            true => "required",
            false => "optional",
        };
        let about = [field.kind(), need.to_owned(), field.description().replace('\n', " ")];
        let about: Vec<String> = about.into_iter().filter(|part| !part.is_empty()).collect();
        let label = Line::of(&field.name, Tone::Strong)
            .with(format!("  {}", about.join(" · ")), Tone::Faint);
        let (name, action) = (field.name.as_str(), Some(Action::Focus(n)));
        let is_secret = names_a_secret(name);
        let field = Field { name, action, is_secret, ..editor.as_field("", n == form.focus) };
        parts.extend([GAP, Part::Summary(label.indent(2)), Part::Field(field)]);
    }
    parts
}

/// The question that a host asks before it runs a tool.
fn consent(form: &ArgumentForm) -> Vec<Part<'static>> {
    let listed = &form.listed;
    let arguments = form.arguments();
    let question = Line::plain(format!("Let {} run ", listed.server))
        .with(listed.title(), Tone::Code)
        .with(" with these arguments?", Tone::Plain);
    let mut parts = vec![Part::line(question)];
    if let Ok(schema) = Schema::compile(&listed.definition["inputSchema"])
        && let Err(why) = schema.check(&arguments)
    {
        let warning = format!(
            "The arguments break the tool's schema: {why}. Allow the call, to see what the server \
             says."
        );
        parts.push(Part::Note(NoteKind::Warning, vec![Line::plain(warning)]));
    }
    parts.extend([GAP, Part::Data(Data::Json(arguments))]);
    parts
}

/// What the model is given after the call, and what the rules find in it.
fn outcome(flow: &Flow) -> Vec<Part<'_>> {
    // The user's reply at stage 2 is a refusal. Any other is to a server, and ends nothing.
    let last = flow.trace.events.iter().rposition(|event| match event.kind {
        EventKind::Deliver { .. } => true,
        EventKind::Consult { .. } => event.stage == Some(Stage::Decide),
        _ => false,
    });
    let cancelled = "Nothing: you stopped waiting, and the request is cancelled. The work may \
                     still have been done.";
    let mut parts = match last {
        Some(at) => vec![Part::Data(Data::Event(flow, at))],
        None => Part::prose(cancelled, Tone::Warn),
    };
    for finding in &flow.findings {
        parts.extend([GAP, Part::Data(Data::Finding(finding))]);
    }
    parts
}
