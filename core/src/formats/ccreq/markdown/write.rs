//! The editor's current layout, but with fences that are longer than any inside them.

use super::message::ROLES;
use super::{ANCHOR, CALL, CLEARED, SHORT, TOOL_CALL, WARNING};
use crate::container::json::{Document, Json};
use crate::formats::ccreq::{
    Call, Message, Metadata, Outcome, Part, Request, Response, ToolCall, json,
};
use crate::model::{RawJson, Role};
use std::fmt::Display;

const CAUTION: &str = "This log can hold private data, such as files and terminal output. \
    Read it through before you share it.";
const STYLE: &str = "\n<style>\n.markdown-body > pre { padding: 4px 16px; }\n</style>\n";

fn fenced(mark: char, tag: &str, body: &str) -> String {
    let run = |line: &str| line.trim_start().chars().take_while(|c| *c == mark).count();
    let longest = body.split('\n').map(run).max().unwrap_or(0);
    let fence = mark.to_string().repeat(SHORT.max(longest + 1));
    format!("{fence}{tag}\n{body}\n{fence}")
}

fn one_line(value: impl Display) -> String {
    value.to_string().replace(['\n', '\r'], " ")
}

pub(crate) fn request(it: &Request) -> String {
    let mut lines = vec![
        format!("{WARNING} {CAUTION}"),
        format!("# {} - {}\n", one_line(&it.name), one_line(&it.id)),
        "- [Request Messages](#request-messages)\n  - [System](#system)\n  - [User](#user)".into(),
    ];
    lines.extend(it.prediction.as_ref().map(|_| "- [Prediction](#prediction)".into()));
    lines.push("- [Response](#response)\n\n## Metadata\n<pre><code>".into());
    metadata(&it.metadata, it.response.as_ref().map(|it| it.outcome), &mut lines);
    lines.push("</code></pre>\n## Request Messages".into());
    lines.extend(it.messages.iter().map(message));
    let prediction = it.prediction.as_ref().map(|text| fenced('`', "markdown", text));
    lines.extend(prediction.map(|fenced| format!("## Prediction\n{fenced}")));
    lines.push(format!("\n\n{}", it.response.as_ref().map(response).unwrap_or_default()));
    lines.push(STYLE.into());
    lines.join("\n")
}

fn metadata(it: &Metadata, outcome: Option<Outcome>, lines: &mut Vec<String>) {
    fn shown(value: &Option<impl Display>) -> Option<String> {
        value.as_ref().map(one_line)
    }
    let line = |key: &str, value: &str| format!("{key:17}: {value}");
    let millis = |value: Option<u64>| value.map(|value| format!("{value}ms"));
    let succeeded = outcome == Some(Outcome::Success);
    let answered = outcome.is_some_and(|outcome| outcome != Outcome::Cancelled);
    let last = it.last_response.as_ref().map(|it| format!("{} using {}", it.id, it.model));
    // The key, the value, and whether the line is there without one.
    for (key, value, always) in [
        ("url", shown(&it.url), false),
        ("requestType", shown(&it.request_type), false),
        ("model", shown(&it.model), true),
        ("maxPromptTokens", shown(&it.max_prompt_tokens), true),
        ("maxResponseTokens", shown(&it.max_response_tokens), true),
        ("location", shown(&it.location), true),
        ("otherOptions", shown(&it.options).or(Some("{}".into())), true),
        ("reasoning", shown(&it.reasoning), false),
        ("intent", shown(&it.intent), true),
        ("startTime", shown(&it.start_time), true),
        ("endTime", shown(&it.end_time), true),
        ("duration", millis(it.duration_ms), true),
        ("ourRequestId", shown(&it.our_request_id), true),
        ("lastResponseId", shown(&last), false),
        ("requestId", shown(&it.request_id), answered),
        ("serverRequestId", shown(&it.server_request_id), answered),
        ("timeToFirstToken", millis(it.first_token_ms), succeeded),
        ("resolved model", shown(&it.resolved_model), succeeded),
        ("usage", shown(&it.usage.as_ref().map(json::write::usage)), succeeded),
    ] {
        lines.extend(value.as_deref().or(always.then_some("undefined")).map(|it| line(key, it)));
    }
    if let Some(tools) = &it.tools {
        let document = Document::parse(tools.as_str().into());
        let name = |tool: Json<'_>| {
            Some(one_line(tool.get("function").unwrap_or(tool).get("name")?.as_str()?))
        };
        let all = document.iter().flat_map(|it| it.root().children());
        let names: Vec<_> = all.map(|tool| name(tool).unwrap_or_default()).collect();
        let (count, array) = (format!("({})", names.len()), json::pretty(tools, 4));
        let names = names.join(", ");
        lines.push(format!(
            "<details>\n<summary>tools {count:9}: {names}</summary>{array}\n</details>"
        ));
    }
    lines.extend(it.extra.iter().map(|(key, value)| line(&one_line(key), &one_line(value))));
}

