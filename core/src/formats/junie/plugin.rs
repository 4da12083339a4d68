//! The IDE plugin's chains: a task gives a prompt, and its log gives the model's calls.

use super::layout::{self, Kind};
use super::{Chain, Execution, LlmResponse, PLUGIN, PluginEvent, PluginRecord, Task, map};
use crate::container::json::{Json, List, Str, Text};
use crate::container::{Hashes, Input, hash};
use crate::formats::support::{
    ChatNo, MAIN, Resumable, Sink, Store, fallback_id, file_name, tools,
};
use crate::model::{Chat, ChatKind, Detail, Message, Part, RawJson, Result, Role, ToolResult};
use std::path::{Path, PathBuf};

/// Words near the start of the instructions for the plugin's own errands.
const ERRANDS: [&str; 5] =
    ["summarize", "utility", "title creator", "Memory Extractor", "extract its key idea"];

/// A call that never runs must not wait for ever.
const MAX_OPEN: usize = 256;

pub(super) fn chain(
    kind: Kind,
    first: &Input,
    others: &[PathBuf],
    store: &mut Store<'_>,
) -> Result<()> {
    let named = first.path().and_then(layout::chain_of);
    let id = named.map_or_else(|| fallback_id(first), |(_, id)| Ok(id.to_owned()))?;
    store.session(PLUGIN, &id, |out| {
        let product = named.and_then(|(root, _)| {
            root.ancestors().nth(3).filter(|it| file_name(it) == "projects")?.parent()
        });
        out.header.client = product.map(|folder| file_name(folder).to_owned());
        out.derive_edits();
        let mut reader =
            Reader { files: others.iter().map(|it| &**it).collect(), ..Reader::default() };
        reader.file(kind, first, out)?;
        while !reader.files.is_empty() {
            reader.companion(0, out)?;
        }
        Ok(())
    })
}

#[derive(Default)]
struct Reader<'a> {
    /// Those not yet read.
    files: Vec<&'a Path>,
    tasks: Tasks,
}

/// What the logs of the tasks carry along.
#[derive(Clone, Default)]
struct Tasks {
    /// The ids of the model calls that are errands.
    errands: Hashes,
    side: Option<ChatNo>,
    /// The ids and names of calls that have no result yet.
    open: Vec<(String, String)>,
}

impl Reader<'_> {
    fn companion(&mut self, index: usize, out: &mut Sink<'_>) -> Result<()> {
        let path = self.files.remove(index);
        let kind = Kind::of_name(path).unwrap_or(Kind::TaskLog);
        let input = out.cx.open_file(path);
        let outcome = input.and_then(|input| self.file(kind, &input, out));
        out.tolerate(outcome).map(drop)
    }

    fn file(&mut self, kind: Kind, input: &Input, out: &mut Sink<'_>) -> Result<()> {
        if kind == Kind::TaskLog {
            return self.tasks.log(input, out);
        }
        out.source(input);
        let document = layout::document(input)?;
        if kind == Kind::Chain {
            let chain = Chain::from(document.head());
            (out.header.title, out.header.created_at) =
                (chain.name().map(Into::into), chain.created());
        } else {
            self.task(Task::from(document.head()), out)?;
        }
        out.report(document.diagnostics());
        Ok(())
    }

    fn task(&mut self, task: Task<'_>, out: &mut Sink<'_>) -> Result<()> {
        let id = format!("task-{}", task.id().and_then(|id| id.index()).unwrap_or(0));
        if let Some(typed) = task.context().and_then(|context| context.description()) {
            let mut prompt = Message::new(Role::User, &id, task.created());
            prompt.parts.extend(Part::text(typed.get()));
            prompt.refs.extend(out.reference(typed.json()));
            out.message(MAIN, prompt)?;
        }
        let name = task.artifact_path();
        let is_log = |file: &&Path| name.is_some() && layout::artifact(file) == name.as_deref();
        match (self.files.iter().position(is_log), task.patch()) {
            (Some(log), _) => self.companion(log, out),
            (None, Some(patch)) if !patch.undecoded().is_empty() => {
                let mut message = Message::new(Role::Assistant, id + "-patch", None);
                message.parts.push(patch.json().to_other("patch"));
                out.message(MAIN, message)
            }
            (None, _) => Ok(()),
        }
    }
}

impl Resumable for Tasks {}

