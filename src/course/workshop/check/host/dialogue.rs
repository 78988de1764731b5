//! The scripted model's side of one question: what it is told, what it calls, and what it answers.

use serde_json::{Value, json};

use super::chat::{ChatRequest, text_of};
use super::mistake::{Checked, Mistake};
use super::offered;
use super::plan::{PlannedCall, PlannedTool};
use super::relay::MODEL_KEY;
use super::session::Session;
use super::transcript::{Moment, Transcript};
use super::{results, user};
use crate::mcp::protocol::{Method, items};
use crate::mcp::trace::{Aside, Decision, Event, EventKind, Outcome, Party, Permission, Stage};

/// The host has put a question to the model, and waits for the reply to `request`.
pub struct Dialogue {
    question: String,
    /// The ids of all calls that the model has made for this question.
    call_ids: Vec<String>,
    pub request: ChatRequest,
}

/// The model has asked for calls, and waits for their results.
pub struct Round {
    question: String,
    earlier_ids: Vec<String>,
    pub calls: Vec<PlannedCall>,
    /// The model's message, as the host must give it back.
    pub message: Value,
}

impl Dialogue {
    /// The user asks something, and the model hears it.
    pub async fn begin(session: &mut Session) -> Checked<Self> {
        Self::begin_or(session, not_asked).await
    }

    /// Like [`Self::begin`]. `otherwise` says why the model may not be asked.
    pub async fn begin_or(
        session: &mut Session,
        otherwise: impl FnOnce(&Session) -> Mistake,
    ) -> Checked<Self> {
        let question = format!("Where can I find the {}?", session.plan.data.title());
        user::type_line(session, &question).await?;
        let ask = EventKind::Ask { text: question.clone() };
        session.recorder.record(Event::new(ask, None, Some(Stage::Ask)));
        let request = next_request(session, otherwise).await?;
        let dialogue = Self { question, call_ids: Vec::new(), request };
        dialogue.check_question("Send it as a message with the role `user`.")?;
        Ok(dialogue)
    }

    fn check_question(&self, advice: &str) -> Checked {
        let is_question = |message: &Value| {
            message["role"] == "user"
                && text_of(message).is_some_and(|text| text.contains(&self.question))
        };
        if self.request.messages().iter().any(is_question) {
            return Ok(());
        }
        Err(Mistake::new("The user's question is not in the request to the model.", advice)
            .got(&self.request.json["messages"])
            .expecting(json!({ "role": "user", "content": self.question })))
    }

    /// Checks that the model has been given every tool.
    pub fn expect_tools(&self, all: &[PlannedTool]) -> Checked {
        for tool in all {
            offered::name_of(&self.request.json, tool, all)?;
        }
        Ok(())
    }

    /// The model calls these tools, all in one reply.
    pub fn call(self, session: &mut Session, tools: &[&PlannedTool]) -> Checked<Round> {
        let all = session.plan.tools();
        let mut calls = Vec::new();
        let mut tool_calls = Vec::new();
        for tool in tools {
            let call = session.plan.call(tool);
            let name = offered::name_of(&self.request.json, tool, &all)?;
            let function = json!({ "name": name, "arguments": call.arguments.to_string() });
            tool_calls.push(json!({ "id": call.id, "type": "function", "function": function }));
            session.calls.expect(&call);
            calls.push(call);
        }
        // A model may say something beside its calls, and that is not yet its answer.
        let content = if self.call_ids.is_empty() { None } else { Some("Let me look further.") };
        let message = json!({ "role": "assistant", "content": content, "tool_calls": tool_calls });
        session.transcript.last_sent = Some(message.to_string());
        session.transcript.reach(Moment::ModelReplied);
        let mut exchange = Some(self.request.answer(&message));
        for call in &calls {
            let decision = Decision {
                method: Method::CallTool,
                name: Some(call.tool.name.clone()),
                arguments: call.arguments.clone(),
                reason: None,
                permission: if call.tool.is_allowed { Some(Permission::Rule) } else { None },
            };
            let event = Event::new(
                EventKind::Decide(Box::new(decision)),
                Some(&call.tool.server),
                Some(Stage::Decide),
            );
            session.recorder.record(event.with_model(exchange.take()));
        }
        Ok(Round { question: self.question, earlier_ids: self.call_ids, calls, message })
    }