fn message(it: &Message) -> String {
    let part = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Image(_) => json::write::part(part).to_string(),
        Part::Thinking(it) => {
            let length = it.encrypted.as_ref().map(|it| it.len() as u64).or(it.encrypted_len);
            let text = (!it.text.is_empty()).then(|| format!("reasoning: {}", it.text));
            let length = length.map(|length| format!("encrypted_content={length} chars"));
            text.into_iter().chain(length).collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    };
    let mut lines = Vec::new();
    if it.role == Role::Tool {
        lines.push(format!("{CALL}{}", one_line(it.call_id.as_deref().unwrap_or("undefined"))));
    }
    lines.push(it.content.iter().map(part).collect::<Vec<_>>().join("\n"));
    lines.extend(it.calls.iter().map(call));
    if it.content.contains(&Part::CacheBreakpoint) {
        lines.push("[copilot_cache_control: { type: 'ephemeral' }]".into());
    }
    lines.extend(it.content.iter().find_map(|part| match part {
        Part::Marker(it) => Some(one_line(format!("[response_id: {} with {}]", it.id, it.model))),
        _ => None,
    }));
    let role = ROLES.iter().find(|(role, _)| *role == it.role).map_or("", |(_, name)| name);
    format!("### {role}\n{}\n", fenced('~', "md", &lines.join("\n")))
}

fn call(it: &Call) -> String {
    format!("{CALL}{} ({}) {}", it.name, it.id, arguments(it.arguments.as_ref()))
}

fn arguments(json: Option<&RawJson>) -> String {
    let Some(json) = json else { return "undefined".into() };
    json.parse().unwrap_or_else(|_| {
        let pretty = json::pretty(json, 2);
        let legible = pretty.split("\\\\").map(|it| it.replace("\\n", "\n").replace("\\t", "\t"));
        legible.collect::<Vec<_>>().join("\\\\")
    })
}

fn response(it: &Response) -> String {
    let text = match &it.choices[..] {
        [text] => text.clone(),
        several => several.iter().map(|text| format!("<<{text}>>")).collect::<Vec<_>>().join(", "),
    };
    let answer = |heading: &str, fenced: String| format!("{heading}\n### Assistant\n{fenced}\n");
    match it.outcome {
        Outcome::Success if it.choices.len() > 1 && it.calls.is_empty() => {
            answer("## Response", fenced('`', "markdown", &text))
        }
        Outcome::Success => {
            let cleared = it.context_cleared.as_ref().map(|it| format!("{CLEARED}{it}"));
            let text = Some(text).filter(|text| !text.is_empty());
            let lines: Vec<_> =
                text.into_iter().chain(it.calls.iter().map(call)).chain(cleared).collect();
            answer("## Response", fenced('~', "md", &lines.join("\n")))
        }
        Outcome::Truncated => {
            answer(&format!("{ANCHOR}## Response (truncated)"), fenced('`', "markdown", &text))
        }
        Outcome::Failure => {
            format!("{ANCHOR}## FAILED: {}", it.reason.as_deref().unwrap_or("undefined"))
        }
        Outcome::Cancelled => format!("{ANCHOR}## CANCELED"),
    }
}

pub(crate) fn tool_call(it: &ToolCall) -> String {
    let (id, name) = (one_line(&it.id), one_line(&it.name));
    let request =
        format!("id   : {id}\ntool : {name}\nargs : {}", arguments(it.arguments.as_ref()));
    let request = fenced('~', "", &request);
    let mut lines = vec![format!("{TOOL_CALL}{id}\n\n## Request\n{request}\n## Response")];
    lines.extend(it.response.iter().map(|part| fenced('~', "", part)));
    if let Some(thinking) = it.thinking.as_ref().filter(|it| !it.text.is_empty()) {
        lines.push("## Thinking".into());
        lines.extend(thinking.id.as_ref().map(|id| format!("thinkingId: {}", one_line(id))));
        lines.push(fenced('~', "", &thinking.text));
    }
    lines.join("\n")
}
