//! Puts the question of a `[[choice]]` to a model, and sees which tool it picks. No tool runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file::Choice;
use crate::base::words::{counted, shorten};
use crate::course::failure::FailureReport;
use crate::live::model::{Conversation, Model, ModelFailure, OfferedTool, Reply, events};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{Decision, Event, EventKind, Masker, ModelExchange, Narration, Stage};

/// The model's words, and the names that it makes up, are quoted up to this length.
const MAX_QUOTED_CHARS: usize = 300;
const MAX_NAMED_TOOLS: usize = 12;

#[derive(Clone)]
pub struct ChoiceOptions {
    pub model: Model,
    /// How many times each question is asked.
    pub repeat: usize,
}

/// What a model did with one question. These names are part of `--format json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChoiceRate {
    pub asked: usize,
    /// How many times it picked what the choice expects.
    pub right: usize,
    /// What it picked the other times, and how often. An empty name stands for no tool.
    pub instead: BTreeMap<String, usize>,
}

#[derive(Default)]
pub struct ChoiceOutcome {
    pub failure: Option<FailureReport>,
    /// There is none if the model could not be asked every time.
    pub rate: Option<ChoiceRate>,
    /// The question and one reply: the first that was wrong, or else the first of all.
    pub events: Vec<Event>,
}

/// Asks the model about the tools of one server.
pub struct ChoiceRunner<'a> {
    pub options: &'a ChoiceOptions,
    /// The server's tools, or else why it has listed none.
    pub tools: Result<Vec<OfferedTool>, String>,
    pub masker: Masker,
    /// A failure after which the model is asked no more, such as a wrong key.
    pub lasting_failure: Option<ModelFailure>,
}

impl ChoiceRunner<'_> {
    pub async fn run(&mut self, choice: &Choice) -> ChoiceOutcome {
        let tools = match self.tools_for(choice) {
            Ok(tools) => tools.to_vec(),
            Err(problem) => return self.failed(&problem, Vec::new()),
        };
        let question = choice.ask.get_ref();
        let ask = Event::new(EventKind::Ask { text: question.clone() }, None, Some(Stage::Ask));
        let mut rate = ChoiceRate { asked: self.options.repeat, ..ChoiceRate::default() };
        let mut outcome = ChoiceOutcome::default();
        let mut wrong_reply = None;
        for _ in 0..rate.asked {
            let mut conversation = Conversation::new(&self.options.model, &tools, question);
            let (exchange, reply) = conversation.ask().await;
            let reply = match reply {
                Ok(reply) => reply,
                Err(failure) => {
                    let problem = failure.to_string();
                    self.lasting_failure = Some(failure).filter(ModelFailure::is_lasting);
                    let failed = events::failed(&problem).with_model(Some(exchange));
                    return self.failed(&problem, vec![ask, failed]);
                }
            };
            let picks = picks(&conversation, &tools, &reply);
            let is_right = match choice.picks.as_str() {
                "" => picks.is_empty(),
                wanted => picks.iter().any(|pick| pick.tool.is_some() && pick.name == wanted),
            };
            if outcome.events.is_empty() || (!is_right && wrong_reply.is_none()) {
                outcome.events = vec![ask.clone()];
                outcome.events.extend(reply_events(&picks, &reply, exchange));
            }
            if is_right {
                rate.right += 1;
                continue;
            }
            let name = picks.first().map_or("", |pick| &pick.name);
            *rate.instead.entry(self.quoted(name)).or_default() += 1;
            wrong_reply.get_or_insert_with(|| self.quoted(&in_brief(&picks, &reply)));
        }
        if wrong_reply.is_some() {
            let problem = self.masker.prose(&wrong_pick(choice, &rate, &tools));
            outcome.failure =
                Some(FailureReport { problem, got: wrong_reply, ..Default::default() });
        }
        ChoiceOutcome { rate: Some(rate), ..outcome }
    }

    /// The error says why it is no use to ask the model.
    fn tools_for(&self, choice: &Choice) -> Result<&[OfferedTool], String> {
        let tools = self.tools.as_ref().map_err(String::clone)?;
        if !choice.picks.is_empty() && !tools.iter().any(|tool| tool.name == choice.picks) {
            let names = tools.iter().take(MAX_NAMED_TOOLS).map(|tool| format!(" `{}`", tool.name));
            let more = if tools.len() > MAX_NAMED_TOOLS { " …" } else { "" };
            return Err(format!(
                "The server lists no tool named `{}`, so no model can pick it. It lists {}.{}{more}",
                choice.picks,
                counted(tools.len(), "tool"),
                String::from_iter(names),
            ));
        }
        match &self.lasting_failure {
            Some(failure) => Err(format!("It was not asked, after this failure: {failure}")),
            None => Ok(tools),
        }
    }

    fn failed(&self, problem: &str, events: Vec<Event>) -> ChoiceOutcome {
        let failure = FailureReport { problem: self.masker.prose(problem), ..Default::default() };
        ChoiceOutcome { failure: Some(failure), rate: None, events }
    }

    fn quoted(&self, text: &str) -> String {
        shorten(&self.masker.prose(text), MAX_QUOTED_CHARS)
    }
}

