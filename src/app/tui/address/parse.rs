//! Reads a link.

use std::str::FromStr;

use anyhow::{Context as _, Result, bail, ensure};
use url::form_urlencoded;

use super::{Address, FlowAddress, LabAddress, OPENING_ACTIONS, Opener, TABS};

/// A link opens at most so many screens above its first.
const MAX_ABOVE: usize = 8;

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        // A `;` before anything else is part of what somebody typed.
        if let Some((below, name)) = text.rsplit_once(';')
            && let Some(opener) = Opener::parse(name)
        {
            ensure!(text.matches(';').count() <= MAX_ABOVE, "that link opens too many screens");
            return Ok(Self::Above(Box::new(Self::parse(below)?), opener));
        }
        let (path, options) = text.split_once('?').unwrap_or((text, ""));
        let parts: Vec<String> = path.trim_matches('/').split('/').map(decode).collect();
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        if let [name] = parts[..]
            && let Some(tab) = TABS.iter().position(|tab| *tab == name)
        {
            return Ok(Self::Home(tab));
        }
        Ok(match parts[..] {
            ["lesson", id] => Self::Lesson { id: id.into(), page: None },
            ["lesson", id, page] => Self::Lesson { id: id.into(), page: Some(number(page)?) },
            ["play", id] => Self::Flow(FlowAddress::parse(id, 1, options)?),
            ["play", id, step] => Self::Flow(FlowAddress::parse(id, number(step)?, options)?),
            ["exercise", id] => Self::Exercise { id: id.into(), step: None },
            ["exercise", id, step] => Self::Exercise { id: id.into(), step: Some(step.into()) },
            ["lab", seed] => Self::Lab(LabAddress::parse(seed, "1", options)?),
            ["lab", seed, question] => Self::Lab(LabAddress::parse(seed, question, options)?),
            ["own-lab", lab] => Self::OwnLab(number(lab)?),
            ["recording", id] => Self::Recording(id.into()),
            ["workshop", id] => Self::Stage(id.into()),
            ["repair", id] => Self::Repair(id.into()),
            ["task", id] => Self::Task(id.into()),
            ["search"] => Self::Search(decode(options.strip_prefix("for=").unwrap_or_default())),
            ["review"] => Self::Review,
            ["glossary"] => Self::Glossary,
            ["symptoms"] => Self::Symptoms,
            ["flowchart"] => Self::Flowchart,
            ["playground"] => Self::Playground,
            ["explain"] => Self::Explain,
            _ => bail!("that link leads to no page of this course"),
        })
    }
}

impl Opener {
    fn parse(text: &str) -> Option<Self> {
        match OPENING_ACTIONS.iter().find(|(_, name)| *name == text) {
            Some((action, _)) => Some(Self::Action(*action)),
            None => text.parse::<usize>().ok()?.checked_sub(1).map(Self::Item),
        }
    }
}

impl LabAddress {
    fn parse(seed: &str, question: &str, options: &str) -> Result<Self> {
        let mut lab = Self {
            seed: number(seed)?,
            question: number(question)?,
            is_aided: false,
            hints: 0,
            test: None,
        };
        for (name, value) in form_urlencoded::parse(options.as_bytes()) {
            match &*name {
                "aided" => lab.is_aided = true,
                "hints" => (lab.hints, lab.is_aided) = (number(&value)?, true),
                "test" => {
                    let results = value.chars().map(|result| result == '1').collect();
                    lab.test.get_or_insert_default().results = results;
                }
                "then" => lab.test.get_or_insert_default().waiting.push(number(&value)?),
                _ => bail!("a lab has no option `{name}`"),
            }
        }
        Ok(lab)
    }
}

impl FlowAddress {
    fn parse(id: &str, step: usize, options: &str) -> Result<Self> {
        let mut flow = Self { id: id.to_owned(), step, ..Self::default() };
        for (name, value) in form_urlencoded::parse(options.as_bytes()) {
            match &*name {
                "protocol" => flow.protocol = Some(value.parse().map_err(anyhow::Error::msg)?),
                "all" => flow.all = true,
                "present" => flow.present = true,
                "predict" => flow.predict = true,
                "what-if" => flow.what_ifs.push(value.parse()?),
                _ => bail!(
                    "a flow's options are protocol, all, present, predict and what-if, and not `{name}`"
                ),
            }
        }
        Ok(flow)
    }
}

fn number<N: FromStr>(text: &str) -> Result<N> {
    text.parse().ok().with_context(|| format!("`{text}` is not a number"))
}

fn decode(text: &str) -> String {
    let pair = format!("={}", text.replace('&', "%26"));
    form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value).collect()
}
