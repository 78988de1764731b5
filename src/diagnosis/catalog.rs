//! Every rule: what it means, whose fault it is, and what to do about it. Users depend on the ids,
//! so they must not change.

use serde::Serialize;

pub use crate::diagnosis::causes::Layer;

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    pub layer: Layer,
    /// The lesson to read: the name of its file in `lessons/`, without `.md`.
    pub lesson: &'static str,
    pub summary: &'static str,
    pub fix: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    /// Worth knowing, but a healthy server can cause it.
    Note,
}

impl Rule {
    /// Whether, with this fault, waiting longer can never bring a reply that a client could read.
    pub fn always_loses_replies(&self) -> bool {
        [&MULTILINE_JSON, &CONTENT_LENGTH_FRAMING, &ID_MISMATCH, &OVERSIZED_MESSAGE].contains(&self)
    }
}

macro_rules! rules {
    ($(
        $name:ident $id:literal $severity:ident $layer:ident $lesson:literal
        $summary:literal $fix:literal;
    )*) => {
        $(pub static $name: Rule = Rule {
            id: $id,
            severity: Severity::$severity,
            layer: Layer::$layer,
            lesson: $lesson,
            summary: $summary,
            fix: $fix,
        };)*

        pub static ALL: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    NOT_CONFIGURED "not-configured" Error Host "mini-project"
        "The server's entry is in a file that the host does not read"
        "Move the entry to .mcp.json, or add it with `claude mcp add`.";
    TOOL_NOT_CHOSEN "tool-not-chosen" Note Host "debugging"
        "The model picked no tool"
        "Check that the tool is listed and allowed, and that its description says what it is for.";
    COMMAND_NOT_FOUND "command-not-found" Error Host "lifecycle"
        "The server's command does not exist"
        "Install it, or give its full path: a host's PATH may differ from your shell's.";
    MISSING_DEPENDENCY "missing-dependency" Error Server "lifecycle"
        "The server needs a package that is not installed"
        "Install its dependencies for the same interpreter that the command starts.";
    MISSING_ENV_VAR "missing-env-var" Error Host "lifecycle"
        "The server needs an environment variable that is not set"
        "Set it under `env` in the server's config entry.";
    WRONG_WORKING_DIRECTORY "wrong-working-directory" Error Host "lifecycle"
        "The server looks for a file by a relative path"
        "Use absolute paths: the server starts in the host's folder, not in its own.";
    EXITS_AT_LAUNCH "exits-at-launch" Error Server "lifecycle"
        "The server ends before it has answered anything"
        "Run its command in a terminal and read what it says. It must keep reading stdin.";
    STDOUT_POLLUTION "stdout-pollution" Error Server "json-rpc"
        "Something on stdout is not an MCP message"
        "Send logs to stderr: `console.error`, or `print(…, file=sys.stderr)`.";
    MULTILINE_JSON "multiline-json" Error Server "json-rpc"
        "A message is spread over several lines"
        "Write compact JSON, one message a line. Turn indentation off.";
    CONTENT_LENGTH_FRAMING "content-length-framing" Error Server "json-rpc"
        "The server frames messages with Content-Length headers"
        "Those headers belong to the Language Server Protocol. MCP has one message a line, and no \
         headers.";
    UNFLUSHED_STDOUT "unflushed-stdout" Error Server "json-rpc"
        "Replies do not arrive whole until the server ends"
        "End each message with a line feed, and flush stdout after it.";
    NON_UTF8_OUTPUT "non-utf8-output" Error Server "json-rpc"
        "The server's output is not UTF-8"
        "Write stdout as UTF-8 with no byte order mark, whatever the system's code page is.";
    OVERSIZED_MESSAGE "oversized-message" Error Server "json-rpc"
        "A line passes the limit of 16 MiB or 1,000,000 JSON values"
        "End each message with a line feed, and shorten large results, or split them into pages.";
    WRONG_TRANSPORT "wrong-transport" Error Host "stateless"
        "The server does not speak the transport that was tried"
        "Give a stdio server's command, or an HTTP server's MCP endpoint (often /mcp). The old \
         HTTP+SSE and WebSocket are not supported here.";
    NO_REPLY "no-reply" Error Server "debugging"
        "A request got no reply in time"
        "If it never answers, check that it gets the request and is not waiting for something. If \
         it is only slow, speed it up or wait longer.";
    MESSAGE_FLOOD "message-flood" Error Server "debugging"
        "So many other lines come before a reply that mcplings reaches its limit, and stops waiting"
        "Send fewer log and progress notifications: sum them up, or write them to stderr.";
    STEP_FAILED "step-failed" Error Server "debugging"
        "A connection, a list or a call failed"
        "Read the evidence, and any finding above. `doctor --trace FILE` saves every message for `mcplings play`.";
    ID_MISMATCH "id-mismatch" Error Server "json-rpc"
        "A response does not carry its request's id"
        "Copy the id exactly, with its type: 1 is not \"1\". Answer each request once.";
    SKIPPED_REQUEST "skipped-request" Error Server "json-rpc"
        "The server answers some requests, and ignores others"
        "Answer every message that has an `id` key, even `0`, a string, `ping` or an unknown method.";
    UNKNOWN_METHOD_ACCEPTED "unknown-method-accepted" Warning Server "json-rpc"
        "A method that does not exist gets a result"
        "Answer a method that you do not know with the error -32601.";
    BARE_HTTP_ERROR "bare-http-error" Warning Server "json-rpc"
        "An unusual request gets an HTTP error with no JSON-RPC response in it"
        "Answer with JSON-RPC, such as the error -32601 for an unknown method. With only a status, \
         a client may think that the connection is broken.";
    EXITS_ON_BAD_LINE "exits-on-bad-line" Warning Server "json-rpc"
        "One line that is not JSON ends the server"
        "Catch the parse error, answer with -32700 or not at all, and keep reading.";
    REPLY_TO_NOTIFICATION "reply-to-notification" Error Server "json-rpc"
        "The server answers a notification"
        "Send nothing for a message that has no id, even if its method is unknown.";
    MISSING_RESULT_FIELDS "missing-result-fields" Error Server "results"
        "A result lacks a field that it must have"
        "Add the field, as the revision in use defines it.";
    MISTYPED_FIELD "mistyped-field" Error Server "results"
        "A field of a result has the wrong type, so strict clients refuse all of it"
        "Give it the type that the schema defines. Leave an optional field out instead of sending null.";
    BARE_RESULT "bare-result" Error Server "results"
        "A result is a bare array"
        "Wrap it in an object, under its name: {\"tools\": […]} for tools/list, {\"content\": […]} for tools/call.";
    WRONG_CONTENT_TYPE "wrong-content-type" Error Server "stateless"
        "An HTTP response has the wrong Content-Type"
        "Send `application/json` with one message, and `text/event-stream` with a stream of events.";
    UNDECLARED_CAPABILITY "undeclared-capability" Warning Server "lifecycle"
        "The server uses a capability that was not declared"
        "Ask for sampling, roots or elicitation only if the client declares it. To send log \
         messages, declare \"logging\": {}.";
    UNDECLARED_LOGGING "undeclared-logging" Note Server "lifecycle"
        "The server logs without declaring it, as the official Python SDK does by default"
        "A client may ignore these messages. Declare \"logging\": {} if you can, or log to stderr.";
    UNASKED_LOG "unasked-log" Warning Server "stateless"
        "The server sends log messages that no request has asked for"
        "From 2026-07-28, send `notifications/message` only for a request that has a `logLevel` \
         in its `_meta`. Otherwise log to stderr.";
    UNKNOWN_PROGRESS_TOKEN "unknown-progress-token" Warning Server "json-rpc"
        "The server reports progress that nobody asked for"
        "Report progress only for a request with `_meta.progressToken`, and copy that token exactly.";
    INVALID_MESSAGE "invalid-message" Error Server "json-rpc"
        "A message breaks the rules of JSON-RPC"
        "Every message needs \"jsonrpc\": \"2.0\", and a response exactly one of result and error.";
    MISSING_ENVELOPE "missing-envelope" Error Server "json-rpc"
        "A reply has no JSON-RPC envelope"
        "Wrap it: {\"jsonrpc\": \"2.0\", \"id\": the request's id, \"result\": …}. An error goes \
         under \"error\", with a code and a message.";
    INVALID_REQUEST "invalid-request" Error Client "json-rpc"
        "The client sent something that is not a valid message"
        "Send one JSON object a line, with \"jsonrpc\": \"2.0\" and a method.";
    MISSING_HANDSHAKE "missing-handshake" Error Client "lifecycle"
        "A request came before `initialize`, and without `_meta`"
        "Open with the handshake, or put the revision and capabilities in each request's `_meta`.";
    UNFINISHED_HANDSHAKE "unfinished-handshake" Warning Client "lifecycle"
        "The client did not finish the handshake"
        "Send `notifications/initialized` once the result of `initialize` has come.";
    REUSED_ID "reused-id" Warning Client "json-rpc"
        "The client used a request id twice in one session"
        "Give each request a new id, so that each reply belongs to only one request.";
    VERSION_MISMATCH "version-mismatch" Error Server "lifecycle"
        "The two sides have no revision in common"
        "Answer with a real MCP revision: the client's if the server knows it. Updating the SDK \
         usually fixes this.";
    OPENING_REFUSED "opening-refused" Error Server "lifecycle"
        "The server refuses to open a connection"
        "Read its error. It must answer `initialize`, or `server/discover` from 2026-07-28.";
    CRASH_ON_NOTIFICATION "crash-on-notification" Error Server "json-rpc"
        "The server exits when it gets a notification"
        "A notification has no `id` and gets no reply. Check that the key exists before you read \
         it.";
    EXITS_ON_UNKNOWN_METHOD "exits-on-unknown-method" Error Server "stateless"
        "The server exits on a method that it does not know"
        "Answer with error -32601 and keep running. Hosts now probe with `server/discover` first.";
    MISSING_TOOLS_CAPABILITY "missing-tools-capability" Error Server "lifecycle"
        "The server has tools, but does not declare them"
        "Put \"tools\": {} in its capabilities, or hosts will never ask for the list.";
    NOTHING_OFFERED "nothing-offered" Note Server "debugging"
        "The server is connected, but offers nothing"
        "If it should have tools, check that it declares `tools` and that its list is not empty.";
    UNREACHABLE "unreachable" Error Host "stateless"
        "The server cannot be reached, or fails at the HTTP level"
        "Check that it is running, and that the URL's host, port and path are right.";
    STREAM_CUT "stream-cut" Error Server "http-in-production"
        "A stream of events ends before its response"
        "See whether the server crashed, or a proxy timed out. Keep a slow stream alive with \
         progress or comment lines.";
    SESSION_LOST "session-lost" Error Server "http-in-production"
        "The server does not know the session that it gave out"
        "Keep sessions where every worker finds them, or run the server without sessions.";
    SECOND_CLIENT_REFUSED "second-client-refused" Error Server "stateless"
        "The server serves one client, and refuses the next"
        "Make a new transport for each session, or run the server without sessions.";
    REDIRECTED "redirected" Note Host "stateless"
        "The URL is redirected, which some hosts do not follow"
        "Put the final URL in the config.";
    NOTIFICATION_STATUS "notification-status" Warning Server "stateless"
        "A notification is not answered with a bare HTTP 202"
        "Answer a POST that holds no request with the status 202, and no body.";
    ORIGIN_NOT_CHECKED "origin-not-checked" Warning Server "http-in-production"
        "The server accepts requests from any web page"
        "Answer 403 if the `Origin` header is there and is not one that you trust. \
         Compare the whole of it, not only its start or end.";
    NEEDS_AUTH "needs-auth" Error Host "authorization"
        "The server wants credentials"
        "Sign in: from your host, or here with `--login`. Or send a valid token in the Authorization header.";
    SLOW_START "slow-start" Warning Server "lifecycle"
        "The server takes over 10 seconds to answer its first request"
        "Answer first and do slow set-up later, or install it instead of downloading it at each start.";
    LIST_FAILED "list-failed" Error Server "server-anatomy"
        "The server declares a capability, but fails to list it"
        "Implement the list method, or stop declaring the capability.";
    INVALID_INPUT_SCHEMA "invalid-input-schema" Error Server "input-schemas"
        "A tool's inputSchema is not a valid schema of an object"
        "Use {\"type\": \"object\", \"properties\": {…}, \"required\": […]}.";
    INVALID_OUTPUT_SCHEMA "invalid-output-schema" Error Server "results"
        "A tool's outputSchema is not a valid schema"
        "Correct it, or leave it out. Before 2026-07-28 it needs \"type\": \"object\", so wrap a list in an object.";
    INVALID_HEADER_MARK "invalid-header-mark" Error Server "stateless"
        "A tool has a bad `x-mcp-header`, so clients over HTTP must leave it out"
        "Mark only a string, integer or boolean under `properties`, with a unique name that a header can have.";
    ENDLESS_PAGINATION "endless-pagination" Error Server "server-anatomy"
        "A list never reaches its last page"
        "Send the page that `cursor` asks for, and leave `nextCursor` out of the last page.";
    INVALID_TOOL_NAME "invalid-tool-name" Warning Server "primitives"
        "A tool's name may be refused by hosts"
        "Use 1 to 128 ASCII letters, digits, `_`, `-` and `.`.";
    DUPLICATE_TOOL_NAME "duplicate-tool-name" Warning Server "primitives"
        "Two tools have the same name"
        "Give each tool its own name, because a call can reach only one of them.";
    TOP_LEVEL_COMPOSITION "top-level-composition" Note Server "input-schemas"
        "Claude's and OpenAI's APIs refuse oneOf, anyOf and allOf at the top level of an inputSchema"
        "Put every argument under `properties`, and check the combination in the handler. Claude \
         Code and other hosts that use those APIs drop the tool, or fail with error 400.";
    ARRAY_WITHOUT_ITEMS "array-without-items" Note Server "input-schemas"
        "VS Code, and OpenAI's and Gemini's APIs, refuse an array with no `items`"
        "For those hosts, say what the array holds, as in \"items\": {\"type\": \"string\"}.";
    REFUSED_ARGUMENT_NAME "refused-argument-name" Note Server "input-schemas"
        "Claude's API refuses the name of an argument"
        "For Claude Code and other hosts that use it, give each property key 1 to 64 ASCII \
         letters, digits, `_`, `-` and `.`.";
    NON_STRING_ENUM "non-string-enum" Note Server "input-schemas"
        "Gemini's API refuses an enum with an empty string, or with other values than strings"
        "For hosts that pass schemas to Gemini unchanged, list only strings that are not empty, \
         or name the values in the description.";
    UNDEFINED_REQUIRED "undefined-required" Note Server "input-schemas"
        "Gemini's API refuses a `required` name that is not among the `properties`"
        "For Gemini CLI and other hosts that use it, define the property, or take it out of `required`.";
    UNRESOLVABLE_SCHEMA "unresolvable-schema" Note Server "input-schemas"
        "A schema has an unknown dialect or an outside `$ref`, which any host may refuse"
        "Write JSON Schema 2020-12, and keep what `$ref` points at under `$defs`: hosts do not fetch it.";
    LONG_TOOL_NAME "long-tool-name" Note Server "primitives"
        "A tool's name may be too long once Claude Code or VS Code has prefixed it"
        "Shorten it, or the server's name in the config: with the host's prefix, model APIs take 64 characters.";
    DOTTED_TOOL_NAME "dotted-tool-name" Note Server "primitives"
        "Claude's and OpenAI's APIs refuse a dot in a tool's name"
        "Use `_` in its place: hosts that pass the name on unchanged, such as Claude Desktop, refuse the tool.";
    TOO_MANY_TOOLS "too-many-tools" Note Server "primitives"
        "The server has more tools than the 128 that VS Code and OpenAI's API take at once"
        "Offer fewer tools, or turn some off in the host: the limit counts those of all servers together.";
    VAGUE_DESCRIPTION "vague-description" Note Server "input-schemas"
        "A tool's description says too little for a model to choose by"
        "Say what the tool does, and when to use it.";
    TWIN_DESCRIPTIONS "twin-descriptions" Note Server "input-schemas"
        "Two tools have the same description, so a model must guess between them"
        "Say in each description what that tool does, and when to use it in place of the other.";
    UNDESCRIBED_ARGUMENT "undescribed-argument" Note Server "input-schemas"
        "A tool's argument has no description"
        "Give each argument a `description` in the schema, with its unit or its form and an example.";
    MALFORMED_TOOL_RESULT "malformed-tool-result" Error Server "results"
        "A tool's result has the wrong shape"
        "Return {\"content\": [{\"type\": \"text\", \"text\": \"…\"}]}: an array, even for one block.";
    OUTPUT_SCHEMA_VIOLATION "output-schema-violation" Error Server "results"
        "A tool's result does not fit its outputSchema"
        "Return `structuredContent` that fits the schema, or remove the schema.";
    CRASH_ON_CALL "crash-on-call" Error Server "errors"
        "The server exits before it replies"
        "Find in its log why it ended. A handler should catch a failure and reply: a tool with \
         `isError: true`, any other with a JSON-RPC error.";
    OVERSIZED_OUTPUT "oversized-output" Warning Server "security"
        "A result has over 100,000 characters"
        "Shorten the result, or split it into pages: all of it goes into the model's context.";
    UNLISTED_TOOL "unlisted-tool" Warning Server "errors"
        "A call to a tool that is not listed succeeds"
        "Answer an unknown name with the error -32602. If the tool is meant to exist, list it.";
    HANDLER_EXCEPTION "handler-exception" Note Server "errors"
        "A handler threw an exception"
        "Find the line in the stack trace on stderr, and handle the case there.";
    TOOL_ERROR "tool-error" Note Server "errors"
        "A tool reported a failure; the protocol worked"
        "Read its text: the cause is in the arguments, or in what the tool works on.";
    REQUEST_REFUSED "request-refused" Note Server "errors"
        "The server answered with a JSON-RPC error"
        "Check the name and the arguments against a fresh list.";
    EMPTY_RESULT "empty-result" Note Server "results"
        "A tool returned no content, which is valid but useless"
        "Always return a block of text, even if it only says that nothing was found.";
    EMPTY_TEXT "empty-text" Note Server "results"
        "A tool's result is an empty text, which tells a model nothing"
        "Say in words that nothing was found, or what was done.";
    UNREADABLE_RESULT "unreadable-result" Note Server "results"
        "A tool's text is a dump of internal objects"
        "Return the values themselves, as prose or as JSON with meaningful keys. A coroutine or \
         a promise needs `await`, a generator must be read, and `undefined` means that no \
         value came.";
    DEPENDS_ON_TERMINAL "depends-on-terminal" Note Host "lifecycle"
        "The server works here, but fails from another folder with a bare environment"
        "A desktop host may start it that way. Give absolute paths, and set the variables that it \
         needs under `env` in its entry.";
    NO_EXIT_ON_EOF "no-exit-on-eof" Warning Server "lifecycle"
        "The server keeps running after its stdin is closed"
        "Exit at the end of input; a loop that reads again, a timer or an open connection often keeps a process alive.";
}