/// One call of a reply.
struct Pick<'a> {
    /// There is none if the model has made the name up.
    tool: Option<&'a OfferedTool>,
    /// The server's name for the tool, or else the name that the model wrote.
    name: String,
    arguments: Value,
}

fn picks<'a>(
    conversation: &Conversation<'_>,
    tools: &'a [OfferedTool],
    reply: &Reply,
) -> Vec<Pick<'a>> {
    let mut picks = Vec::new();
    for call in &reply.calls {
        let tool = conversation.tool_of(call).map(|position| &tools[position]);
        let name = tool.map_or(&call.name, |tool| &tool.name).clone();
        picks.push(Pick { tool, name, arguments: call.arguments.clone().unwrap_or_default() });
    }
    picks
}

fn in_brief(picks: &[Pick<'_>], reply: &Reply) -> String {
    if picks.is_empty() {
        return reply.text.clone();
    }
    Vec::from_iter(picks.iter().map(|pick| format!("{} {}", pick.name, pick.arguments))).join(", ")
}

fn reply_events(picks: &[Pick<'_>], reply: &Reply, exchange: ModelExchange) -> Vec<Event> {
    let mut events = Vec::new();
    for pick in picks {
        let Some(tool) = pick.tool else {
            let name = shorten(&pick.name, MAX_QUOTED_CHARS);
            events.push(events::unusable_call(&format!("There is no tool named \"{name}\".")));
            continue;
        };
        let decision = Decision {
            method: Method::CallTool,
            name: Some(tool.name.clone()),
            arguments: pick.arguments.clone(),
            reason: None,
            permission: None,
        };
        events.push(Event::new(
            EventKind::Decide(Box::new(decision)),
            Some(&tool.server),
            Some(Stage::Decide),
        ));
    }
    for event in &mut events {
        let narration = "The test ends with the model's choice, and no tool runs.";
        event.narration = Some(Narration::from(narration.to_owned()));
    }
    if events.is_empty() {
        let answer = EventKind::Answer { text: reply.text.clone() };
        events.push(Event::new(answer, None, Some(Stage::Answer)));
    }
    events[0].model = Some(Box::new(exchange));
    events
}

/// What was picked instead, and what usually helps.
fn wrong_pick(choice: &Choice, rate: &ChoiceRate, tools: &[OfferedTool]) -> String {
    let named = |name: &str| match name {
        "" => "no tool".to_owned(),
        _ => format!("`{name}`"),
    };
    let mut others = Vec::new();
    for (name, count) in &rate.instead {
        let mut other = named(name);
        if !name.is_empty() && !tools.iter().any(|tool| tool.name == *name) {
            other += " (which does not exist)";
        }
        if rate.asked > 1 {
            other += &format!(" {}", counted(*count, "time"));
        }
        others.push(other);
    }
    let (wanted, others) = (named(&choice.picks), others.join(", "));
    let news = match rate.asked {
        1 => format!("The model picked {others}, and should have picked {wanted}."),
        asked => format!(
            "The model picked {wanted} {} of {asked} times. Instead it picked {others}.",
            rate.right
        ),
    };
    format!(
        "{news} A model chooses by each tool's name and description, so say there when to use it."
    )
}
