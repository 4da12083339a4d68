//! The logs of a session, each read by the mapping of its product.

use super::{CODE, CONTEXT, cli, code, format_at, layout};
use crate::container::Input;
use crate::formats::support::{
    ChatNo, Children, MAIN, Place, Sink, Store, digest_at, fallback_id, file_name,
};
use crate::model::{Chat, ChatKind, Result};
use std::path::{Path, PathBuf};

pub(super) fn session(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let (input, format) = (store.cx.open(first)?, format_at(first, store.cx));
    let (folder, agent) = first.path().and_then(layout::locate).unzip();
    let id = match folder.map(file_name) {
        Some("") => digest_at(&input, 0)?,
        Some(name) => name.to_owned(),
        None => fallback_id(&input)?,
    };
    store.session(format, &id, |out| {
        out.derive_edits();
        let mut logs = Logs { folder, inputs: vec![(input, agent.flatten())] };
        for path in others.iter().filter(|path| !layout::is_state(path)) {
            let input = out.cx.open_file(path);
            let agent = layout::locate(path).and_then(|(_, agent)| agent);
            logs.inputs.extend(out.tolerate(input)?.map(|input| (input, agent)));
        }
        match format {
            CODE => code::map::session(&logs, out),
            _ => cli::map::session(&logs, format == CONTEXT, out),
        }
    })
}

/// The logs of a session, each with the id of its subagent.
pub(super) struct Logs<'a> {
    pub folder: Option<&'a Path>,
    pub inputs: Vec<(Input, Option<&'a str>)>,
}

impl Logs<'_> {
    /// Starts a chat for each subagent's log, so that calls can be linked to it.
    pub(super) fn start_chats(
        &self,
        out: &mut Sink<'_>,
        mut describe: impl FnMut(&mut Sink<'_>, &Input, &mut Chat) -> Result<()>,
    ) -> Result<(Children, Vec<ChatNo>)> {
        let (mut children, mut chats) = (Children::default(), Vec::new());
        for (input, agent) in &self.inputs {
            chats.push(match agent {
                None => MAIN,
                Some(id) => {
                    let mut chat = Chat::new(ChatKind::Subagent, *id);
                    describe(out, input, &mut chat)?;
                    children.start(out, chat)?
                }
            });
        }
        Ok((children, chats))
    }
}
