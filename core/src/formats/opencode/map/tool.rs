//! A call, its result and its edits, which one part holds.

use super::draft::attachment;
use super::{Draft, Transcript};
use crate::container::json::{Json, List, Map, Str};
use crate::formats::opencode::{
    self as native, InvocationPart, Times, ToolError, ToolMetadata, ToolPart, ToolState,
};
use crate::formats::support::{Sink, edits, tools};
use crate::model::{Detail, EditOp, Part, RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus};

/// How the errors of calls start that did not fail by themselves.
const STOPS: [(&str, ToolStatus); 5] = [
    ("The user rejected permission", ToolStatus::Denied),
    ("The user has specified a rule", ToolStatus::Denied),
    ("The user dismissed", ToolStatus::Denied),
    ("Tool execution aborted", ToolStatus::Cancelled),
    ("Tool execution interrupted", ToolStatus::Cancelled),
];

/// What the output of a command without an exit code says.
const KILLS: [(&str, ToolStatus); 2] = [
    ("User aborted the command", ToolStatus::Cancelled),
    ("terminated command after exceeding timeout", ToolStatus::Error),
];

fn call(
    id: Option<Str<'_>>,
    name: Option<Str<'_>>,
    input: Option<Json<'_>>,
    out: &Sink<'_>,
) -> Option<ToolCall> {
    let mut call = tools::call(id.unwrap_or_default(), &name.unwrap_or_default(), RawJson::null());
    match &*call.name {
        "list" => call.category = ToolCategory::Search,
        "codesearch" => call.category = ToolCategory::Web,
        _ => {}
    }
    let is_wanted = out.wants(Detail::Text) || call.category == ToolCategory::Agent;
    is_wanted
        .then(|| ToolCall { input: input.map_or_else(RawJson::null, Json::to_arguments), ..call })
}

fn duration(time: Option<Times<'_>>) -> Option<u64> {
    let time = time?;
    time.end().or_else(|| time.completed())?.since(time.start().or_else(|| time.ran())?)
}

/// The result of a call that has ended. Its files go to `files`.
fn result(state: ToolState<'_>, files: &mut Vec<Part>) -> Option<ToolResult> {
    let failed = match state.status().as_deref() {
        Some("completed") => false,
        Some("error") => true,
        None if state.error().is_some() => true,
        None if state.output().is_some() || state.content().is_some() => false,
        _ => return None,
    };
    let (error, stop) = match state.error() {
        Some(ToolError::Text(text)) => (Some(text.get().into_owned()), None),
        Some(ToolError::Failure(it)) if it.is_abort() => (it.text(), Some(ToolStatus::Cancelled)),
        Some(ToolError::Failure(it)) => {
            let is_refusal = it.kind().is_some_and(|kind| kind.starts_with("permission."));
            (it.text(), is_refusal.then_some(ToolStatus::Denied))
        }
        None => (None, None),
    };
    let told = error.as_deref().unwrap_or_default().trim_start_matches("Error: ");
    let stop = stop.or(STOPS.iter().find(|(start, _)| told.starts_with(start)).map(|it| it.1));
    let mut texts: Vec<_> = error.map(Str::from).into_iter().collect();
    texts.extend(state.output().map(|text| text.get()));
    files.extend(List::each(state.attachments()).map(attachment));
    for item in List::each(state.content()) {
        match item {
            native::Part::Text(it) => texts.extend(it.text().map(|text| text.get())),
            native::Part::File(it) => files.push(attachment(it)),
            _ => drop(item.note_unknown()),
        }
    }
    let result = ToolResult::new("", texts.join("\n"), Some(failed));
    Some(ToolResult { status: stop.or(result.status), ..result })
}

impl Transcript<'_> {
    pub(super) fn tool(&self, draft: &mut Draft, part: ToolPart<'_>, out: &Sink<'_>) {
        let (id, name) =
            (part.call_id().or_else(|| part.id()), part.tool().or_else(|| part.name()));
        let state = part.state();
        let Some(call) = call(id, name, state.and_then(ToolState::input), out) else { return };
        let mut files = Vec::new();
        let ended = state.filter(|_| out.wants(Detail::Full)).and_then(|state| {
            let duration_ms = duration(state.time().or_else(|| part.time()));
            Some(ToolResult { duration_ms, ..result(state, &mut files)? })
        });
        let places = state.into_iter().flat_map(|state| [state.metadata(), state.structured()]);
        let metadata = places.flatten().find(|it| it.json().children().next().is_some());
        self.exchange(draft, call, ended, metadata);
        draft.message.parts.append(&mut files);
    }

    pub(super) fn invocation<'a>(
        &self,
        draft: &mut Draft,
        part: InvocationPart<'a>,
        metadata: Option<Map<'a, ToolMetadata<'a>>>,
        out: &Sink<'_>,
    ) {
        let Some(it) = part.tool_invocation() else { return };
        let Some(call) = call(it.tool_call_id(), it.tool_name(), it.args(), out) else { return };
        let metadata = metadata.and_then(|all| all.get(&call.id));
        let ended = it.result().filter(|_| out.wants(Detail::Full)).map(|text| {
            let failed = metadata.map(|it| it.json().peek("error") == Some(true));
            let duration_ms = duration(metadata.and_then(|it| it.json().peek("time")));
            ToolResult { duration_ms, ..ToolResult::new("", text.get(), failed) }
        });
        self.exchange(draft, call, ended, metadata);
    }

    fn exchange(
        &self,
        draft: &mut Draft,
        mut call: ToolCall,
        result: Option<ToolResult>,
        metadata: Option<ToolMetadata<'_>>,
    ) {
        if call.category == ToolCategory::Agent {
            // Short ids repeat, and a suffix would depend on the calls that a summary leaves out.
            if call.id.len() < 16 {
                let id = format!("{}@{}", call.id, draft.message.id);
                call.native_id = Some(std::mem::replace(&mut call.id, id));
            }
            let child =
                metadata.and_then(|it| it.session_id().or(it.json().get("sessionID"))?.as_str());
            draft.spawns.extend(child.map(|child| (child.into(), call.id.clone())));
        }
        let Some(mut result) = result else {
            return draft.message.parts.push(Part::ToolCall(call));
        };
        result.call_id.clone_from(&call.id);
        if let Some(code) = metadata.and_then(|it| it.exit()?.as_i64()) {
            result.exited(Some(code));
        } else if call.category == ToolCategory::Shell {
            let kill = KILLS.iter().find(|(words, _)| result.text.contains(words));
            result.status = kill.map(|it| it.1).or(result.status);
        } else if call.name == "invalid" {
            // The stand-in for a malformed call.
            result.status = Some(ToolStatus::Error);
        }
        let mut changes = Vec::new();
        if call.category == ToolCategory::Edit
            && matches!(result.status, None | Some(ToolStatus::Ok))
        {
            changes =
                edits::of_call(&call, draft.cwd.clone().or_else(|| self.head.cwd()).as_deref());
        }
        if let ([edit], Some(metadata)) = (&mut changes[..], metadata) {
            edit.diff = metadata.diff().and_then(Json::as_str).map(Into::into).or(edit.diff.take());
            if metadata.exists().and_then(Json::as_bool) == Some(false) {
                edit.op = EditOp::Create;
            }
        }
        changes.iter_mut().for_each(|edit| edit.call_id = Some(call.id.clone()));
        draft.message.parts.extend([Part::ToolCall(call), Part::ToolResult(result)]);
        draft.message.parts.extend(changes.into_iter().map(Part::FileEdit));
    }
}
