//! Whether the learner's tests cover each tool, and a failure.

use serde_json::Value;

use super::calls::ToolCall;
use super::listing::{SAMPLE_NAME, is_sample, name_of, quoted};
use crate::course::suite::{self, Suite};

/// Nearly every learner comes to this stage with the starter's tests still in the file.
pub fn no_test_of_a_removed_sample(tools: &[Value], suite: &Suite) -> Result<(), String> {
    let names: Vec<&str> = tools.iter().map(name_of).collect();
    let steps = suite.tests().iter().flat_map(|test| &test.steps);
    let mut called = steps.filter_map(|step| step.get_ref().call.as_ref());
    if names.contains(&SAMPLE_NAME) || !called.any(|name| name.get_ref() == SAMPLE_NAME) {
        return Ok(());
    }
    Err(format!(
        "`{}` still tests the sample, `{SAMPLE_NAME}`, which your server no longer has. Replace \
         those tests with tests of {}.",
        suite::FILE,
        quoted(&names)
    ))
}

/// `calls` are those of tests that have passed. The error is a sentence for the learner.
pub fn check(tools: &[Value], calls: &[ToolCall<'_>]) -> Result<(), String> {
    let has_call = |name: &str, worked: bool| {
        calls.iter().any(|call| call.name == name && call.worked == worked)
    };
    let mut untested: Vec<&str> = tools.iter().map(name_of).collect();
    untested.retain(|name| !has_call(name, true));
    if !untested.is_empty() {
        return Err(format!(
            "No test shows {} at work. Each tool needs a step that calls it, and gets a result \
             that is not an error.",
            quoted(&untested)
        ));
    }

    let own: Vec<&Value> = tools.iter().filter(|tool| !is_sample(tool)).collect();
    if own.iter().any(|tool| has_call(name_of(tool), false)) {
        return Ok(());
    }
    // A test cannot make a tool fail if it has no argument to get wrong.
    let has_arguments = |tool: &&Value| {
        tool["inputSchema"]["properties"].as_object().is_some_and(|all| !all.is_empty())
    };
    match own.into_iter().find(has_arguments) {
        Some(tool) => Err(format!(
            "Each tool has a test, but no test shows one of yours failing. Call a tool such as {} \
             with something that it cannot use, and give that step `expect = \"refused\"`.",
            quoted(&[name_of(tool)])
        )),
        None => Ok(()),
    }
}
