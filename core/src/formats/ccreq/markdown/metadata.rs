use super::{Findings, defined};
use crate::container::json::{Decode, Document};
use crate::formats::ccreq::{Marker, Metadata, Usage, json};
use crate::model::{DiagnosticCode, RawJson};
use std::collections::HashSet;

/// The keys that are there, even with no value, tell how the request ended.
pub(super) fn parse<'a>(
    mut rest: &'a str,
    findings: &mut Findings<'_>,
) -> (Metadata, HashSet<&'a str>) {
    let (mut it, mut keys) = (Metadata::default(), HashSet::new());
    while !rest.is_empty() {
        let start = rest;
        let line;
        (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let (key, mut value) = match (line.split_once("</summary>"), line.split_once(':')) {
            (Some((_, tools)), _) if line.starts_with("<summary>tools") => ("tools", tools),
            (_, Some((key, value))) => (key.trim(), value.strip_prefix(' ').unwrap_or(value)),
            _ => {
                let goes_on = !matches!(line, "<details>" | "</details>");
                if let Some((_, value)) = it.extra.last_mut().filter(|_| goes_on) {
                    value.extend(["\n", line]);
                }
                continue;
            }
        };
        if key == "tools" && value == "[" {
            let array = &start[line.len() - 1..];
            (value, rest) = array.split_at(array.find("\n]").map_or(array.len(), |end| end + 2));
            rest = rest.strip_prefix('\n').unwrap_or(rest);
        }
        match keys.insert(key).then(|| set(&mut it, key, defined(value))) {
            Some(Some(true)) => {}
            Some(None) => {
                let message = format!("the metadata `{key}` cannot be read");
                findings.note(DiagnosticCode::BadField, &message, line);
            }
            _ => it.extra.push((key.to_owned(), value.to_owned())),
        }
    }
    (it, keys)
}

/// False for a key that has no field, and absent for a value that does not fit its field.
fn set(it: &mut Metadata, key: &str, value: Option<&str>) -> Option<bool> {
    fn read<T>(value: Option<&str>, parse: impl FnOnce(&str) -> Option<T>) -> Option<Option<T>> {
        let is_absent = |value: &&str| matches!(*value, "undefinedms" | "null" | "NaNms");
        value.filter(|value| !is_absent(value)).map_or(Some(None), |value| parse(value).map(Some))
    }
    let text = value.map(str::to_owned);
    let number = || read(value, |it| it.trim().parse().ok());
    let time = || read(value, |it| it.trim().parse().ok());
    let millis =
        || read(value, |it| Some(it.trim().strip_suffix("ms")?.parse::<f64>().ok()? as u64));
    let document = || read(value, |it| Document::parse(it.into()).ok());
    let raw = || Some(document()?.map(|it| it.root().to_raw_json()));
    match key {
        "url" => it.url = text,
        "requestType" => it.request_type = text,
        "model" => it.model = text,
        "resolved model" => it.resolved_model = text,
        "maxPromptTokens" => it.max_prompt_tokens = number()?,
        "maxResponseTokens" => it.max_response_tokens = number()?,
        "location" => it.location = number()?,
        "otherOptions" | "postOptions" => {
            it.options = raw()?.filter(|it: &RawJson| it.as_str() != "{}");
        }
        "reasoning" => it.reasoning = raw()?,
        "intent" => it.intent = text,
        "startTime" => it.start_time = time()?,
        "endTime" => it.end_time = time()?,
        "duration" => it.duration_ms = millis()?,
        "timeToFirstToken" => it.first_token_ms = millis()?,
        "ourRequestId" => it.our_request_id = text,
        "requestId" => it.request_id = text,
        "serverRequestId" => it.server_request_id = text,
        "lastResponseId" => it.last_response = value.map(|it| marker(it, " using ")),
        "tools" => it.tools = raw()?,
        "usage" => {
            if let Some(usage) = document()? {
                it.usage = Some(json::read::usage(Decode::decode(usage.root())?));
                return usage.take_notes().is_empty().then_some(true);
            }
        }
        "copilotUsage" => {
            let nano = read(value, |it| it.split_once('(')?.1.split_once(' ')?.0.parse().ok())?;
            if nano.is_some() {
                let Usage { nano_aiu, .. } = it.usage.get_or_insert_default();
                *nano_aiu = nano_aiu.or(nano);
            }
        }
        _ => return Some(false),
    }
    Some(true)
}

pub(super) fn marker(text: &str, before_model: &str) -> Marker {
    let (id, model) = text.split_once(before_model).unwrap_or((text, ""));
    Marker { id: id.to_owned(), model: model.to_owned() }
}
