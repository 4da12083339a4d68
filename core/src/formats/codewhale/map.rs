use super::journal::{self, Placed};
use super::message::Mapper;
use super::schema::{self, Entry, Metadata, Session};
use super::subagents::Subagents;
use super::{ENTRIES, MESSAGES};
use crate::container::json::List;
use crate::formats::support::{Listed, Loader, MAIN, Sink, paths};
use crate::model::{
    Attachment, Cost, Fork, Message, Part, Result, Role, Tokens, Usage, UsageScope,
};
use std::collections::HashMap;

pub(super) fn session(listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
    let session = Session::from(listed.head());
    let metadata = session.metadata().unwrap_or(listed.head().into());
    let header = &mut out.header;
    header.title = metadata.title().filter(|title| title != "New Session").map(Into::into);
    (header.created_at, header.updated_at) = (metadata.created_at(), metadata.updated_at());
    (header.cwd, header.archived) = (metadata.workspace().map(Into::into), metadata.archived());
    header.forked_from = metadata.parent_session_id().map(|id| Fork::of(&header.agent, &id));
    let copied = metadata.forked_from_message_count().unwrap_or(0);
    out.derive_edits();
    out.source(&listed.input);

    let workspace = out.header.cwd.as_deref().and_then(|cwd| out.cx.locate(cwd));
    let subagents =
        workspace.map(|it| Subagents::open(&it.join(".codewhale").join("state"), out.cx));
    let mut mapper = Mapper::new(MAIN, metadata.model());
    mapper.unclaimed = subagents
        .iter()
        .flat_map(|it| it.owned_by(&out.header.id))
        .map(|it| it.id.clone())
        .collect();
    let mut mentions = mentions(session, out.header.cwd.as_deref());

    // `messages` repeats the active branch, so the journal adds only the others.
    let has_messages = !listed.spans(MESSAGES).is_empty();
    let entries = journal::place(listed, out)?.into_iter();
    let mut entries = entries.filter(|entry| !(entry.is_active && has_messages)).peekable();
    let mut loader = Loader::new(&listed.input);
    let mut entries_before = |out: &mut Sink<'_>, mapper: &mut Mapper, number: u64| -> Result<()> {
        while let Some(Placed { span, number, after, is_active }) =
            entries.next_if(|it| it.after < number)
        {
            let id = if is_active { (after + 1).to_string() } else { format!("entry-{number}") };
            let mut message = Message::new(Role::System, id, None);
            (message.superseded, message.inherited) = (!is_active, after < copied);
            out.record_at::<Entry, _>(&mut loader, span, |out, entry| {
                mapper.entry(out, entry, message)
            })?;
        }
        Ok(())
    };
    out.elements::<schema::Message>(listed, MESSAGES, |out, stored, number| {
        entries_before(out, &mut mapper, number)?;
        let mut message = Message::new(Role::System, number.to_string(), None);
        message.inherited = number <= copied;
        message.parts = mentions.remove(&(number - 1)).unwrap_or_default();
        mapper.message(out, stored, message)
    })?;
    entries_before(out, &mut mapper, u64::MAX)?;
    if let Some(usage) = usage(metadata, listed, out) {
        out.message(
            MAIN,
            Message { usage: vec![usage], ..Message::new(Role::System, "usage", None) },
        )?;
    }
    subagents.map_or(Ok(()), |subagents| subagents.emit(&mapper.spawns, out))
}

fn mentions(session: Session<'_>, cwd: Option<&str>) -> HashMap<u64, Vec<Part>> {
    let mut mentions = HashMap::<_, Vec<_>>::new();
    for mention in List::each(session.context_references()) {
        let Some((index, it)) = mention.message_index().zip(mention.reference()) else { continue };
        mentions.entry(index).or_default().push(Part::Attachment(Attachment {
            name: it.label().map(Into::into),
            uri: it.target().map(|target| paths::resolve(cwd, &target)),
            ..Attachment::default()
        }));
    }
    mentions
}

fn dollars(metadata: Metadata<'_>) -> Option<f64> {
    let cost = metadata.cost()?;
    let sum = cost.session_cost_usd().unwrap_or(0.0) + cost.subagent_cost_usd().unwrap_or(0.0);
    (sum.is_finite() && (sum > 0.0 || cost.priced_turns() > Some(0))).then_some(sum)
}

fn usage(metadata: Metadata<'_>, listed: &Listed, out: &mut Sink<'_>) -> Option<Usage> {
    let (total, copied) = (dollars(metadata)?, parents_dollars(metadata, listed, out));
    let tokens = Tokens {
        costs: vec![Cost::usd((total - copied.unwrap_or(0.0)).max(0.0))],
        partial: copied.is_some() || metadata.cost()?.unpriced_turns() > Some(0),
        ..Tokens::default()
    };
    Some(Usage {
        model: metadata.model().filter(|model| model != "auto").map(Into::into),
        provider: metadata.model_provider().map(Into::into),
        ..Usage::new(UsageScope::Run, tokens)
    })
}

/// At least what a fork copied: the parent may have gone on since.
fn parents_dollars(metadata: Metadata<'_>, listed: &Listed, out: &Sink<'_>) -> Option<f64> {
    let is_name =
        |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let id = metadata.parent_session_id().filter(|id| is_name(id) && *id != out.header.id)?;
    let input = out.cx.optional(&listed.input.path()?.with_file_name(format!("{id}.json")))?;
    let parent = Listed::open(&input.without_progress(), &[MESSAGES, ENTRIES]).ok()?;
    dollars(Session::from(parent.head()).metadata()?)
}
