//! The files that hold only text.

use super::{LOG, PlainMessage, TASK, Task};
use crate::container::Input;
use crate::formats::support::{Listed, MAIN, Place, Sink, Store, id_or_fallback};
use crate::model::{Detail, Message, Part, Result, Role, Tokens, Usage, UsageScope};

pub(super) fn task(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &["messages"])?;
    let meta = Task::from(listed.head()).meta();
    let id = meta
        .and_then(|it| it.acp_session_id().filter(|id| !id.is_empty()).or_else(|| it.task_id()));
    let id = id_or_fallback(id, input)?;
    store.session(TASK, &id, |out| {
        if let Some(meta) = meta {
            out.header.title = meta.title().map(Into::into);
            out.header.cwd = meta.workspace_path().map(Into::into);
            (out.header.created_at, out.header.updated_at) = (meta.created_at(), meta.updated_at());
        }
        out.elements::<PlainMessage>(&listed, "messages", message)
    })
}

pub(super) fn log(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let place = Place::Bytes(input.without_progress());
    let id = store.cx.peek::<PlainMessage, _>(&place, |line| line.session_id().map(String::from));
    let id = id_or_fallback(id, input)?;
    store.session(LOG, &id, |out| {
        out.log::<PlainMessage, _>(input, (), &mut (), |(), out, it, no| message(out, it, no))
    })
}

fn message(out: &mut Sink<'_>, record: PlainMessage<'_>, number: u64) -> Result<()> {
    let role = match record.role().as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("system") => Role::System,
        _ => {
            record.json().note_unknown("message", "role");
            return Ok(());
        }
    };
    let mut message = Message::new(role, number.to_string(), record.timestamp());
    let text = record.content().filter(|_| role == Role::User || out.wants(Detail::Text));
    message.parts.extend(text.and_then(|text| match role {
        Role::System => Part::context(text.get(), None),
        _ => Part::text(text.get()),
    }));
    message.model = record.model().map(Into::into);
    message.refs.extend(out.reference(record.json()));
    message.usage.extend(record.usage().map(|it| {
        let tokens =
            Tokens { input: it.input_tokens(), output: it.output_tokens(), ..Tokens::default() };
        Usage { model: message.model.clone(), ..Usage::new(UsageScope::Call, tokens) }
    }));
    out.message(MAIN, message)
}
