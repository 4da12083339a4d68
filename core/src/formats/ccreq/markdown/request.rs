use super::{ANCHOR, Findings, SHORT, WARNING, closings, message, metadata, opening, streamed};
use crate::formats::ccreq::{Outcome, Request, Response};
use crate::model::Role;
use std::collections::HashSet;

const MESSAGES: &str = "\n## Request Messages";

/// A message's role and body.
type Section<'a> = (Role, &'a str);

/// One way to read the end of a document.
struct Ending<'a> {
    prediction: Option<&'a str>,
    outcome: Outcome,
    rest: &'a str,
}

/// The name, the id, and the text after the heading of the metadata.
pub(super) fn start(text: &str) -> Option<(&str, &str, &str)> {
    let warned = text.strip_prefix(WARNING).and_then(|rest| Some(rest.split_once('\n')?.1));
    let (heading, rest) = warned.unwrap_or(text).strip_prefix("# ")?.split_once('\n')?;
    let (name, id) = heading.rsplit_once(" - ")?;
    let (contents, rest) = rest.split_once("## Metadata\n").unwrap_or((rest, ""));
    let is_listing = |line: &str| line.is_empty() || line.trim_start().starts_with("- [");
    let has_id = || rest.lines().take(32).any(|line| line.starts_with("ourRequestId"));
    let is_fenced = rest.starts_with("<pre><code>\n") || rest.starts_with("~~~\n");
    let is_whole = contents.lines().all(is_listing) && is_fenced;
    match warned {
        Some(_) => is_whole || rest.len() < 12,
        None => is_whole && has_id(),
    }
    .then_some((name, id, rest))
}

pub(super) fn parse(text: &str, findings: &mut Findings<'_>) -> Option<Request> {
    let (name, id, rest) = start(text)?;
    let styled = rest.rfind("\n\n<style>\n").filter(|at| {
        rest[*at..].split_once("</style>").is_some_and(|(_, after)| after.trim().is_empty())
    });
    let rest = styled.map_or(rest, |at| &rest[..at]);
    let (opener, rest) = rest.split_once('\n').unwrap_or_default();
    let closer = if opener == "~~~" { opener } else { "</code></pre>" };
    let closed = closings(rest, closer)
        .find(|(_, after)| after.starts_with(MESSAGES) || ending(after).is_some());
    let (lines, rest) =
        closed.unwrap_or_else(|| (rest.rsplit_once('\n').unwrap_or_default().0, ""));
    let (metadata, keys) = metadata::parse(lines, findings);
    let expected: &[_] = match (keys.contains("usage"), keys.contains("requestId")) {
        (true, _) => &[Outcome::Success],
        (_, true) => &[Outcome::Failure, Outcome::Truncated],
        _ => &[Outcome::Cancelled],
    };
    let (sections, ending) = split(rest.strip_prefix(MESSAGES).unwrap_or(rest), expected, findings);
    let (mut messages, mut calls) = (Vec::new(), HashSet::new());
    for (role, body) in sections {
        let message = message::parse(role, body, findings);
        calls.extend(message.calls.iter().map(|call| call.id.clone()));
        if role == Role::Tool && message.call_id.as_ref().is_none_or(|id| !calls.contains(id)) {
            findings.ambiguous("a tool message answers no call, and may be a quotation", body);
        }
        messages.push(message);
    }
    if ending.is_none() {
        findings.torn();
    }
    Some(Request {
        id: id.to_owned(),
        name: name.to_owned(),
        metadata,
        messages,
        prediction: ending.as_ref().and_then(|it| it.prediction).map(Into::into),
        response: ending.map(|it| response(&it, styled.is_some(), findings)),
        body: None,
    })
}

/// The role and fence of the message that starts on the next line, and the text from its body on.
fn header(text: &str) -> Option<(Role, &str, &str)> {
    let text = text.strip_prefix("\n### ")?;
    let (role, rest) = message::ROLES
        .iter()
        .find_map(|(role, name)| Some((*role, text.strip_prefix(name)?.strip_prefix('\n')?)))?;
    let (fence, _, inside) = opening(rest).filter(|(_, tag, _)| *tag == "md")?;
    Some((role, fence, inside))
}

