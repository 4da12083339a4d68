//! The trajectories of subagents, as chats.

use super::layout::{named_in, open};
use super::map;
use super::schema::Trajectory;
use crate::formats::support::{Listed, Sink, stem};
use crate::model::{Chat, ChatKind, Result};
use std::collections::HashMap;
use std::path::PathBuf;

pub(super) fn read(parent: &Listed, others: &[PathBuf], out: &mut Sink<'_>) -> Result<()> {
    let mut calls = HashMap::new();
    let note = |calls: &mut HashMap<_, _>, listed: &Listed| {
        named_in(listed).into_iter().for_each(|(file, call)| _ = calls.entry(file).or_insert(call));
    };
    if !others.is_empty() {
        note(&mut calls, parent);
    }
    for path in others {
        let listed = open(path, out.cx);
        let Some(listed) = out.tolerate(listed)? else { continue };
        let head = Trajectory::from(listed.head());
        let call = calls.get(path).and_then(Option::as_deref);
        let chat = Chat {
            agent_name: head.agent().and_then(|it| it.name()).map(Into::into),
            parent: Some(out.spawned_by(call)),
            ..Chat::new(ChatKind::Subagent, head.session_id().unwrap_or(stem(path).into()))
        };
        let chat = out.chat(chat)?;
        map::steps(&listed, chat, out)?;
        note(&mut calls, &listed);
    }
    Ok(())
}
