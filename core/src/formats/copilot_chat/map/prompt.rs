//! The user message of a turn.

use super::turn::Stamp;
use crate::container::json::{Decode, Json, List, Str};
use crate::container::{Input, base64_size, reference_to};
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::{Request, Resource, Variable, Variables};
use crate::model::{Attachment, Detail, Message, Part, Result, Role, Span};
use std::borrow::Cow;

pub(super) fn message(
    request: Request<'_>,
    stamp: &Stamp,
    detail: Detail,
    loader: &mut Loader<'_>,
) -> Result<Option<Message>> {
    let Some(prompt) = request.message() else { return Ok(None) };
    let mut message = stamp.message(Role::User, "", stamp.time);
    let generated = if request.confirmation().is_some() {
        Some("confirmation")
    } else {
        (request.is_system_initiated() == Some(true)).then_some("system")
    };
    let text = prompt.text();
    let part = |text: Cow<'_, str>| {
        if generated.is_some() { Part::context(text, generated) } else { Part::text(text) }
    };
    message.parts.extend(text.and_then(|text| part(text.get())));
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

fn attachment(variable: Variable<'_>, loader: &mut Loader<'_>) -> Result<Option<Part>> {
    let kind = variable.kind();
    let named = Attachment {
        name: variable.name().map(Cow::into_owned),
        media_type: variable.mime_type().map(Cow::into_owned),
        ..Attachment::default()
    };
    let value =
        variable.json().get("value").or_else(|| variable.values()?.iter().next()?.get("value"));
    if let Some(bytes) = value.filter(|value| {
        !value.has("scheme") && (kind.as_deref() == Some("image") || value.has("0"))
    }) {
        return image(bytes, named, &loader.stored.input).map(Some);
    }
    let content = |json: Json<'_>| {
        Some((
            json.as_str().map(Cow::into_owned),
            json.is_object().then(|| Resource::decode(json)?.to_path()),
        ))
    };
    let (text, path) =
        value.map(|value| loader.look(value, content)).transpose()?.flatten().unwrap_or_default();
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

fn image(value: Json<'_>, named: Attachment, input: &Input) -> Result<Part> {
    let (size, reference) =
        match value.elided() {
            Some(span) => (elided_size(span, input)?, Some(reference_to(input, span)?)),
            None if value.is_null() => (None, None),
            None => {
                let encoded = value.peek::<Str<'_>>("$base64").or_else(|| value.as_str());
                (
                    Some(encoded.map_or(value.children().count() as u64, |text| {
                        base64_size(text.as_bytes())
                    })),
                    value.reference(),
                )
            }
        };
    Ok(Part::Attachment(Attachment { size, reference, ..named }))
}

/// From the two ends alone: `{"0":137, … "4999":130}` or `{"$base64":"…"}`.
fn elided_size(span: Span, input: &Input) -> Result<Option<u64>> {
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    input.append(Span { start: span.start, end: span.start + 256 }, &mut head)?;
    input.append(Span { start: span.end - 256, end: span.end }, &mut tail)?;
    let mut strings = tail.rsplit(|byte| *byte == b'"');
    let size = || {
        let (after, last) = (strings.next()?, strings.next()?);
        if head.split(|byte| *byte == b'"').nth(1)? != b"$base64" {
            return std::str::from_utf8(last).ok()?.parse::<u64>().ok()?.checked_add(1);
        }
        let opening = memchr::memchr_iter(b'"', &head).nth(2)?;
        let padding = last.iter().rev().take_while(|byte| **byte == b'=').count();
        Some((span.len() - (opening + after.len() + padding + 2) as u64) * 3 / 4)
    };
    Ok({ size }())
}