/// The messages and the ending. Of several endings, it takes the last that fits the metadata.
fn split<'a>(
    text: &'a str,
    expected: &[Outcome],
    findings: &mut Findings<'_>,
) -> (Vec<Section<'a>>, Option<Ending<'a>>) {
    let (mut sections, mut endings, mut next) = (Vec::new(), Vec::new(), header(text));
    if next.is_none() {
        return (sections, ending(text));
    }
    'messages: while let Some((role, fence, inside)) = next.take() {
        let (mut searched, mut quoted_until) = (0, 0);
        for (body, after) in closings(inside, fence) {
            if fence.len() == SHORT && body.len() >= quoted_until {
                let from = std::mem::replace(&mut searched, body.len()).max(quoted_until);
                if let Some(quote) = quotation(inside, from..body.len()) {
                    findings.ambiguous("a message quotes another request", &inside[quote.start..]);
                    quoted_until = quote.end;
                }
            }
            if body.len() < quoted_until {
                continue;
            }
            next = after.strip_prefix('\n').and_then(header);
            if next.is_some() {
                sections.push((role, body));
                continue 'messages;
            }
            if let Some(ending) = ending(after) {
                let is_certain = ending.is_certain();
                // A prediction has a safe fence, and nothing in it is an ending.
                quoted_until = inside.len() - ending.rest.len();
                endings.push((sections.len(), (role, body), ending));
                if is_certain {
                    break 'messages;
                }
            }
        }
        // All of it, should the document prove to have no ending.
        let last = closings(inside, fence).last().filter(|(_, after)| after.len() < 64);
        sections.push((role, last.map_or(inside, |(body, _)| body)));
    }
    if let [_, (.., second), ..] = &endings[..] {
        findings.ambiguous("the request has several endings", second.rest);
    }
    let fitting = endings.iter().rposition(|(.., ending)| expected.contains(&ending.outcome));
    endings.truncate(fitting.map_or(endings.len(), |at| at + 1));
    let Some((count, last, ending)) = endings.pop() else { return (sections, None) };
    sections.truncate(count);
    sections.push(last);
    (sections, Some(ending))
}

/// The messages of another request that begin within `range`, up to its end if that is quoted too.
fn quotation(text: &str, range: std::ops::Range<usize>) -> Option<std::ops::Range<usize>> {
    let opens = |at: &usize| header(&text[at + MESSAGES.len()..]).is_some();
    let starts = text.get(range.clone())?.match_indices(MESSAGES);
    let start = starts.map(|(at, _)| range.start + at).find(opens)?;
    let quoted = text[start + 1..].split(MESSAGES).next()?;
    Some(start + 1..start + 1 + quoted.find("\n</style>").unwrap_or(0))
}

fn ending(text: &str) -> Option<Ending<'_>> {
    let (prediction, text) = match text.trim_start_matches('\n').strip_prefix("## Prediction\n") {
        Some(fenced) => {
            let (fence, _, inside) = opening(fenced)?;
            closings(inside, fence).next().map(|(prediction, after)| (Some(prediction), after))?
        }
        None => (None, text),
    };
    let text = text.strip_prefix("\n\n\n")?.trim_start_matches('\n');
    let text = text.strip_prefix(ANCHOR).unwrap_or(text);
    let headings = [
        ("## Response\n### Assistant\n", Outcome::Success),
        ("## Response (truncated)\n### Assistant\n", Outcome::Truncated),
        ("## FAILED: ", Outcome::Failure),
        ("## CANCELED", Outcome::Cancelled),
    ];
    headings.into_iter().find_map(|(heading, outcome)| {
        Some(Ending { prediction, outcome, rest: text.strip_prefix(heading)? })
    })
}

impl Ending<'_> {
    /// Whether it is one fence to the end of the document, so that no other ending can follow.
    fn is_certain(&self) -> bool {
        let closed =
            opening(self.rest).and_then(|(fence, _, inside)| closings(inside, fence).next());
        closed.is_some_and(|(_, after)| after.trim_start().is_empty())
    }
}

fn response(ending: &Ending<'_>, is_whole: bool, findings: &mut Findings<'_>) -> Response {
    let Ending { outcome, rest, .. } = *ending;
    let bare = Response { outcome, ..Response::default() };
    match outcome {
        Outcome::Cancelled => return bare,
        Outcome::Failure => {
            return Response { reason: super::defined(rest).map(Into::into), ..bare };
        }
        Outcome::Success | Outcome::Truncated => {}
    }
    let (fence, tag, inside) = opening(rest).unwrap_or(("~~~", "", ""));
    let closed = closings(inside, fence).last();
    let closed = closed.filter(|(_, after)| {
        is_whole || after.trim().is_empty() || after.trim_start().starts_with("<s")
    });
    if closed.is_none() {
        findings.torn();
    }
    let text = closed.map_or(inside, |(text, _)| text);
    if tag == "md" {
        return Response {
            outcome,
            ..streamed(text, &mut |at| findings.ambiguous(message::UNPARSED, at))
        };
    }
    let several = text.strip_prefix("<<").and_then(|it| it.strip_suffix(">>"));
    let choices = match several.filter(|it| outcome == Outcome::Success && it.contains(">>, <<")) {
        Some(several) => several.split(">>, <<").map(Into::into).collect(),
        None => vec![text.to_owned()],
    };
    Response { choices, ..bare }
}
