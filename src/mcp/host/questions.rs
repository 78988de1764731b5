//! The host's part when a server asks something: it shows who is asking, and the user decides.

use futures_util::FutureExt;

use crate::mcp::client::Answerer;
use crate::mcp::protocol::as_text;
use crate::mcp::protocol::questions::{HostAnswer, QuestionKind, ServerQuestion};
use crate::mcp::trace::{Aside, Event, EventKind, Party, Recorder, UserReply};

/// The same answerer, with each question and its answer written to the trace.
pub fn recorded(recorder: &Recorder, server: &str, mut answerer: Answerer) -> Answerer {
    let (recorder, server) = (recorder.clone(), server.to_owned());
    Box::new(move |question| {
        let (recorder, server) = (recorder.clone(), server.clone());
        let answering = answerer(question.clone());
        async move {
            let answer = answering.await;
            for kind in events(&server, &question, &answer) {
                recorder.record(Event::new(kind, Some(&server), None));
            }
            answer
        }
        .boxed()
    })
}

/// The question in the words that the host puts to the user.
pub fn wording(server: &str, question: &ServerQuestion) -> String {
    let text = question.text();
    match question.kind {
        QuestionKind::Form | QuestionKind::Roots => format!("{server} wants to know: {text}"),
        QuestionKind::Url => format!("{server} wants you to open a page: {text}"),
        QuestionKind::Sampling => format!("{server} wants to ask your model: {text}"),
    }
}

fn events(server: &str, question: &ServerQuestion, answer: &HostAnswer) -> Vec<EventKind> {
    let consult = |reply| EventKind::Consult { question: wording(server, question), reply };
    let yes = UserReply::Filled("Yes".to_owned());
    match answer {
        HostAnswer::Filled(content) => {
            let mut lines = Vec::new();
            for (name, value) in content.as_object().into_iter().flatten() {
                lines.push(format!("{name}: {}", as_text(value)));
            }
            vec![consult(UserReply::Filled(lines.join("\n")))]
        }
        HostAnswer::Opened => {
            let url = question.params["url"].as_str().unwrap_or_default();
            let opens = Aside::new(Party::Browser, "is given the page").with("address", url);
            vec![consult(yes), EventKind::Aside(Box::new(opens))]
        }
        HostAnswer::Written { text, .. } => {
            let writes = Aside::new(Party::Host, "has the model write a reply").with("reply", text);
            vec![consult(yes), EventKind::Aside(Box::new(writes))]
        }
        HostAnswer::Roots(roots) => {
            let mut names = Aside::new(Party::Host, "names its open folders");
            for root in roots {
                names = names.with(&root.name, &root.uri);
            }
            vec![EventKind::Aside(Box::new(names))]
        }
        HostAnswer::Declined | HostAnswer::Dismissed => vec![consult(UserReply::Refused)],
    }
}
