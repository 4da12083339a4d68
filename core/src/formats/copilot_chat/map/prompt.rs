//! The user message of a turn.

use super::turn::Stamp;
use crate::container::json::{Decode, Json, List, Str};
use crate::container::{Input, base64_size, reference_to};
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::{Prompt, PromptPart, Request, Resource, Variable, Variables};
use crate::model::{Attachment, Detail, Message, Part, Ref, Result, Role, Span};
use std::borrow::Cow;

pub(super) fn message(
    request: Request<'_>,
    stamp: &Stamp,
    detail: Detail,
    loader: &mut Loader<'_>,
) -> Result<Option<Message>> {
    let Some(prompt) = request.message() else { return Ok(None) };
    let mut message = stamp.message(Role::User, "", stamp.time);
    let text = prompt.text();
    let words = || text.map_or_else(|| text_of_parts(prompt).into(), |text| text.get());
    match generated_by(request) {
        None => message.parts.extend(Part::text(words())),
        label if detail == Detail::Full => message.parts.extend(Part::context(words(), label)),
        _ => {}
    }
    if detail >= Detail::Text {
        let whole = request.json().get("message").and_then(Json::reference);
        message.refs.extend(whole.or_else(|| text?.json().reference()));
    }
    if detail == Detail::Full {
        let variables = match request.variable_data().and_then(|data| data.variables()) {
            Some(Variables::List(list)) => Some(list),
            _ => request.json().get("message").and_then(|message| message.peek("attachments")),
        };
        for variable in List::each(variables) {
            message.parts.extend(attachment(variable, loader)?);
        }
    }
    Ok(Some(message))
}

/// What made a prompt that the person did not type.
fn generated_by(request: Request<'_>) -> Option<&'static str> {
    if request.confirmation().is_some() {
        return Some("confirmation");
    }
    let flags = [request.is_system_initiated(), request.request_hidden_from_transcript()];
    flags.contains(&Some(true)).then_some("system")
}

fn text_of_parts(prompt: Prompt<'_>) -> String {
    let Prompt::Parsed(prompt) = prompt else { return String::new() };
    let text = |part: PromptPart<'_>| part.json().peek::<Str<'_>>("text").map(Cow::into_owned);
    List::each(prompt.parts()).filter_map(text).collect()
}

fn attachment(variable: Variable<'_>, loader: &mut Loader<'_>) -> Result<Option<Part>> {
    let kind = variable.kind();
    let named = Attachment {
        name: variable.name().map(Cow::into_owned),
        media_type: variable.mime_type().map(Cow::into_owned),
        ..Attachment::default()
    };
    let value =
        variable.json().get("value").or_else(|| variable.values()?.iter().next()?.get("value"));
    if let Some(value) = value
        && let Some((size, reference)) = bytes(value, kind.as_deref(), &loader.stored.input)?
    {
        return Ok(Some(Part::Attachment(Attachment { size, reference, ..named })));
    }
    let content = |json: Json<'_>| {
        Some((
            json.as_str().map(Cow::into_owned),
            json.is_object().then(|| Resource::decode(json)?.to_path()),
        ))
    };
    let (text, path) =
        value.map(|value| loader.look(value, content)).transpose()?.flatten().unwrap_or_default();
    if kind.as_deref() == Some("image") {
        return Ok(Some(Part::Attachment(Attachment { uri: path.flatten().or(text), ..named })));
    }
    let uri = path.flatten().or_else(|| variable.uri()?.to_path());
    let text = variable.code().or(variable.output()).map(|text| text.get().into()).or(text);
    let label = kind.as_deref().or(Some("variable"));
    Ok(match text {
        Some(text) => Part::context(text, label),
        None if variable.automatically_added() == Some(true) => {
            uri.or(named.name).and_then(|name| Part::context(name, label))
        }
        None => Some(Part::Attachment(Attachment { uri, ..named })),
    })
}

/// The size and place of a value that is bytes: `{"0":137,"1":80,…}`, `{"$base64":"…"}`, or for
/// an image also an array or a string of base64.
fn bytes(
    value: Json<'_>,
    kind: Option<&str>,
    input: &Input,
) -> Result<Option<(Option<u64>, Option<Ref>)>> {
    let is_image = kind == Some("image");
    if let Some(span) = value.elided() {
        let size = elided_size(span, input)?;
        if size.is_none() && !is_image {
            return Ok(None);
        }
        return Ok(Some((size, Some(reference_to(input, span)?))));
    }
    let bare = value.raw_str().filter(|text| is_image && !text.starts_with(b"http"));
    let size = match value.get("$base64").and_then(Json::raw_str).or(bare) {
        Some(encoded) => base64_size(encoded),
        None if value.has("0") || (is_image && value.is_array()) => value.children().count() as u64,
        None => return Ok(None),
    };
    Ok(Some((Some(size), value.reference())))
}

/// The number of bytes in either kind of object, from its two ends alone.
fn elided_size(span: Span, input: &Input) -> Result<Option<u64>> {
    const END: u64 = 256;
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    input.append(Span { start: span.start, end: span.end.min(span.start + END) }, &mut head)?;
    input.append(
        Span { start: span.start.max(span.end.saturating_sub(END)), end: span.end },
        &mut tail,
    )?;
    Ok(size_from_ends(&head, &tail, span.len()))
}

fn size_from_ends(head: &[u8], tail: &[u8], length: u64) -> Option<u64> {
    let is_quote = |byte: &u8| *byte == b'"';
    let first_key = head.strip_prefix(b"{")?.split(is_quote).nth(1)?;
    let mut backwards = tail.rsplit(is_quote);
    let (after, last_string) = (backwards.next()?, backwards.next()?);
    match first_key {
        b"0" => std::str::from_utf8(last_string).ok()?.parse::<u64>().ok()?.checked_add(1),
        b"$base64" => {
            let opening = memchr::memchr_iter(b'"', head).nth(2)?;
            let padding = last_string.iter().rev().take_while(|byte| **byte == b'=').count();
            let around = opening + after.len() + padding + 2;
            Some(length.checked_sub(around as u64)? * 3 / 4)
        }
        _ => None,
    }
}