impl Tasks {
    fn log(&mut self, input: &Input, out: &mut Sink<'_>) -> Result<()> {
        let name = input.path().and_then(layout::artifact).and_then(|it| it.rsplit(' ').next());
        self.open.clear();
        out.log::<PluginRecord, _>(
            input,
            (self.side, self.errands.len()),
            self,
            |this, out, record, number| {
                let message = |out: &Sink<'_>| {
                    let id = format!("{}:{number}", name.unwrap_or("log"));
                    let refs = out.reference(record.json()).into_iter().collect();
                    Message { refs, ..Message::new(Role::Assistant, id, record.timestamp()) }
                };
                match record.event() {
                    Some(PluginEvent::Request(request)) => {
                        let system = request.chat().and_then(|chat| chat.system());
                        let system = system.map(Text::undecoded).unwrap_or_default();
                        let start = String::from_utf8_lossy(system.get(..80).unwrap_or(system));
                        if ERRANDS.iter().any(|word| start.contains(word)) {
                            this.errands.extend(request.id().map(|id| hash(&*id)));
                        }
                    }
                    Some(PluginEvent::Response(it)) => this.response(it, message(out), out)?,
                    Some(PluginEvent::ActionFinished(it)) => {
                        this.action(it, None, message(out), out)?
                    }
                    Some(PluginEvent::ActionFailed(it)) => {
                        this.action(it, Some(true), message(out), out)?
                    }
                    Some(PluginEvent::Bookkeeping(_)) => {}
                    Some(unknown) => drop(unknown.note_unknown()),
                    None => drop(record.json().note_unknown("record", "kind")),
                }
                Ok(())
            },
        )
    }

    fn response(
        &mut self,
        response: LlmResponse<'_>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(answer) = response.answer() else { return Ok(()) };
        message.native_id = response.id().map(Into::into);
        message.model = answer.llm().and_then(|llm| llm.name()).map(Into::into);
        message.duration_ms = answer.time().map(|ms| ms as u64);
        let nested = answer.usage().filter(|_| answer.counts().input_tokens().is_none());
        let [outer, nested] = [Some(answer.counts()), nested].map(|it| it.and_then(map::usage));
        if let Some(mut usage) = nested.or(outer.clone()) {
            usage.tokens.costs = outer.map_or(usage.tokens.costs, |outer| outer.tokens.costs);
            usage.model.clone_from(&message.model);
            usage.provider = answer.llm().and_then(|llm| llm.provider()).map(Into::into);
            message.usage.push(usage);
        }
        for choice in List::each(answer.content_choices()) {
            let text = choice.content().filter(|_| out.wants(Detail::Text));
            message.parts.extend(text.and_then(|text| Part::text(text.get())));
            for tool in List::each(choice.usages()) {
                let position = || format!("{}-{}", message.id, self.open.len());
                let id = tool.tool_id().map_or_else(position, Into::into);
                let name = tool.tool_name().unwrap_or_default();
                message.parts.push(call(&id, &name, tool.tool_params(), out));
                self.open.push((id, name.into()));
            }
        }
        self.open.drain(..self.open.len().saturating_sub(MAX_OPEN));
        let is_errand = response.id().is_some_and(|id| self.errands.remove(&hash(&*id)));
        let chat = match self.side {
            _ if !is_errand => MAIN,
            Some(side) => side,
            None => *self.side.insert(out.chat(Chat::new(ChatKind::Side, "errands"))?),
        };
        out.message(chat, message)
    }

    fn action(
        &mut self,
        execution: Execution<'_>,
        failed: Option<bool>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(action) = execution.action() else { return Ok(()) };
        let key = action.tool_call_id();
        let ids = [key.and_then(|key| key.call_id()), key.and_then(|key| key.id()), action.id()];
        let name = action.name().or_else(|| key?.name()).unwrap_or_default();
        let by_id = self.open.iter().position(|(id, _)| ids.iter().flatten().any(|it| it == id));
        let id = match by_id.or_else(|| self.open.iter().position(|(_, it)| *it == name)) {
            Some(at) => self.open.remove(at).0,
            // Early models wrote their commands as prose.
            None => {
                let id = ids.into_iter().flatten().next().map_or(message.id.clone(), Into::into);
                let input = action.arguments().or_else(|| action.input_params());
                let parts = vec![call(&id, &name, input, out)];
                out.message(MAIN, Message { parts, ..message.clone() })?;
                id
            }
        };
        let output = execution.result().filter(|_| out.wants(Detail::Full));
        let text =
            output.and_then(|it| it.get("text").or(it.get("content")).unwrap_or(it).as_str());
        message.id.push_str("-result");
        message.role = Role::Tool;
        message.parts.push(Part::ToolResult(ToolResult::new(id, text.unwrap_or_default(), failed)));
        out.message(MAIN, message)
    }
}

fn call(id: &str, name: &str, input: Option<Json<'_>>, out: &Sink<'_>) -> Part {
    let input = match input.filter(|_| out.wants(Detail::Text)) {
        None => RawJson::null(),
        Some(list) if list.is_array() => RawJson::object(list.children().filter_map(|pair| {
            Some((pair.peek::<Str<'_>>("name")?, pair.get("value")?.to_raw_json()))
        })),
        Some(input) => input.get("rawJsonObject").unwrap_or(input).to_arguments(),
    };
    Part::ToolCall(tools::call(id, name, input))
}