    /// A whole round, in which every call must work as planned.
    pub async fn round(self, session: &mut Session, tools: &[&PlannedTool]) -> Checked<Self> {
        self.call(session, tools)?.hear_results(session).await
    }

    /// The model answers, and the user reads that.
    pub async fn end(self, session: &mut Session) -> Checked {
        let text = format!("You will find it behind door {}.", session.plan.data.number());
        let message = json!({ "role": "assistant", "content": text });
        session.transcript.last_sent = Some(message.to_string());
        session.transcript.reach(Moment::ModelReplied);
        let exchange = self.request.answer(&message);
        let answer =
            Event::new(EventKind::Answer { text: text.clone() }, None, Some(Stage::Answer));
        user::read(session, std::slice::from_ref(&text), |session| {
            let error = session.transcript.error();
            let mistake = if error.is_some_and(|error| error.text.contains("tool_calls")) {
                Mistake::new(
                    "The model's message was its answer, and an answer has no `tool_calls`.",
                    "Check that the key is there before you use it.",
                )
                .explaining(["tool_calls"])
            } else if session.model_requests.is_empty() {
                Mistake::new(
                    "The model's answer was not printed.",
                    "It is in the reply under `choices[0].message.content`. A message that is an \
                     answer has no `tool_calls`.",
                )
                .explaining(["'content'", "'message'"])
            } else {
                Mistake::new(
                    "The model gave its answer, and your host asked it again.",
                    "A message with no `tool_calls` ends the loop. Print its `content`.",
                )
            };
            mistake.expecting(&text)
        })
        .await?;
        session.recorder.record(answer.with_model(Some(exchange)));
        Ok(())
    }
}

impl Round {
    /// Waits for the host to come back with the result of each call.
    pub async fn hear_results(self, session: &mut Session) -> Checked<Dialogue> {
        let request = next_request(session, |session| self.not_continued(session)).await?;
        self.check_history(&request)?;
        for call in &self.calls {
            let result = result_for(call, &request);
            let text = text_of(result).unwrap_or_default();
            if !session.calls.has_arrived(call) {
                return Err(results::not_made(call, &text, &self.message).got(result));
            }
            if !call.texts().iter().all(|wanted| text.contains(wanted)) {
                let expected = call.texts().join(" / ");
                return Err(results::wrong(call, &text, &self.calls)
                    .got(result)
                    .expecting(expected));
            }
            session.recorder.record(user::delivery(&call.tool, user::outcome_of(&call.tool), text));
        }
        self.go_on(request)
    }

    /// Waits for the host to say, in any words, that its one call has no result.
    pub async fn hear_failure(
        self,
        session: &mut Session,
        outcome: Outcome,
        otherwise: impl FnOnce(&Session) -> Mistake,
    ) -> Checked<Dialogue> {
        let request = next_request(session, otherwise).await?;
        self.check_history(&request)?;
        let call = &self.calls[0];
        let result = result_for(call, &request);
        let text = text_of(result).unwrap_or_default();
        if outcome == Outcome::Broken && !session.calls.has_arrived(call) {
            return Err(results::not_made(call, &text, &self.message).got(result));
        }
        if text.trim().is_empty() {
            let mistake = Mistake::new(
                "The model got an empty result for a call that failed or was refused.",
                "Say in words what happened, so that it can tell the user or try another way.",
            );
            return Err(mistake.got(result));
        }
        session.recorder.record(if outcome == Outcome::NotSent {
            refusal(call, &text)
        } else {
            user::delivery(&call.tool, outcome, text)
        });
        self.go_on(request)
    }

    fn go_on(self, request: ChatRequest) -> Checked<Dialogue> {
        let mut call_ids = self.earlier_ids;
        call_ids.extend(self.calls.into_iter().map(|call| call.id));
        let dialogue = Dialogue { question: self.question, call_ids, request };
        dialogue
            .check_question("The model remembers nothing, so send all `messages` each time.")?;
        Ok(dialogue)
    }

