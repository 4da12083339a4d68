//! A session of kimi-cli: its header, and its context where there is no wire.

use super::schema::{ContextRecord, State, SubagentMeta, WorkDirs};
use super::wire;
use crate::container::Input;
use crate::container::json::List;
use crate::formats::kimi::content::{self, Outcome};
use crate::formats::kimi::layout;
use crate::formats::kimi::map::Logs;
use crate::formats::support::{Children, Context, MAIN, Place, Resumable, Sink, Thread, file_name};
use crate::model::{Detail, Fork, Message, Result};
use std::collections::HashMap;
use std::path::Path;

pub(in crate::formats::kimi) fn session(
    logs: &Logs<'_>,
    starts_with_context: bool,
    out: &mut Sink<'_>,
) -> Result<()> {
    let session = logs.folder.or_else(|| logs.inputs.first()?.0.path());
    out.header.cwd = session.and_then(|session| cwd(session, out.cx));
    if let Some(folder) = logs.folder
        && let Some(state) = out.document::<State>(&folder.join("state.json"))?
    {
        header(state.get(), out);
    }
    let mut models = HashMap::<String, String>::new();
    let (children, chats) = logs.start_chats(out, |out, input, chat| {
        let Some(path) = input.path() else { return Ok(()) };
        if let Some(meta) = out.document::<SubagentMeta>(&path.with_file_name("meta.json"))? {
            let meta = meta.get();
            chat.title = meta.description().map(Into::into);
            chat.agent_name = meta.subagent_type().map(Into::into);
            let model = meta.launch_spec().and_then(|it| it.effective_model());
            models.extend(model.map(|model| (chat.id.clone(), model.into())));
            out.report(meta.json().take_notes());
        }
        Ok(())
    })?;
    let mut seed = None;
    for (index, ((input, id), chat)) in logs.inputs.iter().zip(chats).enumerate() {
        let name = id.unwrap_or("main");
        let outcome = if index == 0 && starts_with_context {
            context(input, name, Thread::new(chat), &children, out)
        } else {
            let mut agent = wire::Agent::new(chat, name, id.is_some());
            agent.model = models.remove(name);
            agent.summaries = input.path().map(|log| summaries(log, out.cx)).unwrap_or_default();
            wire::read(input, agent, &children, &mut seed, out)
        };
        if chat == MAIN { outcome } else { out.tolerate(outcome).map(drop) }?;
    }
    Ok(())
}

fn header(state: State<'_>, out: &mut Sink<'_>) {
    let header = &mut out.header;
    header.title = state.custom_title().map(Into::into);
    header.archived = state.archived();
    let more = List::each(state.additional_dirs()).map(Into::into);
    header.folders = header.cwd.iter().cloned().chain(more).collect();
    // Only its title tells that a session is a copy.
    let is_copy = |title: &String| title.starts_with("Fork: ") || title.starts_with("Undo: ");
    header.forked_from = header.title.as_ref().is_some_and(is_copy).then(Fork::default);
    out.report(state.json().take_notes());
}

fn cwd(session: &Path, cx: &Context) -> Option<String> {
    let path = session.ancestors().nth(3)?.join("kimi.json");
    let buckets = cx.shared(&path, || {
        let list = cx.json::<WorkDirs>(&path)?;
        let paths = List::each(list.get().work_dirs()).filter_map(|it| it.path());
        Some(paths.map(|path| (layout::bucket(&path), path.into())).collect::<HashMap<_, String>>())
    });
    // A remote machine's name stands before the digest.
    buckets.as_ref().as_ref()?.get(file_name(session.parent()?).rsplit('_').next()?).cloned()
}

/// The summaries of a log's compactions, the first last. Each opens the context that followed it.
fn summaries(log: &Path, cx: &Context) -> Vec<String> {
    let earlier = (1..).map(|number| log.with_file_name(format!("context_{number}.jsonl")));
    let mut contexts: Vec<_> = earlier.take_while(|path| cx.has_file(path)).collect();
    // Without the earlier contexts, as in a fork, the last summary has no known place.
    if contexts.is_empty() || !cx.companions || cx.detail < Detail::Full {
        return Vec::new();
    }
    contexts.push(log.with_file_name("context.jsonl"));
    let summary = |path| {
        cx.peek::<ContextRecord, _>(&Place::File(path), |record| match record {
            ContextRecord::Message(message) => Some(message.content().and_then(|it| it.summary())),
            _ => None,
        })?
    };
    let mut summaries: Vec<_> = contexts.into_iter().rev().filter_map(summary).collect();
    summaries.dedup();
    summaries
}

impl Resumable for (Thread, Children) {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.1.carry_over(&fresh.1)
    }
}

fn context(
    input: &Input,
    name: &str,
    thread: Thread,
    children: &Children,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut state = (thread, children.traced());
    out.log::<ContextRecord, _>(input, (), &mut state, |(thread, children), out, record, number| {
        let ContextRecord::Message(it) = record else {
            matches!(record, ContextRecord::Unknown(_)).then(|| record.note_unknown());
            return Ok(());
        };
        let role = content::role(it.role().as_deref());
        let mut message = Message::new(role, format!("{name}-{number}"), None);
        message.refs.extend(out.reference(it.json()));
        let (call_id, output) = (it.tool_call_id().unwrap_or_default(), it.content());
        let outcome = Outcome { call_id, output, remark: None, failed: None, duration_ms: None };
        outcome.link(children, thread);
        content::whole(out, &mut message, &outcome, it.tool_calls());
        thread.push(out, message)
    })
}
