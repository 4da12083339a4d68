use super::{Guideline, PlanItem, ROW, Session, TaskContent, Workspace};
use crate::container::json::{Json, List, Text};
use crate::container::{Input, hash_json};
use crate::formats::support::{MAIN, Sink, Store, paths, tools};
use crate::model::{Detail, Message, Part, RawJson, Result, Role, ToolResult};

pub(super) fn session(json: Json<'_>, input: &Input, store: &mut Store<'_>) -> Result<()> {
    let Some(session) = json.expect::<Session<'_>>("a session") else {
        return store.report(json.take_notes());
    };
    let id = session.session_id().unwrap_or_else(|| format!("{:016x}", hash_json(json)).into());
    store.session(ROW, &id, |out| {
        out.source(input);
        out.derive_edits();
        out.header.title = session.title().or_else(|| session.name()).map(Into::into);
        (out.header.created_at, out.header.updated_at) =
            (session.created_at(), session.updated_at());
        if let Some(path) = input.path().map(|path| path.with_file_name("workspace.json"))
            && let Some(workspace) = out.document::<Workspace>(&path)?
        {
            out.header.cwd = workspace.get().folder().map(|uri| paths::from_uri(&uri));
        }
        let mut messages: Vec<_> = (1..).zip(List::each(session.messages())).collect();
        if messages.iter().all(|(_, stored)| stored.turn_index().is_some()) {
            messages.sort_by_key(|(_, stored)| stored.turn_index());
        }
        for (number, stored) in messages {
            let role = match stored.role().as_deref() {
                Some("user") => Role::User,
                Some("assistant") => Role::Assistant,
                _ => {
                    stored.json().note_unknown("message", "role");
                    continue;
                }
            };
            let mut message = Message::new(role, format!("message-{number}"), stored.timestamp());
            if role == Role::Assistant {
                message.model = stored.model().or_else(|| session.model()).map(Into::into);
            }
            message.refs.extend(out.reference(stored.json()));
            turn(message, stored.content(), stored.agent_task_content(), out)?;
        }
        out.report(json.take_notes());
        Ok(())
    })
}

/// Emits a message for each step that calls a tool, and one for the words that are left.
fn turn(
    blank: Message,
    content: Option<Text<'_>>,
    task: Option<TaskContent<'_>>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut parts = Vec::new();
    let guideline = task.and_then(TaskContent::guideline);
    let reasoning = |text: Option<Text<'_>>| Part::reasoning(text?.get());
    parts.extend(reasoning(task.and_then(TaskContent::proposal_reasoning_content)));
    say(task.and_then(TaskContent::proposal), &mut parts);
    say(guideline.and_then(Guideline::thought), &mut parts);
    for (number, step) in (1..).zip(List::each(guideline.and_then(Guideline::plan_items))) {
        parts.extend(reasoning(step.reasoning_content()));
        say(step.thought(), &mut parts);
        match step.tool_name().as_deref() {
            None | Some("") => {}
            Some("finish") => say(step.params().and_then(|it| it.peek("summary")), &mut parts),
            Some(name) => {
                let id = format!("{}-{number}", blank.id);
                let input = step.params().map_or_else(RawJson::null, Json::to_arguments);
                parts.push(Part::ToolCall(tools::call(&id, name, input)));
                let parts = std::mem::take(&mut parts);
                out.message(MAIN, Message { id: id.clone(), parts, ..blank.clone() })?;
                result(step, id, out)?;
            }
        }
    }
    say(content, &mut parts);
    if parts.is_empty() { Ok(()) } else { out.message(MAIN, Message { parts, ..blank }) }
}

/// Several members can have the same words.
fn say(text: Option<Text<'_>>, parts: &mut Vec<Part>) {
    let part = text.and_then(|text| Part::text(text.get()));
    parts.extend(part.filter(|part| !parts.contains(part)));
}

fn result(step: PlanItem<'_>, id: String, out: &mut Sink<'_>) -> Result<()> {
    let Some(result) = step.result() else { return Ok(()) };
    let mut message = Message::new(Role::Tool, format!("{id}-result"), None);
    let error = result.error_message().filter(|error| !error.is_empty());
    let failed = error.is_some().then_some(true);
    let data = result.data().filter(|_| out.wants(Detail::Full));
    let text = error.or_else(|| data.map(|it| it.as_str().unwrap_or(format!("{it:?}").into())));
    message.parts.push(Part::ToolResult(ToolResult::new(id, text.unwrap_or_default(), failed)));
    message.refs.extend(out.reference(result.json()));
    out.message(MAIN, message)
}