    fn check_history(&self, request: &ChatRequest) -> Checked {
        let returned =
            || request.messages().iter().flat_map(|message| items(&message["tool_calls"]));
        for sent in items(&self.message["tool_calls"]) {
            let is_same = |call: &Value| {
                call["id"] == sent["id"]
                    && call["type"] == "function"
                    && call["function"]["name"] == sent["function"]["name"]
            };
            if !returned().any(is_same) {
                let mistake = Mistake::new(
                    "The model did not get its own message back, with all of its calls.",
                    "The model remembers nothing. Add its message to `messages` as it came, and \
                     then one `tool` message for each call.",
                );
                return Err(mistake.got(&request.json["messages"]).expecting(&self.message));
            }
        }
        if !self.earlier_ids.iter().all(|id| returned().any(|call| call["id"] == *id)) {
            let mistake = Mistake::new(
                "The calls and results of an earlier round are missing from `messages`.",
                "The model remembers nothing, so keep adding to one list, and send all of it.",
            );
            return Err(mistake.got(&request.json["messages"]));
        }
        Ok(())
    }

    fn not_continued(&self, session: &Session) -> Mistake {
        let arrived = |call: &&PlannedCall| session.calls.has_arrived(call);
        let has_failed = |call: &PlannedCall| user::outcome_of(&call.tool) != Outcome::Ok;
        let made: Vec<&PlannedCall> = self.calls.iter().filter(arrived).collect();
        let (seen, advice) = if made.iter().any(|call| has_failed(call)) {
            (
                "A call failed, and the model was not asked again.",
                "Catch the error, and give its message to the model as that call's result.",
            )
        } else if !made.is_empty() {
            (
                "The server replied to the model's call, but the model was not asked again.",
                "Add the model's message and each result to `messages`, and send them all back.",
            )
        } else if !self.calls[0].tool.is_allowed {
            (
                "The user answered `y`, but the call never reached the server.",
                "Take the line feed off the answer before you compare it.",
            )
        } else if session.transcript.printed().contains(&self.calls[0].tool.name)
            && session.transcript.printed().contains('?')
            && session.ending.is_none()
        {
            (
                "Your host asks the user about a tool that is in `allow`.",
                "Call such a tool at once. `allow` uses the server's own names for its tools.",
            )
        } else if self.earlier_ids.is_empty() {
            (
                "The model asked for a call, but no server got it.",
                "For each item of the message's `tool_calls`, parse `function.arguments`, and send \
                 `tools/call`.",
            )
        } else {
            (
                "The model asked for more calls in a later round, but no server got them.",
                "Repeat the loop until a message has no `tool_calls`, even if it has some \
                 `content` too.",
            )
        };
        // A server's error that the host has not caught has that server's words in it.
        let failed = made.iter().filter(|call| has_failed(call));
        Mistake::new(seen, advice).explaining(failed.flat_map(|call| call.texts()))
    }
}

/// The `tool` message for a call. A valid request that has the call has this too.
fn result_for<'a>(call: &PlannedCall, request: &'a ChatRequest) -> &'a Value {
    let found = request.messages().iter().find(|message| message["tool_call_id"] == call.id);
    found.unwrap_or(&Value::Null)
}

/// The step in which the host itself gives the model `text`, in place of a result.
fn refusal(call: &PlannedCall, text: &str) -> Event {
    let aside = Aside::new(Party::Host, "tells the model of the refusal").with("it says", text);
    Event::new(EventKind::Aside(Box::new(aside)), Some(&call.tool.server), Some(Stage::Deliver))
        .with_narration(
            "No client and no server hears of this call. The host itself writes a text, and gives \
             it to the model in place of a result.",
        )
}

fn not_asked(session: &Session) -> Mistake {
    let Transcript { stdout, stderr, .. } = &session.transcript;
    if session.plan.model_key.is_none() && [stdout, stderr].iter().any(|it| it.contains(MODEL_KEY))
    {
        return Mistake::new(
            "This time `MODEL_KEY` is not set, and the question did not reach the model.",
            "A model on your own machine needs no key. Send one only if it is set.",
        )
        .explaining([MODEL_KEY]);
    }
    Mistake::new(
        "The user's question did not reach the model.",
        "For any line that is not a command, POST to `MODEL_URL` with `/chat/completions` added.",
    )
}

async fn next_request(
    session: &mut Session,
    otherwise: impl FnOnce(&Session) -> Mistake,
) -> Checked<ChatRequest> {
    session.expect(|session| !session.model_requests.is_empty(), otherwise).await?;
    Ok(session.model_requests.pop_front().expect("the wait has ended with a request"))
}
