use super::message::{json_value, unparsed};
use super::{Findings, SHORT, TOOL_CALL, closings, opening};
use crate::formats::ccreq::{Thinking, ToolCall};

const RESPONSE: &str = "\n## Response";
const THINKING: &str = "\n## Thinking\n";

/// The id, and the text after the heading of the request.
pub(super) fn start(text: &str) -> Option<(&str, &str)> {
    let (id, rest) = text.strip_prefix(TOOL_CALL)?.split_once('\n')?;
    Some((id, rest.strip_prefix("\n## Request\n")?))
}

pub(super) fn parse(text: &str, findings: &mut Findings<'_>) -> Option<ToolCall> {
    let (id, rest) = start(text)?;
    let mut call = ToolCall { id: id.to_owned(), ..ToolCall::default() };
    if fill(&mut call, rest.trim_end_matches('\n'), findings).is_none() {
        findings.torn();
    }
    Some(call)
}

/// Absent if the text ends too soon.
fn fill(call: &mut ToolCall, text: &str, findings: &mut Findings<'_>) -> Option<()> {
    let (fence, _, inside) = opening(text)?;
    let (name, rest) = inside.split_once("\ntool : ")?.1.split_once('\n')?;
    call.name = name.to_owned();
    let from_arguments = rest.strip_prefix("args : ")?;
    let parsed = json_value(from_arguments)
        .filter(|(_, after)| after.is_empty() || after.starts_with("\n~"));
    let after = parsed.as_ref().map_or(from_arguments, |(_, after)| after);
    call.arguments = parsed.map(|(json, _)| json);
    let (text, mut rest) =
        closings(after, fence).find_map(|(text, it)| Some((text, it.strip_prefix(RESPONSE)?)))?;
    if call.arguments.is_none() {
        call.arguments = unparsed(text);
    }
    let last_thinking = rest.rfind(&format!("\n~~~{THINKING}")).map(|at| rest.len() - at - 4);
    while !rest.is_empty() {
        if let Some((id, inside, fence)) = thinking(rest) {
            let text = inside.strip_suffix(fence).and_then(|text| text.strip_suffix('\n'));
            let (id, whole) = (id.map(Into::into), text.unwrap_or(inside).to_owned());
            call.thinking = Some(Thinking { id, text: whole, ..Thinking::default() });
            return text.map(drop);
        }
        let (fence, _, inside) = opening(rest.strip_prefix('\n')?)?;
        // A part of a kind that the editor cannot show has no line at all.
        let inside_with_break = &rest[rest.len() - inside.len() - 1..];
        let closed = closings(inside_with_break, fence).find(|(_, after)| {
            let next = after.strip_prefix('\n').and_then(opening);
            let is_last = |it: &str| it.len() > SHORT || Some(after.len()) == last_thinking;
            after.is_empty()
                || fence.len() > SHORT
                || next.is_some_and(|(fence, tag, _)| fence.starts_with('~') && tag.is_empty())
                || thinking(after).is_some_and(|(.., fence)| is_last(fence))
        });
        let part = closed.map_or(inside, |(part, _)| part.strip_prefix('\n').unwrap_or(part));
        if fence.len() == SHORT && part.lines().any(|line| line == fence) {
            findings.ambiguous("a result holds fences, so its parts may be split wrongly", part);
        }
        call.response.push(part.to_owned());
        rest = closed?.1;
    }
    Some(())
}

/// The id of the reasoning that starts here, the text from its body on, and its fence.
fn thinking(text: &str) -> Option<(Option<&str>, &str, &str)> {
    let text = text.strip_prefix(THINKING)?;
    let named = text.strip_prefix("thinkingId: ").and_then(|rest| rest.split_once('\n'));
    let (fence, _, inside) = opening(named.map_or(text, |(_, rest)| rest))?;
    Some((named.map(|(id, _)| id), inside, fence))
}
